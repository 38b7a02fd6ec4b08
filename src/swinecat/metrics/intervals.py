"""95% intervals from a bootstrap that resamples whole patients."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from swinecat.metrics.arithmetic import plain, ratio
from swinecat.metrics.ordinal import quadratic_kappa
from swinecat.metrics.roc import auroc_of_counts, score_cells

RESAMPLES = 2000
Z = float(special.ndtri(0.975))

_AT_ONCE = 100  # resamples in memory
_MOST_KEPT = 10_000  # groups, up to which the draws are kept and not made again

Interval = tuple[float, float]


class Figure(NamedTuple):
    """A figure, its interval, and its value in each resample. None is undefined."""

    value: float | None
    interval: Interval | None
    resampled: np.ndarray


class Bootstrap:
    """Resamples groups of images with replacement. Every use draws the same resamples.

    Where an argument may hold NaN, that image counts for nothing.
    """

    def __init__(
        self, groups: np.ndarray, resamples: int = RESAMPLES, weights: np.ndarray | None = None
    ) -> None:
        distinct, self._groups = np.unique(groups, return_inverse=True)
        self.size, self._resamples = len(distinct), resamples
        self._weights = np.ones(len(groups)) if weights is None else weights
        self._kept = list(self._draw()) if self.size <= _MOST_KEPT else None

    def total(self, values: np.ndarray) -> np.ndarray:
        """The weighted sum of `values` over its first axis, the images."""
        return np.tensordot(self._weights, values, 1)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The same in each resample."""
        flat = values.reshape(len(values), np.prod(values.shape[1:], dtype=int)).astype(np.float32)
        by_group = self._table(np.arange(len(values)), len(values)).T @ flat
        sums = np.concatenate([times.T @ by_group for times in self._kept or self._draw()])
        return sums.reshape(-1, *values.shape[1:]).astype(float)

    def share(self, hits: np.ndarray, among: np.ndarray) -> Figure:
        flags = np.column_stack([hits & among, among])
        share, resampled = ratio(*self.total(flags)), ratio(*self.sums(flags).T)
        return Figure(
            plain(share), share_interval(float(share), self.size_of(among), resampled), resampled
        )

    def size_of(self, among: np.ndarray) -> float:
        """How many equally weighted images would tell as much as these."""
        own = self._weights[among]
        return float(own.sum() ** 2 / (own @ own)) if own.size else 0

    def auroc(self, positive: np.ndarray, scores: np.ndarray, fewest: int = 0) -> Figure:
        """With under `fewest` on either side there is no interval: a handful shows no spread."""
        known = ~np.isnan(positive.astype(float))
        cells, size = score_cells(positive[known] == 1, scores[known])
        area = plain(auroc_of_counts(np.bincount(cells, self._weights[known], size)))
        if area is None:
            return Figure(None, None, np.full(self._resamples, np.nan))
        resampled = np.concatenate([*map(auroc_of_counts, self._counts(cells, size, known))])
        enough = min((positive == 1).sum(), (positive == 0).sum()) >= fewest
        return Figure(area, percentile_interval(resampled) if enough else None, resampled)

    def kappa(self, truth: np.ndarray, said: np.ndarray, levels: int) -> tuple[Figure, np.ndarray]:
        """For levels counted from 0: the quadratic kappa, and the confusion matrix."""
        known = ~np.isnan(truth)
        cells = truth[known].astype(int) * levels + said[known]
        confusion = np.bincount(cells, minlength=levels**2).reshape(levels, levels)
        counts = (c.reshape(levels, levels, -1) for c in self._counts(cells, levels**2, known))
        resampled = np.concatenate([quadratic_kappa(c.astype(float)) for c in counts])
        weighted = np.bincount(cells, self._weights[known], levels**2).reshape(levels, levels)
        kappa = plain(quadratic_kappa(weighted))
        return Figure(kappa, percentile_interval(resampled), resampled), confusion

    def _counts(self, cells: np.ndarray, size: int, known: np.ndarray) -> Iterator[np.ndarray]:
        """For some resamples at a time, the images in each of `size` cells: size x resamples."""
        table = self._table(cells, size, known)
        return (table @ times for times in self._kept or self._draw())

    def _table(
        self, cells: np.ndarray, size: int, known: np.ndarray | None = None
    ) -> sparse.csr_array:
        rows = slice(None) if known is None else known
        entries = self._weights[rows].astype(np.float32), (cells, self._groups[rows])
        return sparse.csr_array(entries, (size, self.size))

    def _draw(self) -> Iterator[np.ndarray]:
        """How often each group is drawn: groups x some resamples."""
        random = np.random.default_rng(0)
        for _ in range(0, self._resamples, _AT_ONCE):
            drawn = random.integers(max(1, self.size), size=(self.size, _AT_ONCE))
            times = np.bincount((drawn * _AT_ONCE + np.arange(_AT_ONCE)).ravel(), None, drawn.size)
            yield times.reshape(drawn.shape).astype(np.float32)


def percentile_interval(resampled: np.ndarray) -> Interval | None:
    """None where the resamples don't vary: that shows too little data, not certainty."""
    defined = resampled[~np.isnan(resampled)]
    if not defined.size:
        return None
    low, high = np.percentile(defined, [2.5, 97.5])
    return (float(low), float(high)) if high - low > 1e-6 else None


def wilson_interval(share: float, total: float) -> Interval:
    centre = share + Z**2 / (2 * total)
    reach = Z * np.sqrt(share * (1 - share) / total + (Z / (2 * total)) ** 2)
    low, high = np.clip(np.array([centre - reach, centre + reach]) / (1 + Z**2 / total), 0, 1)
    return float(low), float(high)


def share_interval(share: float | None, total: float, resampled: np.ndarray) -> Interval | None:
    """For a proportion: the bootstrap's interval, widened to Wilson's where that is wider.

    The bootstrap knows about patients, but it takes 3 right of 3 for certainty.
    """
    if not total or share is None:
        return None
    ends = wilson_interval(share, total) + (percentile_interval(resampled) or ())
    return min(ends), max(ends)
