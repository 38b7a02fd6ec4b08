"""A PyTorch model as an ONNX graph."""

import logging
import warnings

import onnx
import torch
from torch import Tensor, nn

from swinecat.errors import SwinecatError
from swinecat.inference.trust import Trust
from swinecat.models.classifier import Classifier

_OPSET = 20  # the first with GELU as one operator


class Outputs(nn.Module):
    """A model's probabilities and, if asked, each class's logit at each place."""

    offsets: Tensor

    def __init__(self, model: Classifier, trust: Trust, maps: bool) -> None:
        super().__init__()
        self.model, self.trust, self.maps = model, trust, maps
        self.register_buffer("offsets", torch.tensor(trust.offsets or 0.0), persistent=False)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        maps = self.model.maps(pixels) if self.maps else None
        logits = self.model(pixels) if maps is None else maps.float().mean(dim=(1, 2))
        logits = logits.float() / self.trust.temperature + self.offsets
        scores = logits.sigmoid() if self.trust.multi_label else logits.softmax(dim=1)
        return (scores,) if maps is None else (scores, maps)


def to_onnx(
    model: Classifier,
    size: int,
    trust: Trust | None = None,
    *,
    any_size: bool = False,
    maps: bool = False,
) -> onnx.ModelProto:
    """The graph from `pixels` to `probabilities`, for any batch size. `model` is on the CPU.

    Args:
        trust: The calibration to build in, and whether the model is multi-label.
    """
    axes = {0: "batch", 1: "height", 2: "width"} if any_size else {0: "batch"}
    # The tracer takes a length of 1 for a constant, so every stage must have several windows.
    shape = (2, 482, 514, 3) if any_size else (2, size, size, 3)
    # timm's other way to the same attention: with a position bias, the fused one fails to export.
    for module in model.modules():
        if getattr(module, "fused_attn", False):
            vars(module)["fused_attn"] = False
    for chatty in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                Outputs(model, trust or Trust(), maps).eval(),
                (torch.zeros(shape, dtype=torch.uint8),),
                input_names=["pixels"],
                output_names=["probabilities", "maps"][: 1 + maps],
                dynamic_shapes=(axes,),
                opset_version=_OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise SwinecatError(
            f"PyTorch can't export a {type(model.network).__name__} to ONNX "
            f"({type(error).__name__}). Upgrade torch and onnxscript, or choose another --arch."
        ) from error
    assert program is not None
    proto = program.model_proto
    # The exporter's notes hold stack traces, with paths from the machine that trained the model.
    graph = proto.graph
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del item.metadata_props[:]
    del graph.value_info[:]
    return proto
