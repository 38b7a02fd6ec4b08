"""What fine-tuning minimises, from a batch's pixels to its loss."""

from typing import Self

import torch
from torch import Tensor, nn

from swinecat.labels.task import Task
from swinecat.models.classifier import Classifier
from swinecat.training.fitting.distillation import Teacher
from swinecat.training.inputs.batches import ANY_FAULT, UNKNOWN, Batch
from swinecat.training.recipes import FineTuning

_GATE_WEIGHT = 0.5


class Objective(nn.Module):
    """The model, with what only training uses."""

    def __init__(
        self, model: Classifier, task: Task, plan: FineTuning, teacher: Teacher | None = None
    ) -> None:
        super().__init__()
        self.model, self.task, self.plan, self.teacher = model, task, plan, teacher
        for layer in self._frozen():
            layer.requires_grad_(False)

    def _frozen(self) -> list[nn.Module]:
        return getattr(self.model.network, "early_layers", []) if self.plan.early_frozen else []

    def train(self, mode: bool = True) -> Self:
        """Frozen layers keep their batch statistics too."""
        super().train(mode)
        for layer in self._frozen():
            layer.eval()
        return self

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """For each image: what to minimise, the task's loss alone, and the task's logits."""
        network, count = self.model.network, len(self.task.outputs)
        last = network.forward_features(self.model.normalise(batch.pixels))
        outputs = network.forward_head(last).float()
        logits, gate = outputs[:, :count] + batch.offsets, outputs[:, count:]
        total = loss = self.task.losses(logits, batch.targets) * batch.weights
        if gate.shape[1]:
            total = total + _GATE_WEIGHT * _gate_losses(gate, batch.states)
        if self.plan.views > 1 and self.training:
            total = total + self.plan.consistency * disagreement(self.task, logits, batch.targets)
        if self.teacher and self.training:
            total = total + self.teacher.losses(batch, last, outputs[:, :count])
        return total, loss.detach(), logits.detach()


def disagreement(task: Task, logits: Tensor, targets: Tensor) -> Tensor:
    """For each row, the mean of the two KL divergences between it and its twin, the row beside it.

    It holds for findings that nobody assessed too, but not where either picture was spoiled.
    """
    chances, spoiled = task.log_chances(logits).exp(), targets.isnan().all(dim=1)
    gaps = ((chances[::2] - chances[1::2]) * (logits[::2] - logits[1::2])).sum(dim=1) / 2
    return (gaps * ~(spoiled[::2] | spoiled[1::2])).repeat_interleave(2)


def _gate_losses(logits: Tensor, states: Tensor) -> Tensor:
    chances = logits.log_softmax(dim=1)
    named = chances.gather(1, states.clamp(min=0)[:, None])[:, 0]
    return -torch.where(states == ANY_FAULT, chances[:, 1:].logsumexp(dim=1), named) * (
        states != UNKNOWN
    )
