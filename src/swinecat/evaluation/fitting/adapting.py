"""Adapting a finished model to one clinic, from a few labelled photographs."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swinecat.data.samples import weights_of
from swinecat.decision.readings import Readings
from swinecat.decision.verdicts import Judge
from swinecat.evaluation.answers import Answers, joined
from swinecat.evaluation.fitting.familiarity import with_camera
from swinecat.evaluation.fitting.gate import fit_gate_offset, fit_limits, widen
from swinecat.evaluation.fitting.linear import fit_linear
from swinecat.evaluation.fitting.scaling import fit_scaling
from swinecat.evaluation.fitting.trust import Aims, Evidence, fit_thresholds
from swinecat.folder.trust import Trust

FOLDS = 5

_PENALTIES = (300.0, 100.0, 30.0)  # on features of unit spread; they pull towards the model's own
_CLEAR_GAIN = 1.5  # standard errors, since the best of several penalties is lucky
_ENOUGH_TO_TRUST = 20  # of a clinic's own images of a finding


class Adapted(NamedTuple):
    """`expected` holds each image's answer from a fit, thresholds and all, that never saw it."""

    trust: Trust
    expected: Answers
    refitted: bool


class _Change(NamedTuple):
    temperature: float
    offsets: np.ndarray
    adjustment: np.ndarray | None = None

    def __call__(self, logits: np.ndarray, features: np.ndarray) -> np.ndarray:
        moved = logits / self.temperature + self.offsets
        return moved if self.adjustment is None else moved + features @ self.adjustment


def adapt(answers: Answers, readings: Readings, gate: list[str], aims: Aims) -> Adapted:
    """From the model's present answers and its readings for the same images."""
    task, labels, features = answers.task, answers.labels, readings.features
    logits, targets = answers.judge.calibrated(readings), task.targets(labels)
    folds, weights = _folds(answers), weights_of(answers.samples)

    def fit(rows: np.ndarray, penalty: float | None) -> _Change:
        change = _Change(
            *fit_scaling(task, logits[rows], targets[rows], weights[rows], elsewhere=True)
        )
        if penalty is None:
            return change
        mean, spread = features[rows].mean(axis=0), features[rows].std(axis=0).mean() + 1e-6
        inputs, base = (features[rows] - mean) / spread, change(logits[rows], features[rows])
        layer = fit_linear(
            task, inputs, targets[rows], penalty, weights=weights[rows], base=base, bias_penalty=2
        )
        adjustment = layer[:-1] / spread
        return _Change(
            change.temperature, change.offsets + layer[-1] - mean @ adjustment, adjustment
        )

    def crossed(penalty: float | None) -> np.ndarray:
        return _by_fold(folds, lambda held: fit(~held, penalty)(logits[held], features[held]))

    tried = {penalty: crossed(penalty) for penalty in (None, *_PENALTIES[: features.shape[1]])}
    losses = {penalty: task.losses(own, targets) * weights for penalty, own in tried.items()}
    penalty = min(losses, key=lambda key: losses[key].sum())
    gains = np.bincount(
        np.unique(answers.groups, return_inverse=True)[1], losses[None] - losses[penalty]
    )
    if gains.mean() <= _CLEAR_GAIN * gains.std() / len(gains) ** 0.5:
        penalty = None

    change = fit(np.ones(len(logits), bool), penalty)
    # A refitted layer is too sure of its own images, so its thresholds come from those held out.
    honest = change(logits, features) if penalty is None else tried[penalty]
    unfitted = _at_this_camera(_composed(answers.judge.trust, change), answers, readings, gate)

    def thresholds(rows: np.ndarray, own: np.ndarray, *, review: bool) -> Trust:
        evidence = Evidence(
            readings.where(rows), own[rows], labels.where(rows), [0] * rows.sum(), weights[rows]
        )
        return fit_thresholds(task, unfitted, gate, evidence, aims, review=review)

    def held_out_answers(held: np.ndarray) -> Answers:
        judge = Judge(task, thresholds(~held, tried[penalty], review=False), gate)
        verdicts = judge.verdicts(readings.where(held), tried[penalty][held])
        return replace(answers.where(held), judge=judge, verdicts=verdicts)

    expected = joined([held_out_answers(folds == fold) for fold in np.unique(folds)])
    trust = thresholds(np.ones(len(logits), bool), honest, review=True)
    return Adapted(trust, expected, penalty is not None)


def _folds(answers: Answers) -> np.ndarray:
    """Whole patients, dealt in turn by their labels, so that each fold has some to refer."""
    _, first, groups = np.unique(answers.groups, return_index=True, return_inverse=True)
    order = np.lexsort((answers.verdicts.opinions.risk[first], answers.to_refer[first]))
    return order.argsort()[groups] % FOLDS


def _by_fold(folds: np.ndarray, of_fold: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    parts = [of_fold(folds == fold) for fold in np.unique(folds)]
    return np.concatenate(parts)[folds.argsort(kind="stable").argsort()]


def _composed(trust: Trust, change: _Change) -> Trust:
    earlier = None if trust.adjustment is None else np.array(trust.adjustment) / change.temperature
    layers = [layer for layer in (earlier, change.adjustment) if layer is not None]
    offsets = np.array(trust.offsets or 0) / change.temperature + change.offsets
    return replace(
        trust,
        temperature=trust.temperature * change.temperature,
        offsets=offsets.tolist(),
        adjustment=np.sum(layers, axis=0).round(6).tolist() if layers else None,
    )


def _at_this_camera(trust: Trust, answers: Answers, readings: Readings, gate: list[str]) -> Trust:
    counts = dict(zip(answers.task.classes, (answers.labels.present == 1).sum(axis=0), strict=True))
    limits = fit_limits(readings.severities, gated=bool(gate))
    return replace(
        trust,
        limits={name: max(limit, trust.limits.get(name, 1)) for name, limit in limits.items()},
        gate_offset=max(
            trust.gate_offset, fit_gate_offset(readings.gate, [0] * len(readings.gate))
        ),
        eased_up_to=widen(trust.eased_up_to, readings.severities),
        familiar=trust.familiar and with_camera(trust.familiar, readings.features),
        untrusted=[name for name in trust.untrusted if counts[name] < _ENOUGH_TO_TRUST],
    )
