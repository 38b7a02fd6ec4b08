"""Normalising a photograph by its own lighting."""

import torch
import torch.nn.functional as F
from torch import Tensor

_CELL = 8  # pixels; the lighting is smoothed over five cells


def local_contrast(images: Tensor) -> Tensor:
    """Each pixel against its surroundings, plus the surroundings against the whole retina.

    Ratios cancel a camera's exposure and colour balance, and lift faint lesions to the contrast
    that pretrained weights expect. `images` is batch x 3 x height x width, from 0 to 255.
    """
    lit = (images.amax(dim=1, keepdim=True) * 0.1 - 1).clamp(0, 1)
    # Means are weighted by `lit`, so that the dark surround does not bleed into the rim.
    cells = F.avg_pool2d(torch.cat([images * lit, lit], dim=1), _CELL)
    near = F.avg_pool2d(F.avg_pool2d(cells, 3, 1, 1), 3, 1, 1)
    lighting, overall = (s[:, :3] / (s[:, 3:] + 1e-3) for s in (near, cells.mean((2, 3), True)))
    lighting = F.interpolate(lighting, images.shape[2:], mode="bilinear")
    floor = 0.15 * overall.mean(dim=1, keepdim=True) + 2.5  # keeps a dark channel's noise down
    detail = torch.tanh(4 * (images - lighting) / (lighting + floor))
    shading = (lighting - overall) * (1.5 / (overall + floor))
    return (2.5 * detail + shading + 1) * lit - 1
