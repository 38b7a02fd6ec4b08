"""What fine-tuning minimises, from a batch's pixels to its loss."""

import torch
from torch import Tensor, nn

from swinecat.labels.task import Task
from swinecat.models.classifier import Classifier
from swinecat.training.fitting.distillation import Teacher
from swinecat.training.inputs.batches import ANY_FAULT, UNKNOWN, Batch

_GATE_WEIGHT = 0.5


class Objective(nn.Module):
    """The model, with what only training uses."""

    def __init__(self, model: Classifier, task: Task, teacher: Teacher | None = None) -> None:
        super().__init__()
        self.model, self.task, self.teacher = model, task, teacher

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """For each image: what to minimise, the task's loss alone, and the task's logits."""
        network, count = self.model.network, len(self.task.outputs)
        last = network.forward_features(self.model.normalise(batch.pixels))
        outputs = network.forward_head(last).float()
        logits, gate = outputs[:, :count] + batch.offsets, outputs[:, count:]
        total = loss = self.task.losses(logits, batch.targets) * batch.weights
        if gate.shape[1]:
            total = total + _GATE_WEIGHT * _gate_losses(gate, batch.states)
        if self.teacher and self.training:
            total = total + self.teacher.losses(batch, last, outputs[:, :count])
        return total, loss.detach(), logits.detach()


def _gate_losses(logits: Tensor, states: Tensor) -> Tensor:
    chances = logits.log_softmax(dim=1)
    named = chances.gather(1, states.clamp(min=0)[:, None])[:, 0]
    return -torch.where(states == ANY_FAULT, chances[:, 1:].logsumexp(dim=1), named) * (
        states != UNKNOWN
    )
