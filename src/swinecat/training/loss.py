"""The loss, for one label an image or several."""

import torch.nn.functional as F
from torch import Tensor


def class_weights(present: Tensor) -> Tensor:
    """Halfway to balance: rare classes get learned, at little cost in accuracy.

    Over the images in `present`, `image_weights` then has a mean of 1.
    """
    weights = present.sum(dim=0).clamp(min=1) ** -0.5
    return weights / image_weights(present, weights).mean()


def image_weights(present: Tensor, weights: Tensor) -> Tensor:
    """An image weighs as much as its rarest label."""
    return (present * weights).amax(dim=1)


def losses(logits: Tensor, targets: Tensor, multi_label: bool) -> Tensor:
    """Each image's cross-entropy, where `targets` is images x classes."""
    if multi_label:
        return F.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(dim=1)
    return F.cross_entropy(logits, targets, reduction="none")


def right(logits: Tensor, targets: Tensor, multi_label: bool) -> Tensor:
    if multi_label:
        return ((logits > 0) == (targets > 0)).all(dim=1)
    return logits.argmax(dim=1) == targets.argmax(dim=1)
