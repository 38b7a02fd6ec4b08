"""Fitting a model's calibration and thresholds to labelled images that it was not trained on."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from swinecat.data.classes import is_healthy, match
from swinecat.errors import SwinecatError
from swinecat.images.quality import CHECKS
from swinecat.inference.trust import ERROR_RATE, Trust, logits
from swinecat.progress import log
from swinecat.text import count, some

_MOST_ROWS = 5000  # of validation answers in a model folder
_MOST_REJECTED = 0.01  # of the labelled photographs, by any one check


def healthy_classes(classes: list[str], named: Sequence[str] | None) -> list[int]:
    """The classes that need no referral: those that the user names, else the obvious ones."""
    if named:
        found = match(named, classes)
        if unknown := [name for name in named if name not in found]:
            raise SwinecatError(f"--healthy {unknown[0]!r} is none of {some(classes, 20)}.")
        healthy = sorted(set(found.values()))
    else:
        healthy = [i for i, name in enumerate(classes) if is_healthy(name)]
    if len(healthy) == len(classes):
        raise SwinecatError("Every class counts as healthy. Name fewer with --healthy.")
    return healthy


def fit_trust(
    raw: np.ndarray,
    present: np.ndarray,
    strains: np.ndarray,
    healthy: list[int],
    multi_label: bool,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    *,
    elsewhere: bool = False,
) -> Trust:
    """Fit to a graph's outputs and the labels, both images x classes.

    Args:
        strains: Those of any photographs that the user takes to be gradable.
        elsewhere: The images are from another clinic, which moves the odds of health as well.
    """
    moved = healthy if elsewhere else []
    trust = _fit_each_class(raw, present) if multi_label else _fit_softmax(raw, present, moved)
    trust = replace(trust, healthy=healthy, limits=_limits(strains))
    probabilities = trust.calibrated(raw)
    wrong = (trust.called(probabilities) != present).any(axis=1)
    diseased = trust.diseases(present).any(axis=1)
    rows = np.column_stack([*trust.risks(probabilities), wrong, diseased]).round(6)
    # Sorted, so that no row can be tied to an image's checksum.
    kept = sorted(np.random.default_rng(0).permutation(rows)[:_MOST_ROWS].tolist())
    trust = replace(trust, validation=kept).at(error_rate or ERROR_RATE, sensitivity)
    _review(trust, int(diseased.sum()))
    return trust


def _fit_softmax(raw: np.ndarray, present: np.ndarray, moved: list[int]) -> Trust:
    """A temperature, and one offset that the classes in `moved` share."""
    shifted = np.isin(np.arange(raw.shape[1]), moved)
    scores = logits(raw, multi_label=False)
    # As if one more image had been wrong, so that a faultless handful does not give certainty.
    targets = (present * len(raw) + ~present / (raw.shape[1] - 1)) / (len(raw) + 1)

    def loss(weights: np.ndarray) -> float:
        scaled = scores / math.exp(weights[0]) + weights[1] * shifted
        return -(targets * special.log_softmax(scaled, axis=1)).sum() + weights[1] ** 2 / 4

    weights = optimize.minimize(loss, np.zeros(2), bounds=[(-3, 3), (-6, 6)]).x
    return Trust(math.exp(weights[0]), (weights[1] * shifted).tolist() if moved else None)


def _fit_each_class(raw: np.ndarray, present: np.ndarray) -> Trust:
    """Platt's scaling, with one slope for all the classes; then each one's threshold."""
    scores = logits(raw, multi_label=True)
    targets = (present * len(raw) + 0.5) / (len(raw) + 1)

    def loss(weights: np.ndarray) -> float:
        scaled = scores / math.exp(weights[0]) + weights[1:]
        # The prior holds a class with few images to what the network says.
        return (np.logaddexp(0, scaled) - targets * scaled).sum() + (weights[1:] ** 2).sum()

    start = np.zeros(1 + raw.shape[1])
    weights = optimize.minimize(loss, start, bounds=[(-3, 3)] * len(start)).x
    trust = Trust(math.exp(weights[0]), weights[1:].tolist(), [0.5] * raw.shape[1])
    columns = zip(trust.calibrated(raw).T, present.T, strict=True)
    return replace(trust, thresholds=[_threshold(*column) for column in columns])


def _threshold(probabilities: np.ndarray, present: np.ndarray) -> float:
    """Half the best F1, which is where calibrated probabilities reach it (Lipton et al. 2014).

    That is far steadier on a few images than the cut that happened to score best.
    """
    if not present.any():
        return 0.5
    hits = present[np.argsort(-probabilities)].cumsum()
    best = (2 * hits / (np.arange(1, len(hits) + 1) + present.sum())).max()
    return float(max(best / 2, 0.1))


def _limits(strains: np.ndarray) -> dict[str, float]:
    """The usual limits, eased where they would turn away the user's own kind of photograph."""
    # The worst one is passed over: even a small set can hold a stray picture.
    spared = min(max(1, int(_MOST_REJECTED * len(strains))), len(strains) - 1)
    usual = np.sort(strains, axis=0)[-1 - spared]
    limits = np.where(usual > 1, usual * 1.1, 1).astype(float).round(3).tolist()
    return dict(zip(CHECKS, limits, strict=True))


def _review(trust: Trust, diseased: int) -> None:
    if eased := [name for name, limit in trust.limits.items() if limit > 1]:
        log.info("Eased these checks of quality to suit your photographs: %s", ", ".join(eased))
    if trust.most_doubt is not None and trust.most_doubt < 0:
        log.warning(
            "%s can't show an error rate of %g, so every answer will be uncertain. "
            "Label more, or raise --error-rate.",
            count(len(trust.validation), "validation image"),
            trust.error_rate,
        )
    if trust.sensitivity is None:
        log.info("No class is called Healthy, so there is no refer decision. See --healthy.")
    elif diseased < (needed := math.ceil(1 / (1 - trust.sensitivity) - 1 - 1e-9)):
        log.warning(
            "A sensitivity of %g needs %d diseased validation images, and there are %d. "
            "The threshold is a cautious guess.",
            *(trust.sensitivity, needed, diseased),
        )
