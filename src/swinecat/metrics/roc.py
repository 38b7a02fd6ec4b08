"""ROC curves and their area, for one class against the rest."""

import numpy as np

from swinecat.metrics.arithmetic import ratio


def score_cells(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, int]:
    """Each image's cell, and the number of cells: negatives by falling score, then positives."""
    # Negatives between two positives share a cell, which keeps a rare class's bootstrap small.
    levels = np.unique(-scores[positive == 1])
    ranks = np.searchsorted(levels, -scores, "left") + np.searchsorted(levels, -scores, "right")
    size = 2 * len(levels) + 1
    return positive * size + ranks, 2 * size


def auroc_of_counts(counts: np.ndarray) -> np.ndarray:
    """The area, from the images in each cell (the first axis). A tie counts half."""
    negatives, positives = np.split(counts.astype(float), 2)
    wins = (negatives * (positives.cumsum(axis=0) - positives / 2)).sum(axis=0)
    return ratio(wins, negatives.sum(axis=0) * positives.sum(axis=0))


def auroc(positive: np.ndarray, scores: np.ndarray) -> float:
    """NaN unless there are both positives and negatives."""
    cells, size = score_cells(positive, scores)
    return float(auroc_of_counts(np.bincount(cells, minlength=size)))


def roc_curve(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false and the true positive rate at each threshold."""
    cells, size = score_cells(positive, scores)
    passed = np.pad(
        np.bincount(cells, minlength=size).reshape(2, -1).cumsum(axis=1), [(0, 0), (1, 0)]
    )
    false, true = ratio(passed, passed[:, -1:])
    return false, true
