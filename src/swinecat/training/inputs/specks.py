"""Dust and reflections, which a camera adds and a network takes for lesions.

Dust dims every colour alike, where blood dims green the most. A reflection adds the flash's own
white, where an exudate is yellow.
"""

import cv2
import numpy as np
from numpy.random import Generator

from swinecat.images.field import brightest

_LIT = 24


def add_specks(pixels: np.ndarray, random: Generator) -> np.ndarray:
    """A copy of a side x side x 3 uint8 picture, with a few in its field of view."""
    side, marked = len(pixels), pixels.copy()
    for _ in range(random.geometric(0.2)):
        dusty = random.random() < 0.65
        least, most = (0.002, 0.016) if dusty else (0.004, 0.04)
        shape = _spot(side * np.exp(random.uniform(np.log(least), np.log(most))), random)
        top, left = np.clip(random.normal(side / 2, side / 5, 2), 0, side - 1).astype(int)
        under = marked[top : top + len(shape), left : left + len(shape)]
        shape = (shape[: under.shape[0], : under.shape[1]] * (brightest(under) > _LIT))[..., None]
        if dusty:
            change = -shape * random.uniform(0.06, 0.4) * under
        else:
            change = shape * random.uniform(6, 45) * random.uniform([0.6, 0.8, 0.9], [1, 1, 1.3])
        under[:] = (under + change).round().clip(0, 255)
    return marked


def _spot(radius: float, random: Generator) -> np.ndarray:
    """From 0 to 1: a disc, a ring as of a speck far out of focus, or a fibre."""
    radius = max(radius, 0.6)
    reach = int(3 * radius) + 2
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].astype(np.float32) / radius
    if (kind := random.random()) < 0.1:
        fibre, bends = np.zeros_like(down), random.uniform(0.3, 1.7, (3, 2)) * reach
        cv2.polylines(fibre, [bends.astype(np.int32)], False, (1,))
        return cv2.GaussianBlur(fibre, (0, 0), random.uniform(0.6, 1.2))
    distance = np.hypot(down, across * np.exp(random.normal(0, 0.15)))
    spot = 0.5 - 0.5 * np.tanh((distance - 1) / random.uniform(0.2, 0.7))
    return spot * (1 - 0.8 * np.exp(-((2 * distance) ** 2))) if kind < 0.3 else spot
