"""Where the lit retina lies in a photograph's dark surround."""

import numpy as np
from PIL import Image

Box = tuple[float, float, float, float]  # left, top, right, bottom

_STEP = 2  # every second pixel is enough to find the edge


def brightest(rgb: np.ndarray) -> np.ndarray:
    """Each pixel's brightest channel, many times faster than `max(axis=2)` gives it."""
    return np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2])


def lit_pixels(rgb: np.ndarray) -> np.ndarray:
    brightness = brightest(rgb)
    # Relative to the picture's own brightness, so that a dark photograph keeps its rim.
    return brightness > max(8.0, 0.2 * brightness.mean())


def field_of_view(image: Image.Image) -> tuple[int, int, int, int]:
    """The (left, top, right, bottom) of the lit part; the whole image if there is none."""
    lit = lit_pixels(np.asarray(image)[::_STEP, ::_STEP])
    # A line must be lit for some of its length: a caption or a speck in the surround is not.
    rows = np.flatnonzero(lit.mean(axis=1) > 0.05)
    columns = np.flatnonzero(lit.mean(axis=0) > 0.05)
    if min(len(rows), len(columns)) < min(lit.shape) / 4:
        return 0, 0, image.width, image.height
    right = min(image.width, int(columns[-1] + 1) * _STEP)
    bottom = min(image.height, int(rows[-1] + 1) * _STEP)
    return int(columns[0]) * _STEP, int(rows[0]) * _STEP, right, bottom


def faces_right(image: Image.Image) -> bool:
    """Whether the brightest green lies to the right of the middle of all the green."""
    green = np.asarray(image.getchannel("G").resize((32, 32), Image.Resampling.BOX), np.int64)
    across, light, peaks = np.arange(-31, 32, 2), green.sum(axis=0), (green**4).sum(axis=0)
    return int(peaks @ across) * int(light.sum()) > int(light @ across) * int(peaks.sum())


def field_square(image: Image.Image, size: int) -> tuple[Image.Image, Box]:
    """The whole field of view, as large as fits, in a black square; and what the square covers."""
    left, top, right, bottom = box = field_of_view(image)
    scale = size / max(right - left, bottom - top)
    width, height = (max(1, round(side * scale)) for side in (right - left, bottom - top))
    square = Image.new("RGB", (size, size))
    corner = ((size - width) // 2, (size - height) // 2)
    square.paste(image.resize((width, height), Image.Resampling.BICUBIC, box), corner)
    x, y = left - corner[0] / scale, top - corner[1] / scale
    return square, (x, y, x + size / scale, y + size / scale)
