"""What fine-tuning minimises, from a batch's pixels to its loss."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from swinecat.data.classes import is_healthy, stem
from swinecat.data.prepared import Prepared
from swinecat.models.classifier import Classifier
from swinecat.models.swinecat import SwinECAT
from swinecat.training.augment import recolour, reframe
from swinecat.training.distillation import Teacher
from swinecat.training.lesions import plant_lesions
from swinecat.training.loss import class_weights, image_weights, losses, right
from swinecat.training.recipes import FineTuning

_DIABETIC = ("diabeticretinopathy", "dr")
_PLACES_WEIGHT = 10
_VISIBLE = 0.1  # the relative change in green at which a planted lesion counts in full


class Lesson(NamedTuple):
    """Each tensor has a row for each image."""

    pixels: Tensor
    targets: Tensor
    weights: Tensor
    planted: Tensor  # how visibly each pixel was changed
    healthy: Tensor  # whether the eye was healthy, so that any lesion in it is a planted one

    def rows(self, chosen: slice) -> "Lesson":
        return Lesson(*(tensor[chosen] for tensor in self))


class Objective(nn.Module):
    """The model, with the parts that only training uses."""

    class_weights: Tensor

    def __init__(
        self, model: Classifier, data: Prepared, plan: FineTuning, teacher: Teacher | None = None
    ) -> None:
        super().__init__()
        self.model, self.plan, self.multi_label = model, plan, data.multi_label
        self.teacher = teacher
        weights = class_weights(torch.from_numpy(data.present[data.indices("train")]).float())
        self.register_buffer(
            "class_weights", weights if plan.balanced else torch.ones_like(weights)
        )
        healthy = [c for c, name in enumerate(data.classes) if is_healthy(name)]
        diabetic = [c for c, name in enumerate(data.classes) if stem(name) in _DIABETIC]
        self.planting = (healthy[0], diabetic[0]) if plan.planted and healthy and diabetic else None
        self.finder = None
        if self.planting and isinstance(model.network, SwinECAT):
            self.finder = nn.Linear(model.network.num_features, 1)
            nn.init.constant_(self.finder.bias, -3)

    def lesson(self, pixels: Tensor, targets: Tensor) -> Lesson:
        """A batch as the model meets it: varied in training, and as it is otherwise."""
        weights = image_weights(targets, self.class_weights)
        planted, healthy = torch.zeros_like(weights)[:, None, None], torch.zeros_like(weights) > 0
        if not (self.plan.augmented and self.training):
            return Lesson(pixels, targets, weights, planted, healthy)
        images = reframe(pixels.permute(0, 3, 1, 2) / 255)
        if self.planting:
            classes = torch.eye(targets.shape[1], device=targets.device)
            healthy = (targets == classes[self.planting[0]]).all(dim=1)
            chosen = healthy & (torch.rand_like(weights) < self.plan.planted)
            before = images
            images = torch.where(chosen[:, None, None, None], plant_lesions(images), images)
            planted = (images - before)[:, 1].abs() / (before[:, 1] + 0.05) / _VISIBLE
            targets = torch.where(chosen[:, None], classes[self.planting[1]], targets)
            # The eyes that stay healthy stand in for those that don't, so the prior is unchanged.
            weights = torch.where(healthy & ~chosen, weights / (1 - self.plan.planted), weights)
        return Lesson(
            recolour(images).permute(0, 2, 3, 1) * 255, targets, weights, planted, healthy
        )

    def forward(self, lesson: Lesson) -> Tensor:
        """Sums over the images: what to minimise, the loss of the classes alone, right answers."""
        network, images = self.model.network, self.model.normalise(lesson.pixels)
        features = network.forward_features(images)
        logits = network.forward_head(features).float()
        total = loss = losses(logits, lesson.targets, self.multi_label).mul(lesson.weights).sum()
        if self.finder and self.training:
            found = self.finder(features)[..., 0].float()
            places = F.adaptive_max_pool2d(lesson.planted, found.shape[1:]).clamp(max=1)
            misses = F.binary_cross_entropy_with_logits(found, places, reduction="none")
            total = total + _PLACES_WEIGHT * (misses.mean(dim=(1, 2)) * lesson.healthy).sum()
        if self.teacher and self.training:
            total = total + self.teacher.loss(images, features, logits)
        return torch.stack([total, loss, right(logits, lesson.targets, self.multi_label).sum()])
