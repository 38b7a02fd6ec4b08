"""Fine-tuning every weight."""

import math
import timeit
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field

import numpy as np
import torch

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log, track
from swinecat.common.text import duration
from swinecat.folder.manifest import Epoch
from swinecat.models.classifier import Classifier
from swinecat.training.device import Device, batches
from swinecat.training.fitting.distillation import Teacher
from swinecat.training.fitting.objective import Objective
from swinecat.training.fitting.optimiser import Optimiser
from swinecat.training.inputs.batches import Batch, Batches
from swinecat.training.inputs.training_set import TrainingSet
from swinecat.training.processes import Processes
from swinecat.training.recipes import FineTuning
from swinecat.training.state.checkpoint import Checkpoint, Tensors
from swinecat.training.state.migrations import named_moments


@dataclass
class Progress:
    """The finished epochs, and the steps and running sums of the present one."""

    history: list[Epoch] = field(default_factory=list)
    step: int = 0
    loss: float = 0.0
    right: float = 0.0
    spoiled: float = 0.0

    @property
    def epochs_since_best(self) -> int:
        losses = [epoch["val_loss"] for epoch in self.history]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


class FineTuner:
    """One run of the loop.

    The order of the images and the random state depend only on the seed, the epoch and the step,
    so a run that is resumed at any step goes on as it would have.
    """

    def __init__(
        self,
        model: Classifier,
        data: TrainingSet,
        plan: FineTuning,
        seed: int,
        device: Device,
        checkpoint: Checkpoint,
        teacher: Teacher | None = None,
    ) -> None:
        self.model, self.data, self.plan, self.seed = model, data, plan, seed
        self.device, self.checkpoint, self.processes = device, checkpoint, Processes()
        self.objective = Objective(model, data.task, plan, teacher)
        self.shared = self.processes.together(self.objective)
        self.optimiser, self.batches = Optimiser(model, plan), Batches(data, plan, device)
        self.progress = Progress()
        self.best: Tensors = {}
        # A batch goes through in pieces, unless a layer needs the whole batch's statistics.
        whole = any(isinstance(m, torch.nn.modules.batchnorm._BatchNorm) for m in model.modules())
        self.piece = plan.batch_size + 1 if whole else device.images_at_once // plan.views

    def run(self) -> list[Epoch]:
        """Train, leave the kept epoch's weights in the model, and return each epoch's figures."""
        start = self._weights() if self.plan.anchored else {}
        self._restore()
        self.processes.meet()  # all must have read the checkpoint before the leader replaces it
        if not self.plan.augmented:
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
        if self.plan.anchored:
            self._mix_in(start)
        return [{**epoch, "kept": epoch["epoch"] == kept} for epoch in self.progress.history]

    def _weights(self) -> Tensors:
        return {name: own.to("cpu", copy=True) for name, own in self.model.state_dict().items()}

    def _mix_in(self, start: Tensors) -> None:
        for name, weight in self.model.state_dict().items():
            if weight.is_floating_point():
                weight.lerp_(start[name].to(weight.device), self.plan.anchored)

    def _epoch(self, epoch: int) -> None:
        progress, random = self.progress, np.random.default_rng([self.seed, epoch])
        order = self.batches.order(random)
        steps = batches(order, self.plan.batch_size)
        if len(steps) > 1 and len(steps[-1]) == 1 and self.piece > self.plan.batch_size:
            steps[-2:] = [np.concatenate(steps[-2:])]  # one image has no batch statistics
        step_seeds = random.integers(2**62, size=len(steps))
        self.shared.train()
        todo = range(progress.step, len(steps))
        for step in track(todo, f"Epoch {epoch}", len(todo)):
            self.optimiser.set_rate((epoch - 1 + (step + 0.5) / len(steps)) / self.plan.epochs)
            loss, right, spoiled = self._learn(steps[step], int(step_seeds[step]))
            progress.step, progress.loss = step + 1, progress.loss + loss
            progress.right, progress.spoiled = progress.right + right, progress.spoiled + spoiled
            if self.checkpoint.due:
                self._save()

        (val_loss, val_accuracy), images = self._validate(), max(1, len(order) - progress.spoiled)
        figures = Epoch(
            epoch=epoch,
            train_loss=progress.loss / images,
            train_accuracy=progress.right / images,
            val_loss=val_loss,
            val_accuracy=val_accuracy,
        )
        if not math.isfinite(progress.loss + val_loss):
            raise SwinecatError("The loss is no longer a number. Try a lower --learning-rate.")
        self.progress = Progress([*progress.history, figures])
        if self.plan.patience and self.progress.epochs_since_best == 0:
            self.best = self._weights()
        self._save()
        log.info(
            "Epoch %d: training loss %.4f, accuracy %.3f; validation loss %.4f, accuracy %.3f",
            *figures.values(),
        )

    def _learn(self, indices: np.ndarray, seed: int) -> list[float]:
        torch.manual_seed(seed + self.processes.rank)
        self.model.zero_grad()
        sums = self._gradient(indices, seed)
        self.optimiser.step()
        return sums

    def _gradient(self, indices: np.ndarray, seed: int) -> list[float]:
        """Add the gradient of a batch's mean loss. It returns what `_sums` does."""
        share = self.processes.share(len(indices))
        # Every process must take part, so one with too few rows repeats some, at no weight.
        rows = np.resize(share or [0], max(len(share), 2 if self.processes.size > 1 else 1))
        views = self.plan.views
        seeds = seed + (views * rows[:, None] + np.arange(views)).flatten()
        batch = self.batches.varied(indices[rows].repeat(views), seeds)
        counted = (torch.arange(len(seeds), device=self.device.name) < views * len(share)) / views
        losses, logits = [], []
        for start in range(0, len(rows), self.piece):
            piece = slice(views * start, views * (start + self.piece))
            last = start + self.piece >= len(rows)
            with nullcontext() if last else getattr(self.shared, "no_sync", nullcontext)():
                with self.device.autocast():
                    total, loss, own = self.shared(batch.rows(piece))
                ((total * counted[piece]).sum() * self.processes.size / len(indices)).backward()
            losses.append(loss[::views])
            logits.append(own[::views])
        first_views = batch.rows(slice(None, None, views))
        return self._sums(indices[share], first_views, torch.cat(losses), torch.cat(logits))

    def _sums(
        self, indices: np.ndarray, batch: Batch, losses: torch.Tensor, logits: torch.Tensor
    ) -> list[float]:
        """Over all processes: the loss, the right answers, and the images with no label left."""
        task, own = self.data.task, slice(len(indices))
        calls = task.calls(task.probabilities(logits[own].cpu().numpy()), None)
        spoiled = batch.targets[own].isnan().all(dim=1).cpu().numpy()
        right = task.correct(self.data.labels.where(indices), calls) & ~spoiled
        sums = [losses[own].sum().item(), right.sum(), spoiled.sum()]
        return self.processes.add_up(torch.tensor(sums, dtype=torch.float64)).tolist()

    @torch.no_grad()
    def _validate(self) -> list[float]:
        self.objective.eval()
        indices, sums = self.data.indices("val"), np.zeros(3)
        for rows in batches(indices, self.device.images_at_once * self.processes.size):
            own = rows[self.processes.share(len(rows))]
            batch = self.batches.plain(own if len(own) else rows[:1])
            with self.device.autocast():
                sums += self._sums(own, batch, *self.objective(batch)[1:])
        return (sums[:2] / len(indices)).tolist()

    def _forecast(self) -> None:
        """Say how long the run will take, from a trial that leaves no trace in the model."""
        train, statistics = self.data.indices("train"), [b.clone() for b in self.model.buffers()]
        self.shared.train()
        trial = train[: min(self.piece, self.plan.batch_size)]
        # The first tries are slow, as kernels are chosen and memory is claimed.
        each = min(timeit.repeat(lambda: self._gradient(trial, 0), number=1, repeat=3)) / len(trial)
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
        if self.processes.leads:
            sets = {"model": self.model.state_dict(), "best": self.best}
            self.checkpoint.save(asdict(self.progress), adam=self.optimiser.moments(), **sets)

    def _restore(self) -> None:
        progress, sets = self.checkpoint.load()
        if not progress:
            return
        self.progress, self.best = Progress(**progress), sets.get("best", {})
        self.model.load_state_dict(sets["model"])
        self.optimiser.restore(named_moments(sets, self.model.network))
        log.info(
            "Resuming after %d epochs and %d steps", len(progress["history"]), progress["step"]
        )
