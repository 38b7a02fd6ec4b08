"""Several models on the same images: the figures of the paper's Table 3, and what it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.figures import ClassFigures, kappa
from swinecat.evaluation.scoring.records import Number
from swinecat.evaluation.scoring.screening import referral_figures
from swinecat.folder.manifest import Epoch
from swinecat.metrics.arithmetic import plain
from swinecat.metrics.classes import confusion_matrix
from swinecat.metrics.intervals import Figure, Interval, percentile_interval, share_interval
from swinecat.metrics.significance import ALPHA, Difference, holm, paired_test, resampled_test

_SHARES = ("accuracy", "sensitivity", "specificity")


@dataclass(frozen=True)
class Entrant:
    """One architecture's finished runs.

    Attributes:
        answers: For each seed, its answers. Every entrant and seed has the same images.
        histories: Each run's figures by epoch.
    """

    name: str
    parameters: int
    answers: dict[int, Answers]
    histories: list[list[Epoch]]


@dataclass(frozen=True)
class Standing:
    """An entrant's figures: their mean and standard deviation over seeds, and their intervals."""

    entrant: Entrant
    by_seed: dict[int, dict[str, Figure]]
    mean: dict[str, Number]
    spread: dict[str, Number]
    intervals: dict[str, Interval | None]
    confusion: np.ndarray
    unseen_accuracy: Number
    seen_accuracy: Number


@dataclass(frozen=True)
class Contest:
    """The reference model against another, on the seeds that both finished."""

    reference: str
    other: str
    seeds: int
    accuracy: Difference
    gains: dict[str, Difference]
    corrected_p: float | None = None

    @property
    def verdict(self) -> str:
        if self.corrected_p is None:
            return "There are too few patients to test the difference."
        gap = self.accuracy.estimate
        ahead, behind = (self.reference, self.other) if gap > 0 else (self.other, self.reference)
        one_seed = " With one seed, luck in training is not counted." if self.seeds == 1 else ""
        if self.corrected_p < ALPHA:
            return (
                f"{ahead} is more accurate than {behind}, by {abs(gap) * 100:.1f} points.{one_seed}"
            )
        if abs(gap) < 0.0005:
            return f"No difference is shown: {self.reference} and {self.other} score the same."
        return (
            f"No difference is shown: {ahead} leads {behind} by {abs(gap) * 100:.1f} points, "
            "which chance could explain."
        )


class PairedTest(TypedDict):
    """One figure of the first model, less that of another, on the same images."""

    first: str
    second: str
    figure: str
    difference: float
    interval: Interval | None
    p: Number
    corrected_p: Number


def figures_of(answers: Answers) -> dict[str, Figure]:
    """The headline, each grade's kappa, and the figures of referral."""
    found = ClassFigures(answers.scored).headline()
    for index, grade in enumerate(answers.task.grades):
        found["kappa" if index == 0 else f"kappa of {grade.name}"] = kappa(answers, index)[0]
    if (referred := answers.verdicts.refer) is not None:
        risk = answers.verdicts.opinions.risk
        found |= referral_figures(answers.bootstrap, answers.to_refer, referred, risk)
    return found


def compare(entrants: list[Entrant]) -> tuple[list[Standing], list[Contest]]:
    """Score each entrant, and test each against SwinECAT, or against the first if it is absent."""
    standings = [standing(entrant) for entrant in entrants]
    reference = next((s for s in standings if s.entrant.name == "swinecat"), standings[0])
    contests = [
        _contest(reference, other)
        for other in standings
        if other is not reference and other.by_seed.keys() & reference.by_seed.keys()
    ]
    corrected = _corrected([contest.accuracy.p for contest in contests])
    return standings, [replace(c, corrected_p=p) for c, p in zip(contests, corrected, strict=True)]


