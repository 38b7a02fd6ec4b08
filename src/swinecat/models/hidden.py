"""The wide layer inside each MLP and inverted residual block, whose channels can be dropped."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from timm.layers import Mlp
from torch import Tensor, nn


class Hidden(NamedTuple):
    """The layers that touch one block's hidden channels.

    Attributes:
        makers: Those with an output for each channel.
        projection: The one that sums the channels back to the block's width.
        squeeze: The one that reads their means, where the block has squeeze and excitation.
        norm: The batch normalisation after a projection that has no bias.
    """

    makers: list[Any]
    projection: Any
    squeeze: Any = None
    norm: Any = None

    @property
    def width(self) -> int:
        return self.projection.weight.shape[1]

    @property
    def readers(self) -> list[Any]:
        return [self.projection, *filter(None, [self.squeeze])]

    def keep(self, channels: Tensor) -> None:
        for layer in self.makers:
            for name in ("weight", "bias", "running_mean", "running_var"):
                _select(layer, name, 0, channels)
            for size in ("out_channels", "out_features", "num_features"):
                _resize(layer, size, len(channels))
            if getattr(layer, "groups", 1) > 1:
                layer.groups = layer.in_channels = len(channels)
        for layer in self.readers:
            _select(layer, "weight", 1, channels)
            for size in ("in_channels", "in_features"):
                _resize(layer, size, len(channels))


def hidden_layers(network: nn.Module) -> list[Hidden]:
    """Of one of our Swins."""
    found = []
    block: Any
    for block in network.modules():
        if type(block) is Mlp:
            found.append(Hidden([block.fc1], block.fc2))
        elif hasattr(block, "conv_pwl"):  # timm keeps this class private
            makers = [block.conv_pw, block.bn1, block.conv_dw, block.bn2]
            if squeeze := getattr(block.se, "conv_reduce", None):
                makers.append(block.se.conv_expand)
            found.append(Hidden(makers, block.conv_pwl, squeeze, block.bn3))
    return found


def match_widths(network: nn.Module, stored: Mapping[str, Tensor]) -> None:
    """Give a network the shape of stored weights, which may have been narrowed."""
    names = {layer: name for name, layer in network.named_modules()}
    for hidden in hidden_layers(network):
        width = stored[f"{names[hidden.projection]}.weight"].shape[1]
        if width < hidden.width:
            hidden.keep(torch.arange(width))


def _select(layer: nn.Module, name: str, axis: int, channels: Tensor) -> None:
    if (whole := getattr(layer, name, None)) is not None:
        part = whole.detach().index_select(axis, channels.to(whole.device))
        setattr(layer, name, nn.Parameter(part) if isinstance(whole, nn.Parameter) else part)


def _resize(layer: nn.Module, name: str, size: int) -> None:
    if hasattr(layer, name):
        setattr(layer, name, size)
