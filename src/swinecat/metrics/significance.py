"""Whether two models really differ."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from swinecat.metrics.intervals import Interval, Z

ALPHA = 0.05


@dataclass(frozen=True)
class Difference:
    """The last two fields are None where it can't be tested."""

    estimate: float
    interval: Interval | None
    p: float | None


def paired_test(first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> Difference:
    """A t test of the first model's accuracy minus the second's, on the same images.

    Luck enters twice: in which patients were tested, and in the seeds. The two variances are
    added, with Satterthwaite's degrees of freedom.

    Args:
        first: Whether each answer is right, as seeds x images.
        second: The same for the other model, with the same seeds.
        groups: Each image's patient.
    """
    gaps = first.astype(float) - second
    estimate = float(gaps.mean())
    _, patients = np.unique(groups, return_inverse=True)
    residuals = np.bincount(patients, gaps.mean(axis=0) - estimate) / gaps.shape[1]
    if len(residuals) < 2:
        return Difference(estimate, None, None)
    sources = [((residuals**2).sum() * len(residuals) / (len(residuals) - 1), len(residuals) - 1)]
    if len(gaps) > 1:
        sources.append((gaps.mean(axis=1).var(ddof=1) / len(gaps), len(gaps) - 1))
    variance = sum(part for part, _ in sources)
    if variance < 1e-20:  # every patient has the same gap, which leaves the sign test
        return Difference(estimate, None, 0.5 ** (len(residuals) - 1) if estimate else 1.0)
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in sources)
    reach = float(special.stdtrit(freedom, 0.975) * variance**0.5)
    p = float(2 * special.stdtr(freedom, -abs(estimate) / variance**0.5))
    return Difference(estimate, (max(-1, estimate - reach), min(1, estimate + reach)), p)


def resampled_test(gaps: np.ndarray, resampled: np.ndarray) -> Difference:
    """A test of any figure's paired difference, whose variance has the same two parts.

    Args:
        gaps: The difference for each seed.
        resampled: Their mean in each resample of the patients.
    """
    estimate, drawn = float(gaps.mean()), resampled[~np.isnan(resampled)]
    of_seeds = gaps.var(ddof=1) / len(gaps) if len(gaps) > 1 else 0
    variance = (drawn.var() if drawn.size else 0) + of_seeds
    if variance < 1e-12:
        return Difference(estimate, None, None if abs(estimate) > 1e-9 else 1.0)
    freedom = variance**2 / (of_seeds**2 / (len(gaps) - 1)) if of_seeds > 1e-12 else np.inf
    reach = float(special.stdtrit(min(freedom, 1e6), 0.975) * variance**0.5)
    p = float(2 * special.stdtr(min(freedom, 1e6), -abs(estimate) / variance**0.5))
    return Difference(estimate, (estimate - reach, estimate + reach), p)


def heterogeneity(intervals: np.ndarray) -> float:
    """The p of Cochran's Q, that independent shares are all one, from their 95% intervals.

    It works in log odds, where an interval near 1 is no longer lopsided.
    """
    low, high = special.logit(intervals.clip(0.002, 0.998)).T
    centres, weights = (low + high) / 2, (2 * Z / (high - low).clip(min=0.1)) ** 2
    spread = weights @ (centres - np.average(centres, weights=weights)) ** 2
    return float(special.chdtrc(len(centres) - 1, spread))


def holm(p_values: list[float]) -> list[float]:
    """p values corrected for how many there are, by Holm's method."""
    order = np.argsort(p_values).astype(int)
    stepped = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return stepped.clip(max=1)[order.argsort()].tolist()
