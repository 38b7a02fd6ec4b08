"""From readings to what can be said: probabilities, a status, and whether to refer."""

from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np

from swinecat.decision.novelty import Novelty
from swinecat.decision.readings import Readings
from swinecat.folder.trust import Trust
from swinecat.images import quality
from swinecat.labels.records import Calls, Probabilities
from swinecat.labels.rules import Rule
from swinecat.labels.task import Task

CAUTIONS = quality.CAUTIONS | {
    "unfamiliar": "the photograph is unlike those that the model knows; if your camera is new to "
    "it, adapt it with `swinecat calibrate`",
    "untrusted": "the model has seen too few eyes with this finding, or too few cameras",
    "missed": "disease can't be ruled out",
    "unreferred": "the finding is too unlikely to refer at the sensitivity that was set",
    "doubt": "the model is not sure enough of its answer",
}
_STEEPNESS = 16  # of `quality` as a hand-set check nears its limit


class Opinions(NamedTuple):
    """What follows from calibrated logits alone. Each array has a row for each image."""

    probabilities: Probabilities
    calls: Calls
    risk: np.ndarray  # the chance that the eye is one to refer
    named: np.ndarray  # whether the answer names something to refer
    doubt: np.ndarray  # the expected cost of giving the answer


class Verdicts(NamedTuple):
    opinions: Opinions
    quality: np.ndarray
    cause: np.ndarray  # a key of FAULTS or CAUTIONS; empty where the answer is `ok`
    status: np.ndarray
    refer: np.ndarray | None  # None where the model makes no such decision

    def why(self, row: int) -> str | None:
        return quality.FAULTS.get(self.cause[row]) or CAUTIONS.get(self.cause[row])


class Judge:
    """Applies what was fitted. An image's verdict never depends on the others."""

    def __init__(self, task: Task, trust: Trust, gate: list[str]) -> None:
        self.task, self.trust, self._gate = task, trust, np.array(gate)
        self.rule = Rule.parse(task, trust.refer_for)
        self.novelty = Novelty(trust.familiar) if trust.familiar else None
        self._adjustment = np.array(trust.adjustment) if trust.adjustment else None
        self._limits = np.array([trust.limits.get(name, np.inf) for name in quality.CHECKS])
        bounds = {name: top for name, top in trust.eased_up_to.items() if name not in trust.limits}
        self._eased_up_to = np.array([bounds.get(name, np.inf) for name in quality.CHECKS])
        self._untrusted = _among(task.classes, trust.untrusted)

    def calibrated(self, readings: Readings) -> np.ndarray:
        logits = readings.logits.astype(float) / self.trust.temperature
        logits += np.array(self.trust.offsets or 0)
        return logits if self._adjustment is None else logits + readings.features @ self._adjustment

    def opinions(self, logits: np.ndarray) -> Opinions:
        probabilities = self.task.probabilities(logits)
        calls = self.task.calls(probabilities, self.trust.thresholds)
        risk, named = self.rule.risk(probabilities), self.rule.met_by(calls)
        doubt = 1 - self.task.sureness(probabilities.classes, calls)
        doubt = doubt + (self.trust.miss_cost - 1) * risk * ~named
        return Opinions(probabilities, calls, risk, named, doubt)

    def gradability(self, readings: Readings) -> tuple[np.ndarray, np.ndarray]:
        """Each picture's quality, and its fault or caution, if it has one."""
        ratios = readings.severities / self._limits
        names = np.array([*quality.CHECKS, ""])
        cause = names[np.column_stack([ratios > 1, np.ones(len(ratios))]).argmax(axis=1)]
        faults = (ratios if self.trust.limits else readings.severities)[:, : len(quality.FAULTS)]
        chance = _within(faults.max(axis=1))
        if self._gate.size:
            odd = (readings.severities > self._eased_up_to).any(axis=1)
            learned = 1 / (1 + np.exp(-gate_odds(readings.gate) - self.trust.gate_offset * ~odd))
            failed = (learned < 0.5) & (cause != "small")
            fault = self._gate[1 + readings.gate[:, 1:].argmax(axis=1)]
            # The network can take an evenly dark picture for a shadow, which needs other advice.
            dark = readings.severities[:, quality.CHECKS.index("dark")] > 1
            cause = np.where(failed, np.where(dark & (fault == "shadow"), "dark", fault), cause)
            chance = np.minimum(chance, learned)
        return chance, cause

    def objections(self, readings: Readings, opinions: Opinions) -> tuple[np.ndarray, np.ndarray]:
        """Quality, and what keeps each answer from being `ok` however sure it is."""
        chance, cause = self.gradability(readings)
        if self.novelty:
            unfamiliar = self.novelty(readings.features) > 1
            if self.trust.rejects_strays:
                # Either alone would turn away some real cameras.
                clutter = quality.CHECKS.index("clutter")
                excess = readings.severities[:, clutter] / self._eased_up_to[clutter]
                stray = unfamiliar & (excess > 1) & ~_among(cause, quality.FAULTS)
                chance = np.where(stray, np.minimum(chance, _within(excess)), chance)
                cause = np.where(stray, "clutter", cause)
            cause = _or_else(cause, unfamiliar, "unfamiliar")
        rare = (opinions.calls.named & self._untrusted).any(axis=1)
        return chance, _or_else(cause, rare, "untrusted")

    def verdicts(self, readings: Readings, logits: np.ndarray | None = None) -> Verdicts:
        """`logits` may stand in for the calibrated ones, as in cross-validation."""
        trust = self.trust
        opinions = self.opinions(self.calibrated(readings) if logits is None else logits)
        chance, cause = self.objections(readings, opinions)
        unsure = opinions.doubt > (np.inf if trust.most_doubt is None else trust.most_doubt)
        refer = None
        if trust.refer_above is not None:
            likely = (opinions.risk >= trust.refer_above) | (opinions.named & trust.refer_named)
            refer = likely | _among(cause, quality.CHECKS)
            # `ok` must never stand beside a decision that goes against the answer.
            healthy = ~self.task.is_disease[opinions.calls.top]
            cause = _or_else(cause, ~opinions.named & (likely | (unsure & healthy)), "missed")
            cause = _or_else(cause, opinions.named & ~likely, "unreferred")
        cause = _or_else(cause, unsure, "doubt")
        status = np.where(cause == "", "ok", "uncertain")
        status = np.where(_among(cause, quality.FAULTS), "rejected", status)
        return Verdicts(opinions, chance, cause, status, refer)


def gate_odds(gate: np.ndarray) -> np.ndarray:
    """The log odds that each picture can be graded."""
    return (gate[:, 0] - np.logaddexp.reduce(gate[:, 1:], axis=1)).astype(float).clip(-50, 50)


def _within(ratios: np.ndarray) -> np.ndarray:
    """A quality from a severity over its limit. It is a half at the limit."""
    return 1 / (1 + ratios.clip(0, 100) ** _STEEPNESS)


def _among(names: Iterable[str], chosen: Container[str]) -> np.ndarray:
    """`np.isin` sorts, and imports masked arrays, which slows a first answer."""
    return np.array([name in chosen for name in names], bool)


def _or_else(cause: np.ndarray, holds: np.ndarray, name: str) -> np.ndarray:
    return np.where((cause == "") & holds, name, cause)
