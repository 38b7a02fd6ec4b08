"""Networks for use elsewhere: as PyTorch modules, or as ONNX files."""

import os
from typing import TYPE_CHECKING, Any

from swinecat.common.errors import require_training
from swinecat.common.progress import log
from swinecat.data import outputs
from swinecat.folder.layout import model_folder

if TYPE_CHECKING:
    from torch import nn

    from swinecat.api.model import ModelLike


def create_model(
    name: str = "swinecat", num_classes: int = 9, pretrained: bool = False, **options: Any
) -> "nn.Module":
    """Build an architecture as a PyTorch module. Needs the `train` extra.

    Args:
        name: A name that `swinecat models` lists, `timm/NAME` or `hf-hub:OWNER/NAME`.
        num_classes: The number of outputs.
        pretrained: Start from the published weights, which are downloaded once.
        **options: Passed to the architecture, such as SwinECAT's `width` and `depths`.
    """
    require_training()
    from swinecat.models.registry import build

    return build(name, num_classes, pretrained=pretrained, **options)


def export(model: "ModelLike", output: str | os.PathLike[str]) -> None:
    """Write a model as a float ONNX graph, for other runtimes. Needs the `train` extra."""
    target = outputs.Outputs([]).named(output, outputs.GRAPH, "--output")
    require_training()
    from swinecat.graphs.export import export_graph

    export_graph(
        model_folder(model) if isinstance(model, str | os.PathLike | None) else model.folder, target
    )
    log.info("Wrote %s", target)
