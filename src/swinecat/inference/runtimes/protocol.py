"""What a model needs of a runtime."""

from typing import NamedTuple, Protocol

import numpy as np


class Outputs(NamedTuple):
    """For one image. A graph of format 1 or 2 has no features, and only our Swins have maps."""

    logits: np.ndarray
    features: np.ndarray
    maps: np.ndarray | None  # rows x columns x outputs, whose mean is the logits


class Runtime(Protocol):
    """Any thread may call it, and up to `streams` calls run at once."""

    streams: int

    def __call__(self, pixels: np.ndarray) -> Outputs: ...
