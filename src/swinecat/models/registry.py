"""From an architecture's name to a model."""

from typing import Any

import timm
from torch import nn

from swinecat.architectures import timm_name


def build(
    name: str, num_classes: int, *, pretrained: bool, imagenet_22k: bool = False, **options: Any
) -> nn.Module:
    """Build a model. `imagenet_22k` prefers weights that were first trained on ImageNet-22k."""
    tag = ".ms_in22k_ft_in1k" if imagenet_22k else ""
    return timm.create_model(timm_name(name) + tag, pretrained, num_classes=num_classes, **options)


def size_options(name: str, image_size: int) -> dict[str, int]:
    """What an architecture must be told in order to take images of a size."""
    config = timm.models.get_pretrained_cfg(timm_name(name))
    return {"img_size": image_size} if config and config.fixed_input_size else {}
