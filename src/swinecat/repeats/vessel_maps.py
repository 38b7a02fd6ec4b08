"""A map of an eye's vessels, and keypoints on them."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from swinecat.images.field import field_square, lit_pixels

SIZE = 288  # the field of view's longer side
SHRINK = 4
KEYPOINTS = 256
_BLUR = 1.4  # of SIFT's first scale
_RIM = 6  # pixels; the rim and its notch belong to the camera
_CONTRAST = 40  # grey levels for one standard deviation of detail
_SUPPORT = 1.6  # times SIFT's usual patch: one bend of a vessel looks like any other

# Mirroring a patch reverses the rows of its descriptor, and the direction of its gradients.
MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()


@dataclass(frozen=True)
class VesselMap:
    """What is compared between two photographs.

    Attributes:
        detail: SIZE x SIZE, uint8: fine detail around 128, and 0 outside the retina.
        shading: The picture's brightness, SHRINK times smaller.
        points: Each keypoint's x and y in `detail`, the most prominent first.
        descriptors: Each keypoint's RootSIFT descriptor, uint8, of length about 512.
    """

    detail: np.ndarray
    shading: np.ndarray
    points: np.ndarray
    descriptors: np.ndarray


def map_vessels(image: Image.Image) -> VesselMap:
    rgb = np.asarray(field_square(image, SIZE)[0])
    retina = _retina(rgb)
    # Brightness, and not the green channel: it is what JPEG keeps best.
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    detail = _detail(grey.astype(np.float32), retina)

    shading = cv2.resize(grey, (SIZE // SHRINK,) * 2, interpolation=cv2.INTER_AREA)

    return VesselMap(detail * retina, shading, *_keypoints(detail, retina))


def _keypoints(detail: np.ndarray, retina: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # SIFT doubles its input first, and the finest keypoints are mostly noise.
    half = (SIZE // 2, SIZE // 2)
    coarse = cv2.resize(detail, half, interpolation=cv2.INTER_AREA)
    finder = cv2.SIFT.create(contrastThreshold=0.02, edgeThreshold=12, sigma=_BLUR)
    found = finder.detect(coarse, cv2.resize(retina, half, interpolation=cv2.INTER_NEAREST))
    if not found:
        return np.zeros((0, 2), np.float32), np.zeros((0, 128), np.uint8)
    prominence = np.array([keypoint.response * keypoint.size**0.5 for keypoint in found])
    found = [found[index] for index in np.argsort(-prominence, kind="stable")[:KEYPOINTS]]
    # One octave up, with half the blur, a patch looks the same in a quarter of the pixels.
    for keypoint in found:
        keypoint.size *= _SUPPORT
        keypoint.octave = keypoint.octave & 0xFF00 | (keypoint.octave + 1) & 0xFF
    _, raw = cv2.SIFT.create(sigma=_BLUR / 2).compute(coarse, found)
    roots = np.sqrt(raw / np.maximum(raw.sum(axis=1, keepdims=True), 1))
    points = 2 * np.asarray(cv2.KeyPoint.convert(found))
    return points, np.clip(roots * 512, 0, 255).astype(np.uint8)


def _retina(rgb: np.ndarray) -> np.ndarray:
    """1 well inside the field of view, else 0."""
    lit = lit_pixels(rgb).astype(np.uint8)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _RIM + 1,) * 2)
    return cv2.erode(lit, disc, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))


def _detail(grey: np.ndarray, retina: np.ndarray) -> np.ndarray:
    """What is as fine as a vessel, at the same contrast wherever the lighting falls."""
    inside = retina.astype(np.float32)
    half_inside = cv2.pyrDown(inside)

    def blur(values: np.ndarray, sigma: float) -> np.ndarray:
        """Over the retina alone. Half the size is exact enough for so wide a blur."""
        total, weights = (
            cv2.GaussianBlur(half, (0, 0), sigma / 2)
            for half in (cv2.pyrDown(values * inside), half_inside)
        )
        return cv2.pyrUp(total / (weights + 1e-4))

    fine = (cv2.GaussianBlur(grey, (0, 0), 0.9) - blur(grey, 4)) * inside
    levelled = fine / (np.sqrt(blur(fine**2, 8)) + 0.5)
    return np.clip(128 + _CONTRAST * levelled, 1, 255).astype(np.uint8)
