"""95% intervals from a bootstrap that resamples whole patients."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse, special

from swinecat.evaluation.roc import auroc_of_counts, score_cells

RESAMPLES = 2000
_AT_ONCE = 100  # resamples in memory
_Z = special.ndtri(0.975)

Interval = tuple[float, float]


class Bootstrap:
    """Resamples groups of images with replacement. Every use draws the same resamples."""

    def __init__(self, groups: np.ndarray, resamples: int = RESAMPLES) -> None:
        distinct, self._groups = np.unique(groups, return_inverse=True)
        self.size, self._resamples = len(distinct), resamples

    def counts(self, cells: np.ndarray, size: int) -> Iterator[np.ndarray]:
        """For some resamples at a time, the images in each of `size` cells: size x resamples."""
        table = self._table(cells, size)
        return (table @ times for times in self._draws())

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The sum of `values` over its first axis, the images, in each resample."""
        flat = values.reshape(len(values), -1).astype(np.float32)
        by_group = self._table(np.arange(len(values)), len(values)).T @ flat
        sums = np.concatenate([times.T @ by_group for times in self._draws()])
        return sums.reshape(-1, *values.shape[1:]).astype(float)

    def _table(self, cells: np.ndarray, size: int) -> sparse.csr_array:
        ones = np.ones(len(cells), np.float32)
        return sparse.csr_array((ones, (cells, self._groups)), (size, self.size))

    def _draws(self) -> Iterator[np.ndarray]:
        """How often each group is drawn: groups x some resamples."""
        random = np.random.default_rng(0)
        for _ in range(0, self._resamples, _AT_ONCE):
            drawn = random.integers(self.size, size=(self.size, _AT_ONCE))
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
    centre = share + _Z**2 / (2 * total)
    reach = _Z * np.sqrt(share * (1 - share) / total + (_Z / (2 * total)) ** 2)
    low, high = np.clip(np.array([centre - reach, centre + reach]) / (1 + _Z**2 / total), 0, 1)
    return float(low), float(high)


def share_interval(share: float, total: float, resampled: np.ndarray) -> Interval | None:
    """For a proportion: the bootstrap's interval, widened to Wilson's where that is wider.

    The bootstrap knows about patients, but it takes 3 right of 3 for certainty.
    """
    if not total:
        return None
    ends = wilson_interval(share, total) + (percentile_interval(resampled) or ())
    return min(ends), max(ends)


def resampled_auroc(bootstrap: Bootstrap, positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    cells, size = score_cells(positive, scores)
    return np.concatenate([auroc_of_counts(counts) for counts in bootstrap.counts(cells, size)])
