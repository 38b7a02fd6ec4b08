"""Drawings of what is no retina, in float32 from 0 to 1, to teach the gate."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from swinecat.training.inputs.cameras import smooth_noise


def lashes(side: int, height: float, random: Generator) -> np.ndarray:
    """A mask of hairs that hang from a line at a share of the height."""
    mask = np.zeros((side, side), np.float32)
    for across in random.uniform(0, 1, random.integers(8, 40)):
        root = np.array([across, height + 0.3 * (across - 0.5) ** 2])
        tip = root + random.uniform(0.1, 0.35) * np.array([across - 0.5 + random.normal(0, 0.2), 1])
        ends = [tuple((end * side).astype(int).tolist()) for end in (root, tip)]
        cv2.line(mask, ends[0], ends[1], (1,), 1 + int(side * random.uniform(0, 0.02)))
    return mask


def outside_of_an_eye(side: int, random: Generator) -> np.ndarray:
    def disc(canvas: np.ndarray, radii: tuple[float, float], colour: np.ndarray) -> None:
        box = ((centre * side).tolist(), (2 * side * radii[0], 2 * side * radii[1]), 0)
        cv2.ellipse(canvas, box, colour.tolist(), -1)

    centre, iris = random.normal(0.5, 0.06, 2), random.uniform(0.13, 0.4)
    ball = np.full((side, side, 3), random.uniform([0.7, 0.55, 0.5], [1, 0.9, 0.9]), np.float32)
    disc(ball, (iris, iris), random.uniform([0.1, 0.06, 0.03], [0.5, 0.35, 0.3]))
    glow = random.uniform([0.5, 0.15, 0], [1, 0.5, 0.2]) * (random.random() < 0.6)
    disc(ball, (iris * random.uniform(0.25, 0.75),) * 2, glow)
    opening = np.zeros((side, side, 1), np.float32)
    disc(opening, (iris * 2.4, iris * random.uniform(0.7, 1.5)), np.ones(1))
    skin = np.float32(np.array([0.95, 0.68, 0.52]) * random.uniform(0.3, 1))
    picture = ball * opening + skin * (1 - opening)
    picture *= 1 - 0.85 * lashes(side, centre[1] - 1.3 * iris, random)[..., None]
    for spot in random.normal(centre, iris / 3, (random.integers(1, 4), 2)):
        cv2.circle(
            picture, tuple((spot * side).astype(int).tolist()), 1 + side // 70, (1, 1, 1), -1
        )
    return _photographed(picture, random)


def everyday_picture(side: int, random: Generator) -> np.ndarray:
    """Overlapping shapes of all sizes, which have a natural picture's statistics; or a page."""
    palette = random.uniform(0, 1, (random.integers(2, 12), 3))
    palette += (palette.mean(axis=1, keepdims=True) - palette) * random.choice([0, 0.5, 0.8, 1])
    if random.random() < 0.35:  # warm, like wood, food or skin
        palette = palette.mean(axis=1, keepdims=True) * random.uniform([1, 0.5, 0.1], [1.6, 1, 0.6])
    picture = np.full((side, side, 3), palette[0] * 255, np.float32).clip(0, 255).astype(np.uint8)
    for _ in range(int(np.exp(random.uniform(-1, 5.5)))):
        colour = (255 * (random.choice(palette) + random.normal(0, 0.06))).tolist()
        size, place = side * 0.012 / random.uniform(0.001, 1) ** 0.6, random.uniform(0, side, 2)
        corners = (place + size * random.normal(0, 1, (random.integers(3, 6), 2))).astype(np.int32)
        if (shape := random.random()) < 0.4:
            box = (
                place.tolist(),
                (size * random.uniform(1, 3, 2)).tolist(),
                random.uniform(0, 180),
            )
            cv2.ellipse(picture, box, colour, -1)
        elif shape < 0.6:
            cv2.fillPoly(picture, [corners], colour)
        elif shape < 0.8:
            cv2.rectangle(picture, corners[0].tolist(), corners[1].tolist(), colour, -1)
        else:
            words = "".join(random.choice(list(string.ascii_letters + "      "), 30))
            cv2.putText(
                picture,
                words,
                (int(place[0]) - side // 2, int(place[1])),
                0,
                size / 40 + 0.2,
                colour,
            )
    found = _photographed(picture * np.float32(1 / 255), random)
    if bar := max(0, int(side * random.uniform(-0.1, 0.22))):  # as a wide picture is framed
        found[:bar] = found[-bar:] = 0
    return found if random.random() < 0.7 else np.ascontiguousarray(found.transpose(1, 0, 2))


def _photographed(picture: np.ndarray, random: Generator) -> np.ndarray:
    """With shading, texture and some lack of focus."""
    side = len(picture)
    shade = random.uniform(0, 0.35) * smooth_noise(random, side, 4)
    grain = cv2.resize(
        random.standard_normal((int(random.uniform(0.1, 1) * side) + 2,) * 2, np.float32),
        (side, side),
    )
    shade += grain[..., None] * random.choice([0, 0.03, 0.1, 0.3])
    return cv2.GaussianBlur(picture * np.exp(shade), (0, 0), 0.3 + random.exponential(side / 400))