def paired_tests(models: dict[str, Answers]) -> list[PairedTest]:
    """The first of some finished models against each other one. They answer for the same images.

    A figure is tested only where the labels ask the same of both.
    """
    (name, first), *others = models.items()
    tests = []
    for other, second in others:
        both = first.task.scorable(first.labels) & second.task.scorable(second.labels)
        on_all = figures_of(first), figures_of(second)
        shared = first.where(both), second.where(both)
        on_shared = on_all if both.all() else (figures_of(shared[0]), figures_of(shared[1]))
        testable = {"accuracy": on_shared}
        if _aurocs_for(shared[0]) == _aurocs_for(shared[1]):
            testable["macro_auroc"] = on_shared
        if np.array_equal(first.labels.grades[:, :1], second.labels.grades[:, :1], equal_nan=True):
            testable["kappa"] = on_all
        if np.array_equal(first.to_refer, second.to_refer, equal_nan=True):
            testable |= dict.fromkeys(("auroc", "sensitivity", "specificity"), on_all)
        tests += [
            PairedTest(
                first=name,
                second=other,
                figure=figure,
                difference=gain.estimate,
                interval=gain.interval,
                p=gain.p,
                corrected_p=None,
            )
            for figure, (ours, theirs) in testable.items()
            if (gain := _gain([ours], [theirs], figure))
        ]
    for test, p in zip(tests, _corrected([test["p"] for test in tests]), strict=True):
        test["corrected_p"] = p
    return tests


def standing(entrant: Entrant) -> Standing:
    by_seed = {seed: figures_of(answers) for seed, answers in entrant.answers.items()}
    runs, mean, spread, intervals = [a.scored for a in entrant.answers.values()], {}, {}, {}
    truth = next(iter(entrant.answers.values())).to_refer
    totals = dict(
        zip(_SHARES, (len(runs[0].samples), (truth == 1).sum(), (truth == 0).sum()), strict=True)
    )
    for name in next(iter(by_seed.values())):
        values, resampled = _stacked(list(by_seed.values()), name)
        mean[name] = plain(values.mean())
        spread[name] = plain(values.std(ddof=1)) if len(values) > 1 else None
        intervals[name] = percentile_interval(resampled.mean(axis=0))
        if name in totals:
            intervals[name] = share_interval(mean[name], totals[name], resampled.mean(axis=0))
    right, seen = np.stack([run.correct for run in runs]), runs[0].seen
    confusion = np.mean([confusion_matrix(r.labels.present, r.calls.named) for r in runs], axis=0)
    apart = (float(right[:, chosen].mean()) if chosen.any() else None for chosen in (~seen, seen))
    return Standing(entrant, by_seed, mean, spread, intervals, confusion, *apart)


def _aurocs_for(answers: Answers) -> set[str]:
    present = answers.labels.present
    return {
        name.casefold() for name in answers.names((present == 1).any(0) & (present == 0).any(0))
    }


def _stacked(runs: Sequence[dict[str, Figure]], name: str) -> tuple[np.ndarray, np.ndarray]:
    values = np.array([run[name].value for run in runs], float)
    return values, np.stack([run[name].resampled for run in runs])


def _gain(
    ours: Sequence[dict[str, Figure]], theirs: Sequence[dict[str, Figure]], name: str
) -> Difference | None:
    if not all(name in run and run[name].value is not None for run in (*ours, *theirs)):
        return None
    (values, resampled), (other_values, other_resampled) = (
        _stacked(r, name) for r in (ours, theirs)
    )
    return resampled_test(values - other_values, (resampled - other_resampled).mean(axis=0))


def _contest(reference: Standing, other: Standing) -> Contest:
    seeds = sorted(reference.by_seed.keys() & other.by_seed.keys())
    figures = [[s.by_seed[seed] for seed in seeds] for s in (reference, other)]
    runs = [[s.entrant.answers[seed].scored for seed in seeds] for s in (reference, other)]
    right = (np.stack([run.correct for run in own]) for own in runs)
    gains = {name: _gain(figures[0], figures[1], name) for name in reference.mean}
    return Contest(
        reference.entrant.name,
        other.entrant.name,
        len(seeds),
        paired_test(next(right), next(right), runs[0][0].groups),
        {name: gain for name, gain in gains.items() if gain},
    )


def _corrected(p_values: list[Number]) -> list[Number]:
    corrected = holm([1.0 if p is None else p for p in p_values])
    return [None if own is None else p for own, p in zip(p_values, corrected, strict=True)]
