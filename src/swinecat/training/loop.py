"""Fine-tuning every weight."""

import math
import timeit
from dataclasses import asdict, dataclass, field

import numpy as np
import torch
from torch import Tensor

from swinecat.data.prepared import Prepared
from swinecat.errors import SwinecatError
from swinecat.models.classifier import Classifier
from swinecat.progress import log, track
from swinecat.text import duration
from swinecat.training.checkpoint import Checkpoint, Tensors
from swinecat.training.device import Device, batches
from swinecat.training.distillation import Teacher
from swinecat.training.objective import Objective
from swinecat.training.optimiser import Optimiser
from swinecat.training.recipes import FineTuning
from swinecat.training.team import Team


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


def divisible(model: Classifier) -> bool:
    """Whether a batch may go through in pieces: no layer needs the whole batch's statistics."""
    return not any(isinstance(m, torch.nn.modules.batchnorm._BatchNorm) for m in model.modules())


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
        teacher: Teacher | None = None,
    ) -> None:
        self.model, self.data, self.plan, self.seed = model, data, plan, seed
        self.device, self.checkpoint = device, checkpoint
        self.objective = Objective(model, data, plan, teacher).to(device.name)
        self.optimiser = Optimiser(self.objective)
        self.progress = Progress()
        self.best: Tensors = {}
        self.piece = device.images_at_once if divisible(model) else plan.batch_size
        self.team = Team(alone=not divisible(model))

    def run(self) -> list[dict[str, float]]:
        """Train, leave the kept epoch's weights in the model, and return each epoch's figures."""
        self._restore()
        self.team.meet()  # all must have read the checkpoint before the leader replaces it
        self.device.hold(self.data.store)
        if self.device.name == "cpu" and len(self.progress.history) < self.plan.epochs:
            self._forecast()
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
        self.objective.train()
        todo = range(progress.step, len(steps))
        for step in track(todo, f"Epoch {epoch}", len(todo)):
            torch.manual_seed(int(step_seeds[step]))
            self.optimiser.set_rate((epoch - 1 + (step + 0.5) / len(steps)) / self.plan.epochs)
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

    def _sums(self, indices: np.ndarray) -> Tensor:
        """The loss and the right answers of some images. In training, their gradient is added."""
        targets = torch.from_numpy(self.data.present[indices]).float().to(self.device.name)
        lesson = self.objective.lesson(self.device.pixels(self.data.store, indices), targets)
        total = torch.zeros(2, device=self.device.name)
        # Each process varies the whole batch, so that their number has no effect on the result.
        share = self.team.share(len(indices))
        for start in share[:: self.piece]:
            with self.device.autocast():
                sums = self.objective(
                    lesson.rows(slice(start, min(start + self.piece, share.stop)))
                )
            if sums.requires_grad:
                (sums[0] / len(indices)).backward()
            total += sums.detach()[1:]
        return self.team.add_up(total)

    def _learn(self, batch: np.ndarray) -> list[float]:
        self.objective.zero_grad()
        total = self._sums(batch)
        self.team.add_gradients(self.optimiser.weights)
        self.optimiser.step()
        return total.tolist()

    @torch.no_grad()
    def _validate(self) -> list[float]:
        self.objective.eval()
        indices = self.data.indices("val")
        sums = [self._sums(batch) for batch in batches(indices, 64)]
        return (torch.stack(sums).sum(dim=0) / len(indices)).tolist()

    def _forecast(self) -> None:
        """Say how long the run will take, from a trial that leaves no trace in the model."""
        train, statistics = self.data.indices("train"), [b.clone() for b in self.model.buffers()]
        self.objective.train()
        trial = train[: self.piece]
        # The first tries are slow, as kernels are chosen and memory is claimed.
        each = min(timeit.repeat(lambda: self._sums(trial), number=1, repeat=4)) / len(trial)
        for buffer, saved in zip(self.model.buffers(), statistics, strict=True):
            buffer.copy_(saved)
        epoch = each * (len(train) + len(self.data.indices("val")) / 3)
        left = self.plan.epochs - len(self.progress.history)
        log.info(
            "On this CPU, training will take %s %s (%s an epoch). "
            "For a rougher model in minutes, use --recipe quick.",
            "at most" if self.plan.patience else "about",
            duration(epoch * left),
            duration(epoch),
        )

    def _save(self) -> None:
        if not self.team.leads:
            return
        finder = self.objective.finder.state_dict() if self.objective.finder else {}
        sets = {"model": self.model.state_dict(), "best": self.best, "finder": finder}
        self.checkpoint.save(asdict(self.progress), adam=self.optimiser.moments(), **sets)

    def _restore(self) -> None:
        progress, sets = self.checkpoint.load()
        if not progress:
            return
        self.progress, self.best = Progress(**progress), sets.get("best", {})
        self.model.load_state_dict(sets["model"])
        if self.objective.finder:
            self.objective.finder.load_state_dict(sets["finder"])
        self.optimiser.restore(sets["adam"])
        log.info(
            "Resuming after %d epochs and %d steps", len(progress["history"]), progress["step"]
        )
