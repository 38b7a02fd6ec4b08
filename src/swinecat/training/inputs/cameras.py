"""The same eye as another camera and photographer might have taken it.

Pictures are side x side x 3 RGB arrays: uint8 outside this module, and float32 from 0 to 1 inside.
"""

import cv2
import numpy as np
from numpy.random import Generator


def smooth_noise(random: Generator, side: int, cells: int, channels: int = 1) -> np.ndarray:
    """Noise with a deviation of about 1 that changes `cells` times across the picture."""
    coarse = random.standard_normal((cells, cells, channels), np.float32)
    small = cv2.resize(coarse, (64, 64), interpolation=cv2.INTER_CUBIC)
    return cv2.resize(small, (side, side)).reshape(side, side, channels)


def reframe(pixels: np.ndarray, random: Generator) -> np.ndarray:
    """Mirror, turn, squash and zoom, and cut the field as other apertures do."""
    side = len(pixels)
    # A crop from the middle of a retina fills its corners, and has no aperture to trim.
    framed = np.median(pixels[[0, 0, -1, -1], [0, -1, 0, -1]].max(axis=1)) < 60
    angle = random.normal(0, 0.25) if random.random() < 0.7 else 0
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    scales = np.exp(random.uniform(-0.08, 0.16)) * random.choice([-1, 1], 2, p=[0.5, 0.5])
    if random.random() < 0.35:
        scales[int(random.random() < 0.25)] *= random.uniform(0.67, 1)
    linear, centre = scales[:, None] * turn, np.full(2, (side - 1) / 2)
    shift = centre - linear @ centre + random.normal(0, 0.015 * side, 2)
    moved = cv2.warpAffine(
        pixels, np.column_stack([linear, shift]), (side, side), flags=cv2.INTER_CUBIC
    )
    if not framed or random.random() < 0.3:
        return moved
    aperture = np.zeros((side, side), np.uint8)
    radii = np.abs(scales).clip(max=1.12) * side / 2 * random.uniform(0.88, 1)
    cv2.ellipse(aperture, (centre.tolist(), (2 * radii).tolist(), 0), 255, -1, cv2.LINE_AA)
    if cut := max(0, int(random.uniform(-0.1, 0.14) * side)):
        aperture[:cut] = aperture[-cut:] = 0
    return cv2.multiply(moved, cv2.merge([aperture] * 3), scale=1 / 255)


def develop(pixels: np.ndarray, random: Generator, strength: float = 1) -> np.ndarray:
    """Change the light, the colour, the sharpness, the noise and the compression."""
    side = len(pixels)
    mixing = np.eye(3) + random.normal(0, 0.05 * strength, (3, 3))
    saturation = np.exp(random.normal(0, 0.2 * strength))
    mixing = mixing @ (saturation * np.eye(3) + (1 - saturation) / 3)
    gains = np.exp(random.normal(-0.05, 0.22) + random.normal(0, 0.12 * strength, 3))
    powers = np.exp(random.normal(0, 0.2 * strength) + random.normal(0, 0.07 * strength, 3))
    curves = 255 * gains * np.linspace(0, 1, 256)[:, None] ** powers
    pixels = cv2.LUT(cv2.transform(pixels, mixing), curves.clip(0, 255).astype(np.uint8)[None])
    if random.random() < 0.5:
        light = np.exp(smooth_noise(random, side, 3)[..., 0] * random.uniform(0, 0.3))
        pixels = cv2.multiply(pixels, cv2.merge([light] * 3), dtype=cv2.CV_8U)
    if (lens := random.random()) < 0.35:
        smaller = (int(side * random.uniform(0.5, 1)),) * 2
        small = cv2.resize(pixels, smaller, interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(small, (side, side), interpolation=cv2.INTER_CUBIC)
    elif lens < 0.55:
        amount, soft = (
            random.uniform(0, 1),
            cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.7, 2)),
        )
        pixels = cv2.addWeighted(pixels, 1 + amount, soft, -amount, 0)
    if random.random() < 0.4:
        grain = random.integers(-127, 128, pixels.shape, np.int8)
        pixels = cv2.addWeighted(pixels, 1, grain, random.uniform(0, 0.04), 0, dtype=cv2.CV_8U)
    if random.random() < 0.4 * strength:
        settings = [cv2.IMWRITE_JPEG_QUALITY, int(random.uniform(50, 96))]
        saved = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), settings)[1]
        pixels = cv2.cvtColor(np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR)), cv2.COLOR_BGR2RGB)
    return pixels
