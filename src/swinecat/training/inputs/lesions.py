"""Planting the small lesions of diabetic retinopathy in photographs of healthy eyes.

A label for a whole image says little about a dot two pixels wide, and a few hundred labels say
too little. Planted dots come with their places, and in any number.
"""

import math

import torch
from torch import Tensor

_MOST_DARK, _DARK_PARTS = 30, 2
_MOST_BRIGHT, _BRIGHT_PARTS = 4, 8


def plant_lesions(images: Tensor) -> Tensor:
    """Add haemorrhages, and to half also exudates. `images` is batch x 3 x side x side, 0 to 1."""

    def between(low: float | list[float], high: float | list[float], *shape: int) -> Tensor:
        start, end = (torch.tensor(bound, device=images.device) for bound in (low, high))
        return start + (end - start) * torch.rand(len(images), *shape, device=images.device)

    def spots(counts: Tensor, most: int, parts: int, widest: float, spread: float) -> Tensor:
        """`counts` clusters of Gaussian blobs; lengths are shares of the side."""
        radius, angle = 0.42 * between(0, 1, most, 1) ** 0.6, between(0, 2 * math.pi, most, 1)
        width = between(math.log(0.0013), math.log(widest), most, 1, 1).exp()
        centres = 0.5 + torch.stack([radius * angle.cos(), radius * angle.sin()], dim=-1)
        centres = centres + between(-1.7, 1.7, most, parts, 2) * width * spread
        widths = width * between(0.7, 1.3, most, parts, 2)
        places = (torch.arange(images.shape[-1], device=images.device) + 0.5) / images.shape[-1]
        distances = (places - centres.flatten(1, 2)[..., None]) / widths.flatten(1, 2)[..., None]
        down, across = torch.exp(-0.5 * distances.square().clamp(max=50)).unbind(dim=2)
        wanted = torch.arange(most, device=images.device)[:, None] < counts[:, None, None]
        strength = (between(0.3, 0.8, most, parts) * wanted).flatten(1)[..., None]
        return ((down * strength).mT @ across).clamp(max=1)[:, None]

    dark = spots(
        between(math.log(2), math.log(_MOST_DARK)).exp(), _MOST_DARK, _DARK_PARTS, 0.005, 1
    )
    bright = spots(between(-_MOST_BRIGHT, _MOST_BRIGHT), _MOST_BRIGHT, _BRIGHT_PARTS, 0.003, 5)
    # Blood absorbs green most; exudates are yellow.
    blood = between([0.2, 1, 0.6], [0.55, 1, 1], 3) * between(0.22, 0.45, 1)
    lipid = between([0.3, 1, 0.2], [0.6, 1, 0.8], 3) * between(0.25, 0.7, 1)
    shade = (1 - dark * blood[..., None, None]) * (1 + bright * lipid[..., None, None])
    return (images * shade).clamp(0, 1)
