"""Fitting a model's thresholds to labelled images that it was not trained on."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swinecat.common.progress import log
from swinecat.common.text import count, some
from swinecat.decision.readings import Readings
from swinecat.decision.thresholds import ERROR_RATE, cases, with_settings
from swinecat.decision.verdicts import Judge
from swinecat.folder.trust import MISS_COST, HeldOut, Trust
from swinecat.images.quality import FAULTS
from swinecat.labels.records import Labels
from swinecat.labels.task import Task

_MOST_ROWS = 3000  # of held-out answers in a model folder
_FEW_IMAGES, _FEW_SHARE = 50, 0.02  # a finding under both is too rare to trust
_ONE_SOURCE = 0.95


class Aims(NamedTuple):
    """What the user asks of the thresholds. None is the default."""

    error_rate: float | None = None
    sensitivity: float | None = None
    refer_for: Sequence[str] | None = None


class Evidence(NamedTuple):
    """Held-out images, with a row for each in every field. `logits` are calibrated."""

    readings: Readings
    logits: np.ndarray
    labels: Labels
    sources: Sequence[Hashable]
    weights: np.ndarray


def fit_thresholds(
    task: Task,
    trust: Trust,
    gate: list[str],
    evidence: Evidence,
    aims: Aims,
    *,
    review: bool = True,
) -> Trust:
    """Complete a trust that has its calibration, its gate and what is familiar."""
    readings, logits, labels, sources, weights = evidence
    trust = replace(
        trust,
        thresholds=task.best_thresholds(task.probabilities(logits).classes, labels),
        miss_cost=MISS_COST,
    )
    judge = Judge(task, trust, gate)
    cause = judge.objections(readings, judge.opinions(logits))[1]
    shares = {"unfamiliar": cause == "unfamiliar", "rejected": np.isin(cause, [*FAULTS])}
    codes = np.unique([str(source) for source in sources], return_inverse=True)[1]
    # Sorted, so that no row can be tied to an image's checksum.
    rows = np.random.default_rng(0).permutation(len(logits))[:_MOST_ROWS]
    rows = rows[np.lexsort(logits[rows].T)]
    held_out = HeldOut(
        logits=logits[rows].round(3).tolist(),
        present=_whole_or_none(labels.present[rows]),
        grades=_whole_or_none(labels.grades[rows]),
        other=labels.other[rows].astype(int).tolist(),
        source=codes[rows].tolist(),
        weight=weights[rows].round(4).tolist(),
        eligible=(cause[rows] == "").astype(int).tolist(),
    )
    trust = replace(
        trust,
        held_out=held_out,
        validation=[],
        refer_above=None,
        usual_shares={k: round(float(v.sum() / max(1, len(v))), 4) for k, v in shares.items()},
    )
    rate = aims.error_rate or trust.error_rate or ERROR_RATE
    trust = with_settings(task, trust, rate, aims.sensitivity, list(aims.refer_for or ()))
    if review:
        _review(task, trust)
    return trust


def untrusted_classes(task: Task, labels: Labels, sources: Sequence[Hashable]) -> list[str]:
    """The diseases that rest on few training images or, where there are several sources, on one."""
    found = []
    for index in np.flatnonzero(task.is_disease[: task.class_outputs]):
        own = Counter(
            sources[row] for row in np.flatnonzero(labels.present[:, index] == 1).tolist()
        )
        rare = own.total() < min(_FEW_IMAGES, _FEW_SHARE * len(sources))
        # Sources that never looked for it could not give it away.
        looked = {
            sources[row] for row in np.flatnonzero(~np.isnan(labels.present[:, index])).tolist()
        }
        if rare or (len(looked) > 1 and max(own.values(), default=0) >= _ONE_SOURCE * own.total()):
            found.append(task.classes[index])
    if found:
        log.info(
            "These rest on few images or on one source, so are never `ok`: %s", some(found, 20)
        )
    return found


def _whole_or_none(values: np.ndarray) -> list[list[int | None]]:
    return [[None if math.isnan(value) else int(value) for value in row] for row in values.tolist()]


def _review(task: Task, trust: Trust) -> None:
    found = cases(task, trust)
    if trust.most_doubt is not None and trust.most_doubt < 0:
        log.warning(
            "%s can't show an error rate of %g, so every answer will be uncertain. "
            "Label more, or raise --error-rate.",
            count(len(found.doubt), "held-out image"),
            trust.error_rate,
        )
    diseased = int((found.truth == 1).sum())
    if trust.sensitivity is None:
        log.info("No class is called Healthy, so there is no refer decision. See --healthy.")
    elif diseased < (needed := math.ceil(1 / (1 - trust.sensitivity) - 1 - 1e-9)):
        log.warning(
            "A sensitivity of %g needs %d held-out images to refer, and there are %d. "
            "The threshold is a cautious guess.",
            *(trust.sensitivity, needed, diseased),
        )
