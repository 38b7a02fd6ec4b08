"""Cutting a trained SwinECAT down, and teaching the small one to do as the whole one did."""

import torch
import torch.nn.functional as F
from torch import Tensor

from swinecat.models.classifier import Classifier
from swinecat.training.loss import losses

_FEATURES_WEIGHT = 4
_TEMPERATURE = 2


def cut_down(model: Classifier, depths: list[int]) -> None:
    """Keep the first blocks of each stage."""
    for stage, depth in zip(model.network.layers, depths, strict=True):
        del stage.blocks[depth:]


class Teacher:
    """A frozen model that sees each image just as its student does, augmentation and all.

    Its whole feature map is the lesson: that is thousands of numbers where a label is one.
    """

    def __init__(self, model: Classifier, same_classes: bool, multi_label: bool) -> None:
        self.model = model.eval().requires_grad_(False)
        self._same_classes, self._multi_label = same_classes, multi_label

    def loss(self, images: Tensor, features: Tensor, logits: Tensor) -> Tensor:
        """How far the student's features and logits are from the teacher's, summed over images."""
        with torch.no_grad():
            wanted = self.model.network.forward_features(images).float()
            scores = self.model.network.forward_head(wanted).float() / _TEMPERATURE
        gaps = F.mse_loss(features.float(), wanted, reduction="none").mean(dim=(1, 2, 3))
        total = _FEATURES_WEIGHT * gaps / wanted.square().mean(dim=(1, 2, 3))
        if self._same_classes:
            soft = scores.sigmoid() if self._multi_label else scores.softmax(dim=1)
            total += _TEMPERATURE**2 * losses(logits / _TEMPERATURE, soft, self._multi_label)
        return total.sum()
