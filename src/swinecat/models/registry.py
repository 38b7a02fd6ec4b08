"""From an architecture's name to a model."""

import difflib
from typing import Any

import timm
from torch import nn

from swinecat.common.errors import SwinecatError
from swinecat.folder.architectures import HUB, timm_name
from swinecat.models import entrypoints
from swinecat.models.pretrained import download, hub_architecture, load_weights, timm_model


def build(
    name: str,
    num_classes: int,
    *,
    pretrained: bool,
    imagenet_22k: bool = False,
    weights: str | None = None,
    **options: Any,
) -> nn.Module:
    """Build a model.

    Args:
        imagenet_22k: Start our Swins from weights that were first trained on that set.
        weights: A safetensors file to start from, in place of the published weights.
    """
    registered, levels = _registered(resolve(name)), {}
    if name.startswith(HUB):
        levels = hub_architecture(name.removeprefix(HUB))[1]
        if pretrained and not weights:
            weights = download(name.removeprefix(HUB), "model.safetensors")
    published = pretrained and not weights
    if registered.partition(".")[0] not in entrypoints.default_cfgs:
        network = timm_model(registered, published, num_classes=num_classes, **options)
    else:
        tag = ".ms_in22k_ft_in1k" if imagenet_22k and registered in ("swinecat", "swin") else ""
        network = timm.create_model(registered + tag, published, num_classes=num_classes, **options)
    if weights:
        load_weights(network, weights)
    network.pretrained_cfg = network.pretrained_cfg | levels
    return network


def resolve(name: str) -> str:
    """The name by which a model folder rebuilds the architecture, with no network."""
    return f"timm/{hub_architecture(name.removeprefix(HUB))[0]}" if name.startswith(HUB) else name


def size_options(name: str, image_size: int) -> dict[str, int | list[int]]:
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
