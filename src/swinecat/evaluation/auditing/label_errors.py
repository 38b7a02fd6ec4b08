"""The images whose label is most likely wrong."""

from typing import TypedDict

import numpy as np

from swinecat.data.samples import Sample
from swinecat.evaluation.fitting.linear import fit_linear
from swinecat.labels.records import Labels
from swinecat.labels.task import Task

_FOLDS = 5
_PENALTIES = (1000.0, 300.0, 100.0, 30.0, 10.0)
_DOUBTFUL = 0.25  # the probability of a label, under which it is listed


class Suspect(TypedDict):
    """`probability` is that of the image's own labels, by a probe that never saw its patient."""

    image: str
    labels: list[str]
    suggested: list[str]
    probability: float


def crossed_logits(
    task: Task, features: np.ndarray, labels: Labels, groups: np.ndarray
) -> np.ndarray:
    """Each image's logits from a linear probe that was fitted on the other folds."""
    inputs = (features - features.mean(axis=0)) / (features.std(axis=0).mean() + 1e-6)
    distinct, index = np.unique(groups, return_inverse=True)
    folds = np.random.default_rng(0).permutation(len(distinct))[index] % _FOLDS
    targets, layers = task.targets(labels), dict[int, np.ndarray]()
    best: tuple[float, np.ndarray] = np.inf, np.zeros(0)
    for penalty in _PENALTIES:
        logits = np.zeros(targets.shape)
        for fold in np.unique(folds):
            rest = folds != fold
            layers[fold] = layer = fit_linear(
                task, inputs[rest], targets[rest], penalty, start=layers.get(fold)
            )
            logits[~rest] = inputs[~rest] @ layer[:-1] + layer[-1]
        if (loss := task.losses(logits, targets).sum()) >= best[0]:
            break
        best = loss, logits
    return best[1]


def label_chances(task: Task, logits: np.ndarray, labels: Labels) -> np.ndarray:
    """For each image, the probability of its least likely label."""
    targets, yes = task.targets(labels), np.exp(task.log_chances(logits))
    chances = np.where(targets == 1, yes, 1 - yes)
    return np.where(np.isnan(targets), 1, chances).min(axis=1)


def suspects(
    task: Task, logits: np.ndarray, labels: Labels, samples: list[Sample]
) -> list[Suspect]:
    """The likeliest to be wrong first."""
    chances, calls = (
        label_chances(task, logits, labels),
        task.calls(task.probabilities(logits), None),
    )

    def suggested(row: int) -> list[str]:
        names = [name for name, on in zip(task.classes, calls.named[row], strict=True) if on]
        levels = zip(task.grades, calls.grades[row], strict=True)
        return names[: task.class_outputs] + [f"{grade.name} {level}" for grade, level in levels]

    return [
        Suspect(
            image=samples[row].path,
            labels=list(samples[row].summary),
            suggested=suggested(row),
            probability=float(chances[row]),
        )
        for row in chances.argsort(kind="stable")
        if chances[row] < _DOUBTFUL
    ]
