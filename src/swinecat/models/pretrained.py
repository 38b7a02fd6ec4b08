"""Fetching and loading pretrained weights, as safetensors only."""

import json
import os
from pathlib import Path
from typing import Any

import timm
from huggingface_hub import constants, hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.models.vision_transformer import VisionTransformer, checkpoint_filter_fn
from torch import nn

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.text import some

# No library may report usage, however ours was imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
constants.HF_HUB_DISABLE_TELEMETRY = True

_ADVICE = "To start from random weights instead, add --no-pretrained."
# What a checkpoint holds beside the trunk: wrappers, and the parts that only pretraining uses.
_WRAPPERS = ("module.", "model.", "teacher.", "backbone.", "encoder.")
_PRETRAINING = ("decoder_", "mask_token", "dino_head.", "ibot_head.")
# Repositories in the format of `transformers`, and timm's conversion of the same weights.
_TWINS = {
    f"facebook/dinov2-{size}": f"timm/vit_{size}_patch14_dinov2.lvd142m"
    for size in ("small", "base", "large", "giant")
}


def timm_model(name: str, pretrained: bool, **options: Any) -> Any:
    """One of timm's models. Left to itself, timm would fall back on a pickle."""
    if pretrained:
        config = timm.models.get_pretrained_cfg(name)
        if config is None or not config.hf_hub_id:
            raise SwinecatError(f"No pretrained weights are published for {name}. {_ADVICE}")
        file = download(config.hf_hub_id, "model.safetensors")
        options["pretrained_cfg_overlay"] = {"file": file, "custom_load": False}
    return timm.create_model(name, pretrained=pretrained, **options)


def download(repository: str, file: str) -> str:
    try:
        return hf_hub_download(_TWINS.get(repository, repository), file)
    except Exception as error:  # the hub's client has no one class for a failed download
        raise SwinecatError(
            f"The pretrained weights {repository} could not be downloaded "
            f"({type(error).__name__} for {file}). Check the connection to huggingface.co, or copy "
            f"its cache (HF_HOME) from a machine that has them. {_ADVICE}"
        ) from error


def hub_architecture(repository: str) -> tuple[str, dict[str, Any]]:
    """The timm name of a repository's model, and the normalisation that it was trained with."""
    config = json.loads(Path(download(repository, "config.json")).read_bytes())
    if not isinstance(name := config.get("architecture"), str) or config.get("model_args"):
        raise SwinecatError(
            f"{repository} holds no plain timm model. Give its timm twin, or give "
            "--arch timm/NAME with --weights FILE."
        )
    levels = config.get("pretrained_cfg", config)
    return name, {key: levels[key] for key in ("mean", "std") if key in levels}


def load_weights(network: Any, file: str | Path) -> None:
    """Every weight of the trunk must come from the file, and the file may hold no other."""
    try:
        given = load_file(file)
    except (SafetensorError, OSError) as error:
        raise SwinecatError(
            f"{file} is no safetensors file ({error}). Pickles are never loaded."
        ) from error
    for wrapper in _WRAPPERS:
        if all(key.startswith(wrapper) for key in given):
            given = {key.removeprefix(wrapper): value for key, value in given.items()}
    own, head = network.state_dict(), _head_names(network)
    spare = [key for key in given if key.startswith((*head, *_PRETRAINING))]
    given = {key: value for key, value in given.items() if key not in spare}
    if isinstance(network, VisionTransformer) and "pos_embed" in given:
        try:  # it resamples the positions to this size
            if given["pos_embed"].shape[-1] == own["pos_embed"].shape[-1]:
                given = checkpoint_filter_fn(given, network)
        except (RuntimeError, ValueError, AssertionError) as error:
            raise SwinecatError(f"{file} does not fit the architecture ({error}).") from error
    # ECA starts at zero, which keeps what a plain Swin has learned.
    wanted = [
        key for key in own if not key.startswith(head) and (".eca." not in key or key in given)
    ]
    misfits = {
        "lacks": [key for key in wanted if key not in given],
        "has unknown keys, such as": [key for key in given if key not in own],
        "has another shape for": [
            k for k in wanted if k in given and given[k].shape != own[k].shape
        ],
    }
    if problems := [f"{what} {some(keys, 3)}" for what, keys in misfits.items() if keys]:
        raise SwinecatError(
            f"{file} does not fit the architecture: it {'; it '.join(problems)}. "
            "Give the --arch that it was saved from."
        )
    network.load_state_dict(own | given)
    if spare:
        log.info(
            "Not used from %s, since they are its head or for pretraining: %s", file, some(spare)
        )


def _head_names(network: Any) -> tuple[str, ...]:
    found = network.get_classifier()
    heads: list[nn.Module] = list(found) if isinstance(found, tuple) else [found]
    return tuple(f"{name}." for name, module in network.named_modules() if module in heads)
