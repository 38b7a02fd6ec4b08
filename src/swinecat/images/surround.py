"""Making all that is not the photograph black: a white or grey surround, a frame, a caption."""

import numpy as np
from PIL import Image

from swinecat.images.field import brightest, lit_pixels

_LAYERS = 3  # such as a page's margin, a frame, and the surround inside it
_TOLERANCE = 14


def on_black(image: Image.Image) -> Image.Image:
    """The picture with only its field of view lit. A clean one comes back as it is."""
    step = max(1, min(image.size) // 100)
    glimpse = image.resize((image.width // step, image.height // step), Image.Resampling.NEAREST)
    if min(image.size) < 32 or not _lit_outside_the_field(np.asarray(glimpse)):
        return image
    pixels = np.array(image)
    filled = _clear_plain_borders(pixels)
    if not (_clear_islands(pixels) or filled) or lit_pixels(pixels).mean() < 0.1:
        return image
    return Image.fromarray(pixels)


def _lit_outside_the_field(rgb: np.ndarray) -> bool:
    lit = lit_pixels(rgb) & (brightest(rgb) > 20)
    rows, columns = (np.flatnonzero(lit.mean(axis=axis) > 0.2) for axis in (1, 0))
    if not (rows.size and columns.size):
        return False
    down = np.arange(lit.shape[0])[:, None] - (rows[0] + rows[-1]) / 2
    across = np.arange(lit.shape[1]) - (columns[0] + columns[-1]) / 2
    reach = 0.56 * max(np.ptp(rows), np.ptp(columns))  # past the notch that many cameras have
    return bool((lit & (down**2 + across**2 > reach**2)).any())


def _clear_plain_borders(pixels: np.ndarray) -> bool:
    """Blacken what is of one flat colour and reaches the edge, layer by layer."""
    import cv2

    cleared = np.zeros(pixels.shape[:2], np.uint8)
    for _ in range(_LAYERS):
        left, top, width, height = cv2.boundingRect((brightest(pixels) > 20).astype(np.uint8))
        inner = pixels[top : top + height, left : left + width]
        if min(width, height) < 32 or (colour := _border_colour(inner)) is None:
            break
        tolerance = min(_TOLERANCE, colour.max() / 4)
        alike = cv2.inRange(inner, colour - tolerance, colour + tolerance)
        _, pieces = cv2.connectedComponents(alike, connectivity=8)
        border = np.isin(pieces, np.unique(_edge(pieces))) & (alike > 0)
        inner[border] = 0
        cleared[top : top + height, left : left + width] |= border
    if cleared.any():  # resizing and JPEG blend a light surround into the field's rim
        paleness = ~brightest(~pixels)
        rim = cv2.dilate(cleared, np.ones((5, 5), np.uint8)) > 0
        usual = cv2.dilate(np.where(rim, 0, paleness), np.ones((9, 9), np.uint8))
        pixels[rim & (paleness > usual.astype(int) + 40)] = 0
    return bool(cleared.any())


def _edge(plane: np.ndarray) -> np.ndarray:
    return np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]])


def _border_colour(pixels: np.ndarray) -> np.ndarray | None:
    """The colour of a grey surround or strip, or of a frame of any colour, if there is one."""
    edge = _edge(pixels).astype(float)
    for colour in pixels[[0, 0, -1, -1], [0, -1, 0, -1]].astype(float):
        alike = (np.abs(edge - colour).max(axis=1) <= 4).mean()
        if colour.max() > 20 and alike > (0.2 if np.ptp(colour) <= 8 else 0.9):
            return colour
    return None


def _clear_islands(pixels: np.ndarray) -> bool:
    """Blacken lit marks that stand apart from a whole field of view."""
    import cv2

    lit = lit_pixels(pixels)
    count, pieces = cv2.connectedComponents(lit.view(np.uint8))
    if count < 3:
        return False
    areas = np.bincount(pieces[lit])
    own, area = (pieces == areas.argmax()).view(np.uint8), areas.max()
    width, height = cv2.boundingRect(own)[2:]
    # A dark retina falls into pieces of its own, and none of them is round and whole.
    if (
        area < 0.7 * width * height
        or area < 0.7 * lit.sum()
        or min(width, height) < 0.3 * min(lit.shape)
    ):
        return False
    hull = np.zeros(lit.shape, np.uint8)
    outline = cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
    cv2.fillConvexPoly(hull, cv2.convexHull(outline), 1)
    outside = cv2.dilate(hull, np.ones((5, 5), np.uint8)) == 0
    if not (outside & (brightest(pixels) > 60)).any():
        return False
    pixels[outside] = 0
    return True
