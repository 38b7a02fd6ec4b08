"""The paper's seven metrics and the figures for each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from swinecat.evaluation.answers import Answers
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


def marks(runs: Sequence[Answers]) -> np.ndarray:
    """What each image adds to a tally: images x runs x 3 x (classes + 1).

    For each class: whether it was rightly named, present, and named. The last column holds the
    same for the answer as a whole. A tally is a sum of marks over some images.
    """

    def of(run: Answers) -> np.ndarray:
        rows = [run.present & run.called, run.present, run.called]
        whole = [run.correct, *np.ones((2, len(run.samples)), bool)]
        return np.stack([np.column_stack(pair) for pair in zip(rows, whole, strict=True)], axis=1)

    return np.stack([of(run) for run in runs], axis=1)


def tally(answers: Answers) -> np.ndarray:
    return marks([answers]).sum(axis=(0, 1))


def class_figures(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Each class's figures from a tally. Its leading axes are kept, here and in `headline`."""
    right, actual, called = np.moveaxis(counts[..., :-1], -2, 0)
    others = counts[..., 1, -1:] - actual
    return {
        "precision": ratio(right, called),
        "recall": ratio(right, actual),
        "specificity": ratio(others - (called - right), others),
        "f1": ratio(2 * right, actual + called),
    }


def headline(counts: np.ndarray) -> dict[str, np.ndarray]:
    """The seven metrics. An average is over the classes for which its figure is defined."""
    actual, figures = counts[..., 1, :-1], class_figures(counts)
    metrics = {"accuracy": ratio(counts[..., 0, -1], counts[..., 1, -1])}
    for name in ("precision", "recall", "f1"):
        defined = ~np.isnan(figures[name])
        for average, weights in (("macro", defined), ("weighted", defined * actual)):
            total = (np.nan_to_num(figures[name]) * weights).sum(axis=-1)
            metrics[f"{average}_{name}"] = ratio(total, weights.sum(axis=-1))
    return {name: metrics[name] for name in HEADLINE}


def confusion_matrix(answers: Answers) -> np.ndarray:
    """The images that have each class (rows) and were called each class (columns)."""
    return answers.present.T.astype(int) @ answers.called


def _why_undefined(present: np.ndarray, called: np.ndarray) -> str | None:
    causes = {
        "no image is of this class": not present.any(),
        "every image is of this class": present.all(),
        "it was never predicted": not called.any(),
    }
    return ", and ".join(cause for cause, holds in causes.items() if holds) or None


def score(answers: Answers) -> dict[str, Any]:
    """All the scores for some answers, ready for JSON."""
    counts = tally(answers)
    figures = class_figures(counts)
    per_class = {}
    for index, name in enumerate(answers.classes):
        present = answers.present[:, index]
        per_class[name] = {
            "images": int(present.sum()),
            **{figure: plain(values[index]) for figure, values in figures.items()},
            "auroc": plain(auroc(present, answers.probabilities[:, index])),
            "undefined": _why_undefined(present, answers.called[:, index]),
        }
    return {
        "images": len(answers.samples),
        **{name: plain(value) for name, value in headline(counts).items()},
        "classes": list(answers.classes),
        "multi_label": answers.multi_label,
        "per_class": per_class,
        "confusion": confusion_matrix(answers).tolist(),
    }
