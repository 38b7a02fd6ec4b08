"""From an architecture's name to a model."""

import difflib
from typing import Any

import timm
from torch import nn

from swinecat.architectures import timm_name
from swinecat.errors import SwinecatError
from swinecat.models import entrypoints
from swinecat.models.pretrained import timm_model


def build(
    name: str, num_classes: int, *, pretrained: bool, imagenet_22k: bool = False, **options: Any
) -> nn.Module:
    """Build a model. `imagenet_22k` starts our Swins from weights first trained on that set."""
    registered = _registered(name)
    if registered.partition(".")[0] not in entrypoints.default_cfgs:
        return timm_model(registered, pretrained, num_classes=num_classes, **options)
    if imagenet_22k and registered in ("swinecat", "swin"):
        registered += ".ms_in22k_ft_in1k"
    return timm.create_model(registered, pretrained, num_classes=num_classes, **options)


def size_options(name: str, image_size: int) -> dict[str, int]:
    """What an architecture must be told in order to take images of a size."""
    config = timm.models.get_pretrained_cfg(_registered(name))
    return {"img_size": image_size} if config and config.fixed_input_size else {}


def _registered(name: str) -> str:
    registered = timm_name(name)
    untagged = timm.is_model(registered) and "." not in registered
    if not untagged and registered not in (known := timm.list_models(include_tags=True)):
        near = difflib.get_close_matches(registered, known + timm.list_models(), n=1)
        hint = f"Did you mean timm/{near[0]}?" if near else "timm.list_models() lists its names."
        raise SwinecatError(f"timm has no model called {registered!r}. {hint}")
    return registered
