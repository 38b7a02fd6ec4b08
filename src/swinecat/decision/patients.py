"""One outcome for a patient's visit, from the answers for its photographs."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from swinecat.decision.prediction import Prediction
from swinecat.decision.verdicts import Judge
from swinecat.labels.names import match, match_grade
from swinecat.labels.records import Calls, Probabilities
from swinecat.labels.rules import Rule
from swinecat.labels.task import Task

Outcome = Literal["urgent", "refer", "review", "retake", "clear"]

OUTCOMES: tuple[Outcome, ...] = ("urgent", "refer", "review", "retake", "clear")
EYES = ("left", "right")

_THREATS = ("Retinal Detachment", "Disc Edema")
_SEVERE = 3  # on the international scale of retinopathy


class Shot(NamedTuple):
    """What an outcome needs of one photograph. It does not change with a later model.

    Attributes:
        margin: The log odds of its risk, less those of the threshold for referral.
        findings: The diseases and grades that it names.
    """

    eye: str | None
    status: str
    quality: float = 0.0
    refer: bool | None = None
    margin: float = 0.0
    urgent: bool = False
    findings: tuple[str, ...] = ()

    @property
    def is_photograph(self) -> bool:
        """False for a report or a scan, which says nothing of the eye."""
        return self.status != "rejected" or self.quality > 0 or self.refer is not None


class EyeResult(NamedTuple):
    """`referred` may hold for `review` too: the eye looks diseased, but the model is not sure."""

    eye: str | None
    outcome: Outcome
    referred: bool
    findings: tuple[str, ...]
    reason: str


class VisitResult(NamedTuple):
    outcome: Outcome
    eyes: list[EyeResult]

    @property
    def needs_action(self) -> bool:
        return any(eye.referred or eye.outcome == "retake" for eye in self.eyes)

    @property
    def findings(self) -> list[str]:
        return list(dict.fromkeys(name for eye in self.eyes for name in eye.findings))

    @property
    def reason(self) -> str:
        return "; ".join(f"{eye.eye or 'unnamed'} eye: {eye.reason}" for eye in self.eyes)


def urgent_rule(task: Task, terms: Sequence[str] = ()) -> Rule | None:
    """What threatens sight: `terms`, or else whichever of the usual threats the model knows."""
    if not terms:
        index = match_grade("dr_grade", [grade.name for grade in task.grades])
        graded = [] if index is None else [task.grades[index]]
        terms = [f"{g.name}>={_SEVERE}" for g in graded if g.lowest == 0 and g.highest in (3, 4)]
        terms += sorted(match(_THREATS, task.classes))
    return Rule.parse(task, terms, "--urgent-for") if terms else None


def shot(answer: Prediction, judge: Judge, urgent: Rule | None) -> Shot:
    if answer.probabilities is None:
        return Shot(answer.eye, answer.status, answer.quality or 0.0, answer.refer)
    task, named = judge.task, answer.labels or [answer.label or ""]
    graded = [answer.grades[grade.name] for grade in task.grades]
    at_least = [np.cumsum(g.probabilities[::-1])[None, -2::-1] for g in graded]
    chances = Probabilities(np.array([[*answer.probabilities.values()]]), at_least)
    levels = np.array([[g.grade for g in graded]])
    calls = Calls(np.zeros(1, int), np.isin(task.classes, named)[None], levels)
    odds = np.clip([judge.rule.risk(chances)[0], judge.trust.refer_above or 0.5], 1e-6, 1 - 1e-6)
    risk, threshold = np.log(odds / (1 - odds))
    findings = [name for name in named if name not in task.healthy and task.class_outputs]
    findings += [
        f"{s.name} {g.grade}"
        for s, g in zip(task.grades, graded, strict=True)
        if g.grade > s.lowest
    ]
    threatens = bool(urgent and urgent.met_by(calls)[0])
    known = (answer.eye, answer.status, answer.quality or 0.0, answer.refer)
    return Shot(*known, float(risk - threshold), threatens, tuple(findings))


def visit_result(shots: Sequence[Shot]) -> VisitResult:
    """A visit is clear only if both eyes are. Photographs of no known side each count as an eye."""
    shots = [s for s in shots if s.is_photograph]
    eyes = {side: _eye_result(side, [s for s in shots if s.eye == side]) for side in EYES}
    unnamed = [_eye_result(None, [s]) for s in shots if s.eye is None and _is_gradable(s)]
    lacking = [side for side in EYES if not any(s.eye == side for s in shots)]
    if len(unnamed) >= len(lacking):
        found = [eye for side, eye in eyes.items() if side not in lacking] + unnamed
    elif unnamed:
        found = [*unnamed, EyeResult(None, "retake", False, (), "no second gradable photograph")]
    else:
        found = list(eyes.values())
    return VisitResult(worst(found), found)


def worst(eyes: Sequence[EyeResult]) -> Outcome:
    """An eye that merely leaves the model unsure waits for the other eye's new photograph."""
    outcomes = {eye.outcome for eye in eyes}
    if "retake" in outcomes and not any(eye.referred for eye in eyes):
        return "retake"
    return min(outcomes, key=OUTCOMES.index)


def _is_gradable(shot: Shot) -> bool:
    return shot.status in ("ok", "uncertain")


def _eye_result(eye: str | None, shots: list[Shot]) -> EyeResult:
    """One sure sight of disease refers the eye. Unsure ones are weighed against the others."""
    if not (good := [s for s in shots if _is_gradable(s)]):
        return EyeResult(eye, "retake", False, (), "no gradable photograph" if shots else "missing")
    ill = [s for s in good if s.refer]
    sure = any(s.status == "ok" for s in ill)
    weights = [s.quality + 1e-6 for s in good]
    together = np.average([s.margin for s in good], weights=weights) >= 0 or len(ill) == len(good)
    urgent = [s for s in good if s.urgent]
    referred = bool(urgent) or sure or (bool(ill) and bool(together))
    findings = tuple(dict.fromkeys(name for s in urgent + (ill or good) for name in s.findings))
    said = ", ".join(findings)
    if urgent:
        return EyeResult(eye, "urgent", True, findings, f"{said}, which can threaten sight")
    if sure:
        return EyeResult(eye, "refer", True, findings, said)
    if referred:
        return EyeResult(eye, "review", True, findings, f"perhaps {said or 'disease'}")
    if any(s.status == "ok" and s.refer is False for s in good):
        findings = tuple(dict.fromkeys(name for s in good if not s.refer for name in s.findings))
        return EyeResult(eye, "clear", False, findings, "nothing to refer")
    return EyeResult(eye, "review", False, findings, "the model is not sure")
