"""A network together with its normalisation, so that it takes pixels as they are decoded."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from swinecat.models.swinecat import SwinECAT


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
        """The last layer, which turns features into logits."""
        return self.network.get_classifier()

    @property
    def has_maps(self) -> bool:
        return isinstance(self.network, SwinECAT)

    def normalise(self, pixels: Tensor) -> Tensor:
        return pixels.permute(0, 3, 1, 2).float() * self.scale + self.offset

    def outputs(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """Logits, features, and for our Swins each place's logits, whose mean the first are."""
        last = self.network.forward_features(self.normalise(pixels))
        if not self.has_maps:
            features = self.network.forward_head(last, pre_logits=True)
            return self.network.forward_head(last), features.flatten(1)
        maps = self.head(last).float()
        return maps.mean(dim=(1, 2)), last.float().mean(dim=(1, 2)), maps

    def forward(self, pixels: Tensor) -> Tensor:
        return self.network(self.normalise(pixels))


class AllOutputs(nn.Module):
    """A classifier whose call gives its `outputs`."""

    def __init__(self, model: Classifier) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return self.model.outputs(pixels)
