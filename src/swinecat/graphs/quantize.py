"""Turning a model's linear layers into int8 ones."""

import copy
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from swinecat.graphs.input_statistics import InputStatistics, watch_inputs
from swinecat.graphs.rounding import round_weights
from swinecat.models.classifier import Classifier

_SMOOTHING = 0.75  # how much of the inputs' unevenness is moved into the weights


class Int8Linear(nn.Module):
    """A linear layer as ONNX's quantise and dequantise operators. It is for export only.

    Each input channel is rescaled so that no outlier sets the step for the rest (SmoothQuant,
    Xiao et al. 2023), and the mean error of rounding the weights is moved into the bias.

    Attributes:
        rounds_input: False to leave the input in float, which is slower and more exact.
        harm: How much rounding the input moves the logits, squared.
        work: The layer's multiplications.
    """

    codes: Tensor
    steps: Tensor
    smoothing: Tensor
    input_step: Tensor
    input_zero: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, seen: InputStatistics) -> None:
        super().__init__()
        weight = layer.weight.detach().T  # inputs x outputs
        reach = torch.maximum(seen.high, -seen.low)
        reach = reach.clamp(min=0.1 * reach.median().item() + 1e-6)  # a quiet channel may wake
        pull = weight.abs().amax(1).clamp(min=1e-6)
        smoothing = pull ** (1 - _SMOOTHING) / reach**_SMOOTHING
        bottom, top = (seen.low * smoothing).min(), (seen.high * smoothing).max()
        input_step = ((top - bottom) / 255).clamp(min=1e-9)

        covariance = seen.covariance * torch.outer(smoothing, smoothing)
        codes, steps = round_weights(weight / smoothing[:, None], covariance)
        bias = seen.mean @ (weight - restore_weight(codes, steps, smoothing).T)
        if layer.bias is not None:
            bias += layer.bias.detach()
        self.register_buffer("codes", codes)
        self.register_buffer("steps", steps)
        self.register_buffer("smoothing", smoothing)
        self.register_buffer("input_step", input_step)
        self.register_buffer("input_zero", (-bottom / input_step).round().to(torch.uint8))
        self.register_buffer("bias", bias)
        self.rounds_input = True
        self.harm = float((seen.sensitivity * (input_step / smoothing) ** 2).sum() / 12)
        self.work = seen.count * weight.numel()

    def forward(self, x: Tensor) -> Tensor:
        operator, grid = torch.onnx.ops.symbolic, (self.input_step, self.input_zero)
        x = x * self.smoothing
        if self.rounds_input:
            x = operator("QuantizeLinear", (x, *grid), dtype=torch.uint8, shape=x.shape)
            x = operator("DequantizeLinear", (x, *grid), dtype=torch.float32, shape=x.shape)
        stored = (self.codes, self.steps)
        weight = operator("DequantizeLinear", stored, dtype=torch.float32, shape=self.codes.shape)
        return x @ weight + self.bias


def restore_weight(codes: Tensor, steps: Tensor, smoothing: Tensor) -> Tensor:
    """The float weight, outputs x inputs, that an int8 layer stands for."""
    return (codes * steps * smoothing[:, None]).T


def quantize(model: Classifier, batches: Iterable[Tensor]) -> Classifier | None:
    """A copy on the CPU, int8 in its linear layers but the last; None if it has no others."""
    if not (statistics := watch_inputs(model, batches)):
        return None
    small = copy.deepcopy(model).cpu()
    for name, seen in statistics.items():
        layer = small.get_submodule(name)
        assert isinstance(layer, nn.Linear)
        small.set_submodule(name, Int8Linear(layer, seen))
    return small


def spare_inputs(model: Classifier, share: float) -> None:
    """Leave float inputs to the layers that gain most for their cost, up to a share of the work."""
    layers = [module for module in model.modules() if isinstance(module, Int8Linear)]
    budget = share * sum(layer.work for layer in layers)
    for layer in sorted(layers, key=lambda layer: -layer.harm / layer.work):
        budget -= layer.work
        layer.rounds_input = budget < 0
