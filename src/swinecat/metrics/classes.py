"""The paper's seven metrics, and the figures for each class."""

import numpy as np

from swinecat.metrics.arithmetic import ratio

FEW = 10  # images of a class, below which its scores say little

# Table 3's columns, in its order.
HEADLINE = {
    "accuracy": "Accuracy",
    "macro_precision": "Macro precision",
    "weighted_precision": "Weighted precision",
    "macro_recall": "Macro recall",
    "weighted_recall": "Weighted recall",
    "macro_f1": "Macro F1",
    "weighted_f1": "Weighted F1",
}


def marks(present: np.ndarray, named: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """What each image adds to a tally: images x 4 x (classes + 1).

    For each class: whether it was rightly named, present, named and assessed. The last column holds
    the same for the answer as a whole. A tally is a sum of marks over some images.

    Args:
        present: 1, 0, or NaN where the class was not assessed, and so counts for nothing.
    """
    assessed = ~np.isnan(present)
    rows = [(present == 1) & named, present == 1, named & assessed, assessed]
    whole = [correct, *np.ones((3, len(present)), bool)]
    return np.stack([np.column_stack(pair) for pair in zip(rows, whole, strict=True)], axis=1)


def class_figures(tally: np.ndarray) -> dict[str, np.ndarray]:
    """Each class's figures. A tally's leading axes are kept, here and in `headline`."""
    right, actual, named, assessed = np.moveaxis(tally[..., :-1], -2, 0)
    others = assessed - actual
    return {
        "precision": ratio(right, named),
        "recall": ratio(right, actual),
        "specificity": ratio(others - (named - right), others),
        "f1": ratio(2 * right, actual + named),
    }


def headline(tally: np.ndarray) -> dict[str, np.ndarray]:
    """The seven metrics. A mean is over the classes present whose figure is defined."""
    actual, figures = tally[..., 1, :-1], class_figures(tally)
    metrics = {"accuracy": ratio(tally[..., 0, -1], tally[..., 1, -1])}
    for name in ("precision", "recall", "f1"):
        counted = ~np.isnan(figures[name]) & (actual > 0)
        for average, weights in (("macro", counted), ("weighted", counted * actual)):
            total = (np.nan_to_num(figures[name]) * weights).sum(axis=-1)
            metrics[f"{average}_{name}"] = ratio(total, weights.sum(axis=-1))
    return {name: metrics[name] for name in HEADLINE}


def confusion_matrix(present: np.ndarray, named: np.ndarray) -> np.ndarray:
    """The images that have each class (rows) and were called each class (columns)."""
    return (present == 1).T.astype(int) @ named
