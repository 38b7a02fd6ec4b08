"""Laying one map over another, to see whether they are of one eye."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from swinecat.repeats.vessel_maps import MIRRORED, SHRINK, SIZE, VesselMap

_LEAST_LIKENESS = 0.15
_TILE = 24
_LEAST_INLIERS = 6
_LEAST_TILES = 16


@dataclass(frozen=True)
class Match:
    """The evidence that two maps are of one eye.

    Attributes:
        inliers: The keypoints that agree on one transform.
        likeness: Under that transform, the correlation of detail in the median tile.
        shading: The correlation of light and shade, which only a copy keeps.
        travel: How far the keypoints moved in the frame, in pixels of a map.
        mirrored: Whether one is the other's mirror image.
    """

    inliers: int = 0
    likeness: float = 0.0
    shading: float = 0.0
    travel: float = 0.0
    mirrored: bool = False

    @property
    def is_copy(self) -> bool:
        return self.shading >= 0.97


class Fit(NamedTuple):
    """The affine transform from one map to another, and the keypoints that agree on it."""

    transform: np.ndarray
    inliers: int
    travel: float


def transform_between(first: VesselMap, second: VesselMap, mirrored: bool) -> Fit | None:
    if min(len(first.points), len(second.points)) < _LEAST_INLIERS:
        return None
    descriptors = first.descriptors.take(MIRRORED, axis=1) if mirrored else first.descriptors
    similarity = descriptors.astype(np.float32) @ second.descriptors.astype(np.float32).T
    nearest = similarity.argmax(axis=1)
    best = similarity[np.arange(len(nearest)), nearest]
    mutual = np.flatnonzero(similarity.max(axis=0)[nearest] == best)
    source, target = first.points[mutual], second.points[nearest[mutual]]
    if len(mutual) < _LEAST_INLIERS:
        return None
    flip = np.array([-1 if mirrored else 1, 1], np.float32)
    rough, _ = cv2.estimateAffinePartial2D(
        source * flip, target, None, cv2.RANSAC, 8, 400, refineIters=0
    )
    if rough is None:
        return None
    transform = rough * [*flip, 1]
    # A camera's optics, and resizing to a square, stretch one axis more than the other.
    points = np.column_stack([source, np.ones(len(source))])
    for tolerance in (8, 6, 4, 3):
        agree = np.linalg.norm(points @ transform.T - target, axis=1) < tolerance
        inliers = len(np.unique(target[agree].round() @ [1, SIZE]))
        if inliers < _LEAST_INLIERS:
            return None
        transform = np.linalg.lstsq(points[agree], target[agree])[0].T
    longest, shortest = np.linalg.svd(transform[:, :2], compute_uv=False)
    if not (0.4 < shortest <= longest < 2.5 and longest < 1.6 * shortest):
        return None
    travel = np.median(np.linalg.norm(source[agree] - target[agree], axis=1))
    return Fit(transform, inliers, float(travel))


def align(first: VesselMap, second: VesselMap, mirrored: bool) -> Match:
    if not (fit := transform_between(first, second, mirrored)):
        return Match()
    transform, inliers, travel = fit
    moved = cv2.warpAffine(first.detail, transform, (SIZE, SIZE))
    overlap = cv2.erode(((moved > 0) & (second.detail > 0)).astype(np.uint8), np.ones((5, 5)))
    if (likeness := _likeness(moved, second.detail, overlap)) < _LEAST_LIKENESS:
        return Match()
    shading = _shading(first, second, transform, overlap)
    return Match(inliers, likeness, shading, travel, mirrored)


def _likeness(first: np.ndarray, second: np.ndarray, overlap: np.ndarray) -> float:
    """The median counts the whole overlap: a caption or a like optic disc fills few tiles."""
    a, b = ((detail.astype(np.float32) - 128) * overlap for detail in (first, second))
    covered = _shrink(overlap, _TILE) > 0.6
    if covered.sum() < _LEAST_TILES:
        return 0.0
    shared, own_a, own_b = (_shrink(product, _TILE) for product in (a * b, a * a, b * b))
    return float(np.median((shared / np.sqrt(own_a * own_b + 1))[covered]))


def _shading(
    first: VesselMap, second: VesselMap, transform: np.ndarray, overlap: np.ndarray
) -> float:
    centre = np.full(2, (SHRINK - 1) / 2)  # of a small pixel, in the large ones that it covers
    shift = (transform @ [*centre, 1] - centre) / SHRINK
    moved = cv2.warpAffine(
        first.shading, np.column_stack([transform[:, :2], shift]), second.shading.shape
    )
    inside = (_shrink(overlap, SHRINK) > 0.99).astype(np.float32)

    def blotches(picture: np.ndarray) -> np.ndarray:
        """Light and shade, without the fall towards the rim that every photograph has."""
        grey = picture * inside
        fine, wide = (
            cv2.GaussianBlur(grey, (0, 0), s) / (cv2.GaussianBlur(inside, (0, 0), s) + 1e-6)
            for s in (1, 4)
        )
        return (fine - wide)[inside > 0]

    a, b = blotches(moved), blotches(second.shading)
    return float(a @ b / np.sqrt((a @ a) * (b @ b) + 1e-9))


def _shrink(values: np.ndarray, factor: int) -> np.ndarray:
    size = (SIZE // factor, SIZE // factor)
    return cv2.resize(values.astype(np.float32), size, interpolation=cv2.INTER_AREA)
