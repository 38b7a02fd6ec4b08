"""Random changes that another eye, photographer or camera could have made.

Images are batch x 3 x side x side, from 0 to 1, and are changed on the device where they lie.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def _between(images: Tensor, reach: float, *shape: int) -> Tensor:
    """For each image, numbers from -reach to reach."""
    return (torch.rand(len(images), *shape, device=images.device) * 2 - 1) * reach


def reframe(images: Tensor) -> Tensor:
    return _move(_stop_down(images))


def _stop_down(images: Tensor) -> Tensor:
    """Trim the aperture as other cameras do, so that its shape can't stand in for a disease."""
    half = images.shape[-1] / 2
    places = torch.arange(images.shape[-1], device=images.device) + 0.5 - half
    inside_circle = half * (0.99 + _between(images, 0.05, 1, 1)) - places.hypot(places[:, None])
    inside_cut = half * (0.97 + _between(images, 0.25, 1, 1)) - places.abs()[:, None]
    # A crop from the middle of a retina fills its corners, and has no aperture to trim.
    framed = images[:, 0, [0, 0, -1, -1], [0, -1, 0, -1]].median(dim=1).values < 0.05
    kept = (torch.minimum(inside_circle, inside_cut) + 0.5).clamp(0, 1)
    return images * torch.where(framed[:, None, None], kept, 1)[:, None]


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


def recolour(images: Tensor) -> Tensor:
    grey = images.mean(dim=1, keepdim=True)
    images = grey + (images - grey) * (1 + _between(images, 0.2, 1, 1, 1))
    gain = (_between(images, 0.2, 1, 1, 1) + _between(images, 0.08, 3, 1, 1)).exp()
    return (images * gain).clamp(0, 1) ** _between(images, 0.3, 1, 1, 1).exp()
