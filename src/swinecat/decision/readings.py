"""What a network and the checks of quality make of some images, before any decision."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Readings(NamedTuple):
    """Each array has a row for each image, and no columns where the network has no such output."""

    logits: np.ndarray
    gate: np.ndarray  # the logits of `gradable`, and then of each fault
    features: np.ndarray
    severities: np.ndarray

    def where(self, chosen: np.ndarray) -> "Readings":
        return Readings(*(array[chosen] for array in self))


def joined(readings: Sequence[Readings]) -> Readings:
    return Readings(*map(np.concatenate, zip(*readings, strict=True)))
