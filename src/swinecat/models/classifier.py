"""A network together with its normalisation, so that it takes pixels as they are decoded."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


class Classifier(nn.Module):
    """Takes batch x height x width x 3 RGB pixels, uint8, and gives logits."""

    scale: Tensor
    offset: Tensor

    def __init__(self, network: nn.Module, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.network: Any = network  # any model with timm's methods
        self.mean, self.std = list(mean), list(std)
        spread = torch.tensor(self.std).view(3, 1, 1)
        self.register_buffer("scale", 1 / (255 * spread), persistent=False)
        self.register_buffer("offset", -torch.tensor(self.mean).view(3, 1, 1) / spread, False)

    @property
    def head(self) -> Any:
        """The last layer, which turns `features` into logits."""
        return self.network.get_classifier()

    def normalise(self, pixels: Tensor) -> Tensor:
        return pixels.permute(0, 3, 1, 2).float() * self.scale + self.offset

    def maps(self, pixels: Tensor) -> Tensor:
        """For our Swins, batch x rows x columns x classes. Their mean is the logits, exactly."""
        return self.head(self.network.forward_features(self.normalise(pixels)))

    def features(self, pixels: Tensor) -> Tensor:
        maps = self.network.forward_features(self.normalise(pixels))
        return self.network.forward_head(maps, pre_logits=True)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.network(self.normalise(pixels))
