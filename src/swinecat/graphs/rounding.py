"""Rounding a weight to int8 so that the layer's output changes least (GPTQ, Frantar et al. 2023).

Inputs are rounded one at a time, and each one's error is made up by those still to come.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

# Without VNNI, x86 multiplies uint8 inputs by int8 weights in neighbouring pairs, and adds each
# pair in 16 bits. 255 x 128 is the most that fits, so no pair of weights may add up to more.
PAIR_LIMIT = 128
_LIMIT = 127
_DAMPING = 0.01
_BLOCK = 64


def round_weights(weight: Tensor, covariance: Tensor) -> tuple[Tensor, Tensor]:
    """Integer codes for an inputs x outputs weight, and each output's step."""
    pairs = F.pad(weight, (0, 0, 0, len(weight) % 2)).unflatten(0, (-1, 2)).sum(dim=1)
    steps = torch.maximum(weight.abs().amax(0) / _LIMIT, pairs.abs().amax(0) / PAIR_LIMIT)
    steps = steps.clamp(min=1e-12)
    spread = _error_spread(covariance)

    codes = (weight / steps).contiguous()
    errors = torch.empty_like(codes)
    for start in range(0, len(codes), _BLOCK):
        end = min(start + _BLOCK, len(codes))
        for row in range(start, end):
            rounded = codes[row].round().clamp(-_LIMIT, _LIMIT)
            if row % 2:
                rounded = rounded.clamp(-PAIR_LIMIT - codes[row - 1], PAIR_LIMIT - codes[row - 1])
            errors[row] = codes[row] - rounded
            codes[row] = rounded
            codes[row + 1 : end].addr_(spread[row, row + 1 : end], errors[row], alpha=-1)
        codes[end:] -= spread[start:end, end:].T @ errors[start:end]
    return codes.to(torch.int8), steps


def _error_spread(covariance: Tensor) -> Tensor:
    """Row i: how much of input i's error each later input takes on."""
    damping = _DAMPING * covariance.diagonal().mean() + 1e-8
    hessian = (covariance + damping * torch.eye(len(covariance))).double()
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(hessian))
    spread = torch.linalg.cholesky(inverse, upper=True)
    return (spread / spread.diagonal()[:, None]).float()
