"""A PyTorch module as an ONNX graph."""

import logging
import warnings
from collections.abc import Sequence

import onnx
import torch
from torch import nn

from swinecat.common.errors import SwinecatError

_OPSET = 20  # the first with GELU as one operator


def to_onnx(
    module: nn.Module, size: int, names: Sequence[str], *, any_size: bool = False
) -> onnx.ModelProto:
    """From `pixels` to the outputs in `names`, for any batch size. `module` is on the CPU."""
    axes = {0: "batch", 1: "height", 2: "width"} if any_size else {0: "batch"}
    # The tracer takes a length of 1 for a constant, so every stage must have several windows.
    shape = (2, 482, 514, 3) if any_size else (2, size, size, 3)
    # timm's other way to the same attention: with a position bias, the fused one fails to export.
    for layer in module.modules():
        if getattr(layer, "fused_attn", False):
            vars(layer)["fused_attn"] = False
    for chatty in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                module.eval(),
                (torch.zeros(shape, dtype=torch.uint8),),
                input_names=["pixels"],
                output_names=list(names),
                dynamic_shapes=(axes,),
                opset_version=_OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise SwinecatError(
            f"PyTorch can't export this network to ONNX ({type(error).__name__}). "
            "Upgrade torch and onnxscript, or choose another --arch."
        ) from error
    assert program is not None
    proto = program.model_proto
    # The exporter's notes hold stack traces, with paths from the machine that trained the model.
    graph = proto.graph
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del item.metadata_props[:]
    del graph.value_info[:]
    return proto
