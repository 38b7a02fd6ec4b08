"""Whether probabilities mean what they say, and what acting on them is worth."""

import numpy as np

from swinecat.metrics.arithmetic import ratio

_BINS = 8


def calibration_bins(confidence: np.ndarray, hit: np.ndarray) -> np.ndarray:
    """images x 3 x bins of equal count: in an image's bin, 1, its confidence, and its hit.

    An image whose hit is NaN is in no bin.
    """
    bins, known = np.zeros((len(hit), 3, _BINS)), np.flatnonzero(~np.isnan(hit))
    ranked = known[confidence[known].argsort(kind="stable")]
    for number, inside in enumerate(np.array_split(ranked, _BINS)):
        bins[inside, :, number] = np.column_stack([inside >= 0, confidence[inside], hit[inside]])
    return bins


def calibration_error(sums: np.ndarray) -> np.ndarray:
    images, confidence, hits = np.moveaxis(sums, -2, 0)
    return ratio(np.abs(confidence - hits).sum(axis=-1), images.sum(axis=-1))


def predictive_values(
    prevalence: float, sensitivity: np.ndarray, specificity: np.ndarray
) -> dict[str, np.ndarray]:
    caught, cleared = sensitivity * prevalence, specificity * (1 - prevalence)
    return {
        "ppv": ratio(caught, caught + (1 - specificity) * (1 - prevalence)),
        "npv": ratio(cleared, cleared + (1 - sensitivity) * prevalence),
    }


def net_benefit(
    ill: np.ndarray, risk: np.ndarray, thresholds: np.ndarray, prevalence: float
) -> np.ndarray:
    """Of referring each eye whose risk reaches each threshold (Vickers and Elkin 2006)."""
    caught, alarms = ((risk[side][:, None] >= thresholds).mean(axis=0) for side in (ill, ~ill))
    return caught * prevalence - alarms * (1 - prevalence) * thresholds / (1 - thresholds)
