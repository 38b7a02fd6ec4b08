"""Classes that a model could tell by the camera, without looking at the eye."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from swinecat.data.samples import Sample
from swinecat.metrics.roc import auroc

_FOLDS = 5
_LEAST_AUROC = 0.8
_LEAST_Z = 3  # standard errors above chance, since many classes and traits are tried

Shortcut = TypedDict("Shortcut", {"class": str, "trait": str, "auroc": float, "usual": str})


def find_shortcuts(
    samples: Sequence[Sample],
    findings: Sequence[str],
    traits: Sequence[dict[str, str]],
    groups: Sequence[int],
) -> list[Shortcut]:
    """For each class that a trait gives away, the best such trait and its cross-validated AUROC."""
    if not samples:
        return []
    folds = (
        np.random.default_rng(0).permutation(len(groups))[np.unique(groups, return_inverse=True)[1]]
        % _FOLDS
    )
    values = {
        name: np.unique([t[name] for t in traits], return_inverse=True)[1] for name in traits[0]
    }
    found: list[Shortcut] = []
    labels = [sample.summary for sample in samples]
    for label in sorted({label for own in labels for label in own}):
        positive = np.array([label in own for own in labels])
        assessed = (
            np.array([label not in findings or label in s.absent for s in samples]) | positive
        )
        areas = {
            name: _held_out_auroc(positive[assessed], codes[assessed], folds[assessed])
            for name, codes in values.items()
        }
        trait = max(areas, key=areas.__getitem__)
        sides = (positive, assessed & ~positive)
        inside, outside = (len(set(np.compress(side, groups))) for side in sides)
        chance_error = ((inside + outside + 1) / (12 * inside * max(outside, 1))) ** 0.5
        if areas[trait] >= max(_LEAST_AUROC, 0.5 + _LEAST_Z * chance_error):
            own = Counter(t[trait] for t, chosen in zip(traits, positive, strict=True) if chosen)
            usual = own.most_common(1)[0][0]
            found.append({"class": label, "trait": trait, "auroc": areas[trait], "usual": usual})
    return found


def _held_out_auroc(positive: np.ndarray, codes: np.ndarray, folds: np.ndarray) -> float:
    """How well the class's rate for each value, learned from the other folds, finds the class."""
    area, weight = 0.0, 0
    for held in (folds == fold for fold in range(_FOLDS)):
        if not 0 < positive[held].sum() < held.sum() < len(held):
            continue
        hits, images = (np.bincount(codes, w, codes.max() + 1) for w in (positive & ~held, ~held))
        rates = (hits + positive[~held].mean()) / (images + 1)
        area += auroc(positive[held], rates[codes[held]]) * positive[held].sum()
        weight += positive[held].sum()
    return float(area / weight) if weight else 0.5
