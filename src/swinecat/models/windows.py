"""The geometry of shifted windows, as index tables.

Swin's pad, cyclic shift and partition are one permutation of the tokens, so a block does them
with one gather and undoes them with another. The tables are plain arithmetic on the map's size,
with no branch, which lets one exported graph take any size.
"""

import functools
from typing import NamedTuple

import torch
from torch import Tensor

# Swin's value for "do not attend": it vanishes in a softmax and stays finite in half precision.
BLOCKED = -100.0


class Windows(NamedTuple):
    """How the tokens of one feature map are dealt into windows."""

    tokens: Tensor  # (windows * area,): the token in each slot
    slots: Tensor  # (height * width,): the slot of each token
    mask: Tensor | None  # (windows, 1, area, area), or None where every pair may attend


def lay_out(height: int, width: int, size: int, shift: int, device: torch.device) -> Windows:
    """Deal a height x width map into windows of `size`, moved by `shift` tokens."""
    traced = torch.compiler.is_compiling() or not isinstance(height, int)
    return (_lay_out if traced else _remembered)(height, width, size, shift, device)


@functools.lru_cache(64)
def _remembered(height: int, width: int, size: int, shift: int, device: torch.device) -> Windows:
    with torch.inference_mode(False):  # training may use the same tables later
        return _lay_out(height, width, size, shift, device)


def _lay_out(height: int, width: int, size: int, shift: int, device: torch.device) -> Windows:
    rows, row_slots, row_regions = _axis(height, size, shift, device)
    columns, column_slots, column_regions = _axis(width, size, shift, device)
    area = size * size

    tokens = rows[:, None, :, None] * width + columns[None, :, None, :]
    window = (row_slots // size)[:, None] * columns.shape[0] + (column_slots // size)[None, :]
    slots = window * area + (row_slots % size)[:, None] * size + (column_slots % size)[None, :]

    fits = isinstance(height, int) and isinstance(width, int) and height % size == width % size == 0
    if fits and (shift == 0 or height == width == size):
        return Windows(tokens.flatten(), slots.flatten(), None)
    regions = (row_regions[:, None, :, None] * 3 + column_regions[None, :, None, :]).reshape(
        -1, area
    )
    apart = regions[:, None, :, None] != regions[:, None, None, :]
    return Windows(tokens.flatten(), slots.flatten(), apart * BLOCKED)


def _axis(
    length: int, size: int, shift: int, device: torch.device
) -> tuple[Tensor, Tensor, Tensor]:
    """For one axis: the position in each slot, the slot of each position, each slot's region."""
    count = (length + size - 1) // size
    moved = shift * torch.sym_min(count - 1, 1)  # a single window already sees the whole axis
    padded = torch.full((), count * size, device=device)
    positions = ((torch.arange(count * size, device=device) + moved) % padded).view(count, size)
    slots = (torch.arange(length, device=device) - moved + padded) % padded
    # Slots that wrapped round (1) or that are padding (2) must not mix with their window's own (0).
    padding = positions >= length
    regions = (positions < moved).long() + 2 * padding.long()
    return positions.masked_fill(padding, 0), slots, regions


def relative_positions(size: int) -> Tensor:
    """For each pair of slots in a window, its row in the table of relative position biases."""
    slots = torch.arange(size * size)
    rows, columns = slots // size, slots % size
    down = rows[:, None] - rows[None, :] + size - 1
    across = columns[:, None] - columns[None, :] + size - 1
    return down * (2 * size - 1) + across
