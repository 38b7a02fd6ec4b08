"""Turning a model's linear layers into int8 ones.

Three published ideas keep the answers: rescaling each input channel so that no outlier sets the
step for the rest (SmoothQuant, Xiao et al. 2023); rounding weights one input at a time, with each
error made up by those still to come (GPTQ, Frantar et al. 2023); and moving the mean error that is
left into the bias.
"""

import copy
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from swinecat.models.classifier import Classifier

# Without VNNI, x86 adds two products of uint8 and int8 in 16 bits: 2 x 255 x 64 is the most to fit.
WEIGHT_LIMIT = 64
_SMOOTHING = 0.65  # how much of the inputs' unevenness is moved into the weights
_HEADROOM = 1.1  # for photographs that are more extreme than those seen here
_DAMPING = 0.05
_BLOCK = 64


class InputStatistics:
    """Range, mean and second moments of the vectors that reach one layer."""

    def __init__(self, layer: nn.Linear) -> None:
        self.count = 0
        self.low, self.high, self.total = layer.weight.new_zeros(3, layer.in_features)
        self.products = layer.weight.new_zeros(layer.in_features, layer.in_features)

    def __call__(self, _layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        x = inputs[0].flatten(0, -2)
        self.count += len(x)
        self.low = torch.minimum(self.low, x.amin(0))
        self.high = torch.maximum(self.high, x.amax(0))
        self.total = self.total + x.sum(0)
        self.products.addmm_(x.T, x)


class Int8Linear(nn.Module):
    """A linear layer as ONNX's quantise and dequantise operators. It is for export only."""

    codes: Tensor
    steps: Tensor
    smoothing: Tensor
    input_step: Tensor
    input_zero: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, seen: InputStatistics) -> None:
        super().__init__()
        weight = layer.weight.detach().T.cpu()  # inputs x outputs
        low, high, mean = seen.low.cpu(), seen.high.cpu(), seen.total.cpu() / seen.count
        reach = torch.maximum(high, -low)
        reach = reach.clamp(min=0.1 * reach.median().item() + 1e-6)  # a quiet channel may wake
        pull = weight.abs().amax(1).clamp(min=1e-6)
        smoothing = pull ** (1 - _SMOOTHING) / reach**_SMOOTHING
        bottom, top = (low * smoothing).min() * _HEADROOM, (high * smoothing).max() * _HEADROOM
        input_step = ((top - bottom) / 255).clamp(min=1e-9)

        covariance = seen.products.cpu() / seen.count - torch.outer(mean, mean)
        codes, steps = round_weights(
            weight / smoothing[:, None], covariance * torch.outer(smoothing, smoothing)
        )
        bias = mean @ (weight - restore_weight(codes, steps, smoothing).T)
        if layer.bias is not None:
            bias += layer.bias.detach().cpu()
        self.register_buffer("codes", codes)
        self.register_buffer("steps", steps)
        self.register_buffer("smoothing", smoothing)
        self.register_buffer("input_step", input_step)
        self.register_buffer("input_zero", (-bottom / input_step).round().to(torch.uint8))
        self.register_buffer("bias", bias)

    def forward(self, x: Tensor) -> Tensor:
        operator, grid = torch.onnx.ops.symbolic, (self.input_step, self.input_zero)
        x = operator(
            "QuantizeLinear", (x * self.smoothing, *grid), dtype=torch.uint8, shape=x.shape
        )
        x = operator("DequantizeLinear", (x, *grid), dtype=torch.float32, shape=x.shape)
        stored = (self.codes, self.steps)
        weight = operator("DequantizeLinear", stored, dtype=torch.float32, shape=self.codes.shape)
        return x @ weight + self.bias


def restore_weight(codes: Tensor, steps: Tensor, smoothing: Tensor) -> Tensor:
    """The float weight, outputs x inputs, that an int8 layer stands for."""
    return (codes * steps * smoothing[:, None]).T


def round_weights(weight: Tensor, covariance: Tensor) -> tuple[Tensor, Tensor]:
    """Integer codes for an inputs x outputs weight, and each output's step."""
    steps = (weight.abs().amax(0) / WEIGHT_LIMIT).clamp(min=1e-12)
    damping = _DAMPING * covariance.diagonal().mean() + 1e-8
    hessian = (covariance + damping * torch.eye(len(weight))).double()
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(hessian))
    spread = torch.linalg.cholesky(inverse, upper=True)
    spread = (spread / spread.diagonal()[:, None]).float()

    codes = (weight / steps).contiguous()
    errors = torch.empty_like(codes)
    for start in range(0, len(codes), _BLOCK):
        end = min(start + _BLOCK, len(codes))
        for row in range(start, end):
            rounded = codes[row].round().clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT)
            errors[row] = codes[row] - rounded
            codes[row] = rounded
            codes[row + 1 : end].addr_(spread[row, row + 1 : end], errors[row], alpha=-1)
        codes[end:] -= spread[start:end, end:].T @ errors[start:end]
    return codes.to(torch.int8), steps


@torch.no_grad()
def quantize(model: Classifier, batches: Iterable[Tensor]) -> Classifier | None:
    """A copy on the CPU, int8 in its linear layers but the last; None if it has no others."""
    model = copy.deepcopy(model).eval()
    layers = {
        name: (module, InputStatistics(module))
        for name, module in model.named_modules()
        if type(module) is nn.Linear and module is not model.head
    }
    if not layers:
        return None
    hooks = [module.register_forward_pre_hook(seen) for module, seen in layers.values()]
    for pixels in batches:
        model(pixels)
    for hook in hooks:
        hook.remove()
    for name, (module, seen) in layers.items():
        if seen.count:  # some models use a layer's weight without calling the layer
            model.set_submodule(name, Int8Linear(module, seen))
    return model.cpu()
