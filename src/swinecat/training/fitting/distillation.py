"""Cutting a trained SwinECAT down, and teaching the small one to do as the whole one did."""

import torch
import torch.nn.functional as F
from torch import Tensor

from swinecat.labels.task import Task
from swinecat.models.classifier import Classifier
from swinecat.training.inputs.batches import Batch

_FEATURES_WEIGHT = 4
_TEMPERATURE = 2


def cut_down(model: Classifier, depths: list[int]) -> None:
    """Keep the first blocks of each stage."""
    for stage, depth in zip(model.network.layers, depths, strict=True):
        del stage.blocks[depth:]


class Teacher:
    """A frozen model that sees each image just as its student does, augmentation and all.

    It teaches its whole feature map: that is thousands of numbers where a label is one.
    """

    def __init__(self, model: Classifier, task: Task | None) -> None:
        """`task` is the student's, if the teacher's outputs are for the same."""
        self._model, self._task = model.eval().requires_grad_(False), task

    def losses(self, batch: Batch, last: Tensor, logits: Tensor) -> Tensor:
        """For each image, how far the student's last map and logits are from the teacher's."""
        with torch.no_grad():
            wanted = self._model.network.forward_features(
                self._model.normalise(batch.pixels)
            ).float()
            scores = self._model.network.forward_head(wanted).float()[:, : logits.shape[1]]
        gaps = F.mse_loss(last.float(), wanted, reduction="none").mean(dim=(1, 2, 3))
        total = _FEATURES_WEIGHT * gaps / wanted.square().mean(dim=(1, 2, 3))
        if self._task:
            soft = self._task.log_chances(scores / _TEMPERATURE).exp()
            total = total + _TEMPERATURE**2 * self._task.losses(logits / _TEMPERATURE, soft)
        return total
