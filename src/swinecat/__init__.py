"""Names the eye disease in a colour fundus photograph. For research use; not a medical device."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swinecat.errors import SwinecatError, require_training
from swinecat.inference.prediction import Prediction

if TYPE_CHECKING:
    from torch import nn

    from swinecat.inference.model import Model

__version__ = "0.2.0"
__all__ = ["EXAMPLE", "Prediction", "SwinecatError", "create_model", "load"]

EXAMPLE = Path(__file__).parent / "assets" / "example.jpg"
"""A photograph of a normal left eye (Mikael Häggström, CC0)."""


def load(
    path: str | os.PathLike[str] | None = None,
    *,
    device: str = "cpu",
    error_rate: float | None = None,
    sensitivity: float | None = None,
) -> Model:
    """Open a model folder for prediction.

    Args:
        path: The folder; by default, the bundled starter model.
        device: `cpu`, or `cuda`, which needs the `train` extra.
        error_rate: The share of `ok` answers that may be wrong; by default, the folder's.
        sensitivity: The share of diseased eyes to refer; by default, the folder's.
    """
    from swinecat.inference.model import Model

    if device == "cpu":
        return Model(path, error_rate, sensitivity)
    if device != "cuda":
        raise SwinecatError(f"The device is cpu or cuda, not {device!r}.")
    require_training()
    from swinecat.training.gpu import cuda_runtime

    return Model(path, error_rate, sensitivity, cuda_runtime)


def create_model(
    name: str = "swinecat", num_classes: int = 9, pretrained: bool = False, **options: Any
) -> nn.Module:
    """Build an architecture as a PyTorch module. Needs the `train` extra.

    Args:
        name: A name that `swinecat models` lists, or `timm/NAME`.
        num_classes: The number of outputs.
        pretrained: Start from ImageNet weights, which are downloaded once.
        **options: Passed to the architecture, such as SwinECAT's `width` and `depths`.
    """
    require_training()
    from swinecat.models.registry import build

    return build(name, num_classes, pretrained=pretrained, **options)
