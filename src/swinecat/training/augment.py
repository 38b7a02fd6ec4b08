"""Random changes that another eye, photographer or camera could have made."""

import torch
import torch.nn.functional as F
from torch import Tensor


def augment(pixels: Tensor) -> Tensor:
    """Vary a batch x height x width x 3 batch, on a scale of 0 to 255, where it lies."""
    images = pixels.permute(0, 3, 1, 2) / 255
    return _recolour(_move(images)).permute(0, 2, 3, 1) * 255


def _between(images: Tensor, reach: float, *shape: int) -> Tensor:
    """For each image, numbers from -reach to reach."""
    return (torch.rand(len(images), *shape, device=images.device) * 2 - 1) * reach


def _move(images: Tensor) -> Tensor:
    # Half are only mirrored: resampling softens the smallest lesions, and prediction does none.
    moved = _between(images, 1) > 0
    angle, zoom = _between(images, 0.5) * moved, 1 + _between(images, 0.12) * moved
    mirror = torch.where(_between(images, 1, 2) > 0, 1.0, -1.0)
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], dim=1).view(-1, 2, 2)
    linear = turn * zoom[:, None, None] * mirror[:, None, :]
    shift = _between(images, 0.06, 2, 1) * moved[:, None, None]
    grid = F.affine_grid(torch.cat([linear, shift], dim=2), list(images.shape), align_corners=False)
    return F.grid_sample(images, grid, align_corners=False)


def _recolour(images: Tensor) -> Tensor:
    grey = images.mean(dim=1, keepdim=True)
    images = grey + (images - grey) * (1 + _between(images, 0.2, 1, 1, 1))
    gain = (_between(images, 0.2, 1, 1, 1) + _between(images, 0.08, 3, 1, 1)).exp()
    return (images * gain).clamp(0, 1) ** _between(images, 0.2, 1, 1, 1).exp()
