"""What goes wrong in taking a fundus photograph, simulated to teach the gate.

Each fault takes a side x side x 3 picture in float32, from 0 to 1, and a severity up to 1. From
`UNGRADABLE` up, no grader could use the result.
"""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from swinecat.training.inputs.cameras import smooth_noise
from swinecat.training.inputs.other_pictures import everyday_picture, lashes, outside_of_an_eye

UNGRADABLE = 0.6
HARMLESS = 0.3

Fault = Callable[[np.ndarray, Generator, float], np.ndarray]


def spoil(pixels: np.ndarray, fault: str, severity: float, random: Generator) -> np.ndarray:
    """uint8 in and out."""
    picture = FAULTS[fault](pixels * np.float32(1 / 255), random, severity)
    return cv2.convertScaleAbs(np.maximum(picture, 0), alpha=255)


def _lit(picture: np.ndarray) -> np.ndarray:
    brightness = cv2.blur(picture[..., 0] + picture[..., 1], (3, 3))
    return (brightness / (0.25 * brightness.mean() + 0.02) - 0.5).clip(0, 1)[..., None]


def _places(side: int, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """From -1 to 1 across the picture, along a random direction and square to it."""
    line, angle = np.linspace(-1, 1, side, dtype=np.float32), random.uniform(0, 2 * np.pi)
    cos, sin = math.cos(angle), math.sin(angle)
    return cos * line + sin * line[:, None], cos * line[:, None] - sin * line


def _step(distance: np.ndarray, softness: float) -> np.ndarray:
    return (0.5 + 0.5 * np.tanh(distance / softness))[..., None]


def _soften(picture: np.ndarray, width: float) -> np.ndarray:
    """A Gaussian blur, whose deviation is a share of the side."""
    side, small = len(picture), max(16, min(len(picture), round(2 / width)))
    reduced = cv2.resize(picture, (small, small), interpolation=cv2.INTER_AREA)
    blurred = cv2.GaussianBlur(reduced, (0, 0), width * small)
    return cv2.resize(blurred, (side, side), interpolation=cv2.INTER_CUBIC).reshape(picture.shape)


def _blur(picture: np.ndarray, random: Generator, severity: float) -> np.ndarray:
    """Bad focus, a moving eye, or haze. The aperture is in the camera, and stays crisp."""
    lit, kind = _lit(picture), random.random()

    def inside(width: float) -> np.ndarray:
        return _soften(picture * lit, width) / (_soften(lit, width).clip(0) + 1e-3)

    if kind < 0.45:
        blurred = inside(0.0005 + 0.02 * severity**2.5)
        return _soften(picture, 0.02 * severity**2.5 + 5e-4) if kind < 0.1 else blurred * lit
    if kind < 0.6:
        reach = max(1, int(len(picture) * 0.06 * severity**2.5))
        path = (reach * (1 + random.uniform(-1, 1, (3, 2)))).astype(np.int32)
        kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
        cv2.polylines(kernel, [path], False, (1,))
        shaken = cv2.filter2D(inside(0.0005 + 0.006 * severity**2), -1, kernel / kernel.sum())
        return shaken * lit
    veil = inside(0.12) * np.exp(random.normal(0, 0.15 * severity, 3)).astype(np.float32)
    share = (1 - (1 - 0.8 * severity) ** 2) * (1 + 0.03 * smooth_noise(random, len(picture), 4))
    return (veil + (inside(0.0005 + 0.008 * severity**2) - veil) * (1 - share.clip(0, 1))) * lit


def _dark(picture: np.ndarray, random: Generator, severity: float) -> np.ndarray:
    level = max(
        float(picture[..., 1][_lit(picture)[..., 0] > 0.5].sum() / (_lit(picture).sum() + 1)), 0.02
    )
    wanted = level * 0.3**severity if severity < UNGRADABLE else random.uniform(0.004, 0.028)
    grain = random.standard_normal(picture.shape, np.float32) * (0.008 * severity)
    return picture * min(wanted / level, 1) + grain * _lit(picture)


def _glare(picture: np.ndarray, random: Generator, severity: float) -> np.ndarray:
    """Too much flash, or flare from the cornea that spreads in from one side."""
    tint = random.uniform([0.85, 0.7, 0.45], [1.1, 1, 1]).astype(np.float32)
    if (kind := random.random()) < 0.2:
        level = float(picture[..., 1].mean()) + 0.02
        return picture * (1 + severity**3 * max(2.2 / level, 4))
    if kind < 0.35:
        share = np.float32(0.93 * severity**0.5 if severity >= UNGRADABLE else severity)
        return picture * (1 - share) + share * tint * (_lit(picture) if kind < 0.3 else 1)
    along, across = _places(len(picture), random)
    edge = along + random.uniform(0, 0.5) * across**2 - 1.35 + 1.9 * severity
    share = _step(edge, random.uniform(0.15, 0.4)) * _lit(picture)
    return picture * (1 - share) + share * tint


def _shadow(picture: np.ndarray, random: Generator, severity: float) -> np.ndarray:
    """A half-dark field, or a small pupil's shadow on the middle."""
    along, across = _places(len(picture), random)
    wobble = 0.08 * smooth_noise(random, len(picture), 4)[..., 0]
    if random.random() < 0.55:
        edge = along + random.uniform(-0.2, 0.5) * across**2 - 1.25 + 1.75 * severity
    else:
        edge = 1.1 * severity - 0.1 - np.hypot(along - random.uniform(0, 0.3), across)
    depth = random.uniform(0.9, 1) if severity >= UNGRADABLE else random.uniform(0.3, 0.8)
    share = _step(edge + wobble, random.uniform(0.12, 0.3))
    floor = random.uniform(0, 0.05, 3).astype(np.float32) * _lit(picture)
    return picture * (1 - depth * share) + (floor - 0.02 * picture) * share


def _covered(picture: np.ndarray, random: Generator, severity: float) -> np.ndarray:
    """A lid with its lashes, far out of focus, from above or below."""
    side, line = len(picture), np.linspace(-1, 1, len(picture), dtype=np.float32)
    reach = 2 * severity - 1.15
    lid = _step(
        reach - line[:, None] + random.uniform(0, 0.3) * line**2, random.uniform(0.05, 0.25)
    )
    hairs = _soften(lashes(side, (reach + 1) / 2, random), random.uniform(0.01, 0.03))[..., None]
    share = np.maximum(lid, hairs.clip(0, 0.9))[:: -1 if random.random() < 0.4 else 1]
    skin = np.float32(
        random.uniform([0.8, 0.5, 0.35], [1.1, 0.95, 0.9]) * random.choice([0.08, 0.6, 1])
    )
    return picture * (1 - share) + skin * share * _lit(picture)


def _aim(picture: np.ndarray, random: Generator, severity: float) -> np.ndarray:
    """Only the periphery: the disc and the macula lie near the middle row."""
    side = len(picture)
    strip = picture[:: random.choice([-1, 1])][
        int(0.14 * side) : int(0.32 * side), side // 4 : -side // 4
    ]
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 360), random.uniform(1.1, 1.8))
    tiled = cv2.warpAffine(strip, turn, (side, side), borderMode=cv2.BORDER_REFLECT)
    return tiled * _lit(picture) * np.exp(0.25 * smooth_noise(random, side, 3))


def _outside(picture: np.ndarray, random: Generator, severity: float) -> np.ndarray:
    return outside_of_an_eye(len(picture), random) * (_lit(picture) if random.random() < 0.7 else 1)


def _clutter(picture: np.ndarray, random: Generator, severity: float) -> np.ndarray:
    return everyday_picture(len(picture), random) * (_lit(picture) if random.random() < 0.3 else 1)


FAULTS: dict[str, Fault] = {
    "blur": _blur,
    "dark": _dark,
    "glare": _glare,
    "shadow": _shadow,
    "covered": _covered,
    "aim": _aim,
    "outside": _outside,
    "clutter": _clutter,
}
WITH_MILD_FORMS = ("blur", "dark", "glare", "shadow", "covered")
