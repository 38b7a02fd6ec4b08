"""Fetching pretrained weights, as safetensors only."""

from typing import Any

import timm
from huggingface_hub import hf_hub_download

from swinecat.errors import SwinecatError


def timm_model(name: str, pretrained: bool, **options: Any) -> Any:
    """One of timm's models. Left to itself, timm would fall back on a pickle."""
    if pretrained:
        options["pretrained_cfg_overlay"] = {"file": _download(name), "custom_load": False}
    return timm.create_model(name, pretrained=pretrained, **options)


def _download(name: str) -> str:
    config = timm.models.get_pretrained_cfg(name)
    advice = "To start from random weights instead, add --no-pretrained."
    if config is None or not config.hf_hub_id:
        raise SwinecatError(f"No pretrained weights are published for {name}. {advice}")
    try:
        return hf_hub_download(config.hf_hub_id, "model.safetensors")
    except Exception as error:  # the hub's client has no one class for a failed download
        raise SwinecatError(
            f"The pretrained weights {config.hf_hub_id} could not be downloaded "
            f"({type(error).__name__}). Check the connection to huggingface.co, or copy its "
            f"cache (HF_HOME) from a machine that has them. {advice}"
        ) from error
