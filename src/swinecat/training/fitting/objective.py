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
_NUDGE, _GRAIN = 3, 0.8  # pixels, and levels of 255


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
        images, pixels = len(batch.pixels), batch.pixels
        if twins := (images + 1) // 2 if self.plan.steadiness and self.training else 0:
            pixels = torch.cat([pixels, _nudged(pixels[:twins])])
        last = network.forward_features(self.model.normalise(pixels))
        outputs, of_twins = network.forward_head(last).float().split([images, twins])
        logits, gate = outputs[:, :count] + batch.offsets, outputs[:, count:]
        total = loss = self.task.losses(logits, batch.targets) * batch.weights
        if gate.shape[1]:
            total = total + _GATE_WEIGHT * _gate_losses(gate, batch.states)
        if self.plan.views > 1 and self.training:
            total = total + self.plan.consistency * disagreement(self.task, logits, batch.targets)
        if twins:
            gaps = _divergence(self.task, outputs[:twins, :count], of_twins[:, :count])
            total = total + self.plan.steadiness * gaps.mean()
        if self.teacher and self.training:
            total = total + self.teacher.losses(batch, last[:images], outputs[:, :count])
        return total, loss.detach(), logits.detach()


def disagreement(task: Task, logits: Tensor, targets: Tensor) -> Tensor:
    """For each row, the divergence between it and the other view, in the row beside it.

    It holds for findings that nobody assessed too, but not where either picture was spoiled.
    """
    gaps, spoiled = _divergence(task, logits[::2], logits[1::2]), targets.isnan().all(dim=1)
    return (gaps * ~(spoiled[::2] | spoiled[1::2])).repeat_interleave(2)


def _divergence(task: Task, these: Tensor, those: Tensor) -> Tensor:
    """For each row of logits, the mean of the two KL divergences."""
    gaps = task.log_chances(these).exp() - task.log_chances(those).exp()
    return (gaps * (these - those)).sum(dim=1) / 2


def _nudged(pixels: Tensor) -> Tensor:
    """As if the file had been saved again or rescaled: rounded anew, and framed a little off."""
    shift = torch.randint(-_NUDGE, _NUDGE + 1, (2,)).tolist()
    moved = pixels.roll(shift, dims=(1, 2)).float()
    return (moved + _GRAIN * torch.randn_like(moved)).round().clamp(0, 255).to(pixels.dtype)


def _gate_losses(logits: Tensor, states: Tensor) -> Tensor:
    chances = logits.log_softmax(dim=1)
    named = chances.gather(1, states.clamp(min=0)[:, None])[:, 0]
    return -torch.where(states == ANY_FAULT, chances[:, 1:].logsumexp(dim=1), named) * (
        states != UNKNOWN
    )
