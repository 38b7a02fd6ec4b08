"""The paper's seven metrics and the figures for each class, from a confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from swinecat.evaluation.arithmetic import plain, ratio
from swinecat.evaluation.roc import auroc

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


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts, with a row for each true class and a column for each predicted one."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_figures(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """Each class's figures. Leading axes of `confusion` are kept, here and in `headline`."""
    right = confusion.diagonal(axis1=-2, axis2=-1)
    actual, called = confusion.sum(axis=-1), confusion.sum(axis=-2)
    others = actual.sum(axis=-1, keepdims=True) - actual
    return {
        "precision": ratio(right, called),
        "recall": ratio(right, actual),
        "specificity": ratio(others - (called - right), others),
        "f1": ratio(2 * right, actual + called),
    }


def headline(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """The seven metrics. An average is over the classes for which its figure is defined."""
    actual = confusion.sum(axis=-1)
    figures = class_figures(confusion)
    metrics = {"accuracy": ratio(confusion.trace(axis1=-2, axis2=-1), actual.sum(axis=-1))}
    for name in ("precision", "recall", "f1"):
        defined = ~np.isnan(figures[name])
        for average, weights in (("macro", defined), ("weighted", defined * actual)):
            total = (np.nan_to_num(figures[name]) * weights).sum(axis=-1)
            metrics[f"{average}_{name}"] = ratio(total, weights.sum(axis=-1))
    return {name: metrics[name] for name in HEADLINE}


def _why_undefined(confusion: np.ndarray, index: int) -> str | None:
    causes = {
        "no image is of this class": not confusion[index].any(),
        "every image is of this class": confusion[index].sum() == confusion.sum(),
        "it was never predicted": not confusion[:, index].any(),
    }
    return ", and ".join(cause for cause, holds in causes.items() if holds) or None


def score(truth: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]) -> dict[str, Any]:
    """All the scores for some answers, ready for JSON."""
    confusion = confusion_matrix(truth, probabilities.argmax(axis=1), len(classes))
    figures = class_figures(confusion)
    per_class = {}
    for index, name in enumerate(classes):
        per_class[name] = {
            "images": int(confusion[index].sum()),
            **{figure: plain(values[index]) for figure, values in figures.items()},
            "auroc": plain(auroc(truth == index, probabilities[:, index])),
            "undefined": _why_undefined(confusion, index),
        }
    return {
        "images": len(truth),
        **{name: plain(value) for name, value in headline(confusion).items()},
        "classes": list(classes),
        "per_class": per_class,
        "confusion": confusion.tolist(),
    }
