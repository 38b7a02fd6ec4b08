"""Depthwise convolutions whose gradients are quick on a CPU.

oneDNN has no depthwise kernel for a strided input gradient, nor for the gradient of a weight wider
than 3, and what it falls back on takes two thirds of a training step. Both can be put as calls
for which it has one.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.grad import conv2d_weight

_WIDEST = 3


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, stride: int) -> Tensor:
        context.save_for_backward(x, weight)
        context.stride = stride
        return F.conv2d(x, weight, None, stride, weight.shape[-1] // 2, 1, len(weight))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (x, weight), stride = context.saved_tensors, context.stride
        channels, side = len(weight), weight.shape[-1]
        spread = gradient = gradient.contiguous(memory_format=torch.channels_last)
        if stride > 1:
            spread = torch.zeros_like(x)
            spread[..., ::stride, ::stride] = gradient
        of_input = F.conv2d(spread, weight.flip(2, 3), None, 1, side // 2, 1, channels)

        of_weight = torch.empty_like(weight)
        width = (gradient.shape[-1] - 1) * stride + _WIDEST
        for left in range(0, side - 1, _WIDEST - 1):
            before = side // 2 - left
            strip, padding = x, (1, 1)
            if side > _WIDEST:
                strip = F.pad(x, (before, width - before - x.shape[-1]))
                padding = (side // 2, 0)
            of_weight[..., left : left + _WIDEST] = conv2d_weight(
                strip, (channels, 1, side, _WIDEST), gradient, stride, padding, 1, channels
            )
        return of_input, of_weight, None


class DepthwiseConv(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        if x.device.type != "cpu" or not (self.training and x.requires_grad):
            return super().forward(x)
        if torch.is_autocast_enabled("cpu"):
            x = x.to(torch.get_autocast_dtype("cpu"))
        y = _Depthwise.apply(x, self.weight.to(x.dtype), self.stride[0])
        return y if self.bias is None else y + self.bias.to(x.dtype)[:, None, None]


def quicken(network: nn.Module) -> None:
    """Swap the class of each convolution that gains. Its weights and answers stay as they are."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and 1 < layer.groups == layer.in_channels == layer.out_channels:
            side, stride = layer.kernel_size[0], layer.stride[0]
            shape = (layer.kernel_size, layer.stride, layer.padding, layer.dilation)
            plain = shape == ((side,) * 2, (stride,) * 2, (side // 2,) * 2, (1, 1))
            if plain and side % 2 and side >= _WIDEST and (side > _WIDEST or stride > 1):
                layer.__class__ = DepthwiseConv
