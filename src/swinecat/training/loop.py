"""Fine-tuning every weight."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from swinecat.data.prepared import Prepared
from swinecat.errors import SwinecatError
from swinecat.models.classifier import Classifier
from swinecat.progress import log, track
from swinecat.training.augment import augment
from swinecat.training.checkpoint import Checkpoint, Tensors
from swinecat.training.device import Device, batches
from swinecat.training.probe import class_weights
from swinecat.training.recipes import FineTuning

_WARM_UP = 0.1


@dataclass
class Progress:
    """The finished epochs, and the steps and running sums of the present one."""

    history: list[dict[str, float]] = field(default_factory=list)
    step: int = 0
    loss: float = 0.0
    right: float = 0.0

    @property
    def epochs_since_best(self) -> int:
        losses = [epoch["val_loss"] for epoch in self.history]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


class FineTuner:
    """One run of the loop.

    The order of the images and the random state depend only on the seed, the epoch and the step,
    so a run that is resumed at any step goes on exactly as it would have.
    """

    def __init__(
        self,
        model: Classifier,
        data: Prepared,
        plan: FineTuning,
        seed: int,
        device: Device,
        checkpoint: Checkpoint,
    ) -> None:
        self.model, self.data, self.plan, self.seed = model, data, plan, seed
        self.device, self.checkpoint = device, checkpoint
        matrices = [weight for weight in model.parameters() if weight.ndim > 1]
        rest = [weight for weight in model.parameters() if weight.ndim <= 1]
        # With no decay, AdamW is Adam.
        decayed: dict[str, Any] = {"params": matrices, "weight_decay": plan.weight_decay}
        self.optimiser = torch.optim.AdamW(
            [decayed, {"params": rest}],
            plan.learning_rate,
            weight_decay=0,
            fused=True,
        )
        self.class_weights = None
        if plan.balanced:
            targets = torch.from_numpy(data.targets[data.indices("train")])
            self.class_weights = class_weights(targets, len(data.classes)).to(device.name)
        self.progress = Progress()
        self.best: Tensors = {}
        # A batch may go through in pieces, unless a layer needs the whole batch's statistics.
        whole = any(isinstance(m, torch.nn.modules.batchnorm._BatchNorm) for m in model.modules())
        self.piece = plan.batch_size if whole else device.images_at_once

    def run(self) -> list[dict[str, float]]:
        """Train, leave the kept epoch's weights in the model, and return each epoch's figures."""
        self._restore()
        while (
            len(self.progress.history) < self.plan.epochs
            and self.progress.epochs_since_best != self.plan.patience
        ):
            self._epoch(len(self.progress.history) + 1)
        kept = len(self.progress.history)
        if self.best:
            self.model.load_state_dict(self.best)
            kept -= self.progress.epochs_since_best
        log.info("Keeping epoch %d", kept)
        return [epoch | {"kept": epoch["epoch"] == kept} for epoch in self.progress.history]

    def _epoch(self, epoch: int) -> None:
        progress = self.progress
        random = np.random.default_rng([self.seed, epoch])
        order = random.permutation(self.data.indices("train"))
        steps = batches(order, self.plan.batch_size)
        step_seeds = random.integers(2**62, size=len(steps))
        self.model.train()
        todo = range(progress.step, len(steps))
        for step in track(todo, f"Epoch {epoch}", len(todo)):
            torch.manual_seed(int(step_seeds[step]))
            if self.plan.annealed:
                self._anneal((epoch - 1 + (step + 0.5) / len(steps)) / self.plan.epochs)
            loss, right = self._learn(steps[step])
            progress.step, progress.loss = step + 1, progress.loss + loss
            progress.right += right
            if self.checkpoint.due:
                self._save()

        val_loss, val_accuracy = self._validate()
        figures = {
            "epoch": epoch,
            "train_loss": progress.loss / len(order),
            "train_accuracy": progress.right / len(order),
            "val_loss": val_loss,
            "val_accuracy": val_accuracy,
        }
        if not math.isfinite(progress.loss + val_loss):
            raise SwinecatError("The loss is no longer a number. Try another --seed or --arch.")
        self.progress = Progress([*progress.history, figures])
        if self.plan.patience and self.progress.epochs_since_best == 0:
            self.best = {k: v.to("cpu", copy=True) for k, v in self.model.state_dict().items()}
        self._save()
        log.info(
            "Epoch %d: training loss %.4f, accuracy %.3f; validation loss %.4f, accuracy %.3f",
            *figures.values(),
        )

    def _anneal(self, done: float) -> None:
        share = min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)
        for group in self.optimiser.param_groups:
            group["lr"] = self.plan.learning_rate * share

    def _sums(self, indices: np.ndarray) -> Tensor:
        """The summed loss and the count of right answers for some images."""
        targets = torch.from_numpy(self.data.targets[indices]).to(self.device.name)
        pixels = self.device.pixels(self.data.store, indices)
        if self.plan.augmented and self.model.training:
            pixels = augment(pixels)
        with self.device.autocast():
            logits = self.model(pixels)
        loss = F.cross_entropy(logits.float(), targets, self.class_weights, reduction="sum")
        return torch.stack([loss, (logits.argmax(dim=1) == targets).sum()])

    def _learn(self, batch: np.ndarray) -> list[float]:
        self.optimiser.zero_grad()
        total = torch.zeros(2, device=self.device.name)
        for piece in batches(batch, self.piece):
            sums = self._sums(piece)
            (sums[0] / len(batch)).backward()
            total += sums.detach()
        self.optimiser.step()
        return total.tolist()

    @torch.no_grad()
    def _validate(self) -> list[float]:
        self.model.eval()
        indices = self.data.indices("val")
        sums = [self._sums(piece) for piece in batches(indices, self.device.images_at_once)]
        return (torch.stack(sums).sum(dim=0) / len(indices)).tolist()

    def _save(self) -> None:
        moments = {
            f"{index}.{name}": value
            for index, state in self.optimiser.state_dict()["state"].items()
            for name, value in state.items()
        }
        weights = self.model.state_dict()
        self.checkpoint.save(asdict(self.progress), model=weights, best=self.best, adam=moments)

    def _restore(self) -> None:
        progress, sets = self.checkpoint.load()
        if not progress:
            return
        self.progress, self.best = Progress(**progress), sets.get("best", {})
        self.model.load_state_dict(sets["model"])
        saved = self.optimiser.state_dict()
        for key, value in sets["adam"].items():
            index, name = key.split(".")
            saved["state"].setdefault(int(index), {})[name] = value
        self.optimiser.load_state_dict(saved)
        log.info(
            "Resuming after %d epochs and %d steps", len(progress["history"]), progress["step"]
        )
