"""Several models on the same images: the figures of the paper's Table 3, and what it leaves out."""

from dataclasses import dataclass, replace

import numpy as np

from swinecat.evaluation.answers import Answers
from swinecat.evaluation.intervals import Bootstrap, Interval, percentile_interval
from swinecat.evaluation.metrics import confusion_matrix, headline, marks
from swinecat.evaluation.significance import Difference, holm, paired_test
from swinecat.evaluation.summary import headline_intervals

ALPHA = 0.05

History = list[dict[str, float]]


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
    histories: list[History]


@dataclass(frozen=True)
class Standing:
    """An entrant's scores: their mean and standard deviation over seeds, and their intervals."""

    entrant: Entrant
    mean: dict[str, float]
    spread: dict[str, float | None]
    intervals: dict[str, Interval | None]
    confusion: np.ndarray
    unseen_accuracy: float | None
    seen_accuracy: float | None


@dataclass(frozen=True)
class Contest:
    """The reference model against another, on the seeds that both finished."""

    reference: str
    other: str
    seeds: int
    accuracy: Difference
    macro_f1: float
    macro_f1_interval: Interval | None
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


def compare(entrants: list[Entrant]) -> tuple[list[Standing], list[Contest]]:
    """Score each entrant, and test each against SwinECAT, or against the first if it is absent."""
    images = next(iter(entrants[0].answers.values()))
    bootstrap = Bootstrap(images.groups)
    standings, resampled_f1 = [], {}
    for entrant in entrants:
        resampled = bootstrap.sums(marks(list(entrant.answers.values())))
        standings.append(_standing(entrant, images, resampled))
        by_seed = headline(resampled)["macro_f1"].T
        resampled_f1[entrant.name] = dict(zip(entrant.answers, by_seed, strict=True))

    reference = next((e for e in entrants if e.name == "swinecat"), entrants[0])
    contests = [
        _contest(reference, other, images, resampled_f1)
        for other in entrants
        if other is not reference and other.answers.keys() & reference.answers.keys()
    ]
    corrected = holm([1.0 if c.accuracy.p is None else c.accuracy.p for c in contests])
    return standings, [
        contest if contest.accuracy.p is None else replace(contest, corrected_p=p)
        for contest, p in zip(contests, corrected, strict=True)
    ]


def _right(runs: list[Answers]) -> np.ndarray:
    return np.stack([run.correct for run in runs])


def _standing(entrant: Entrant, images: Answers, resampled: np.ndarray) -> Standing:
    runs = list(entrant.answers.values())
    figures = headline(marks(runs).sum(axis=0))
    mean = {name: float(values.mean()) for name, values in figures.items()}
    spread = {k: float(v.std(ddof=1)) if len(v) > 1 else None for k, v in figures.items()}
    intervals = headline_intervals(
        mean["accuracy"], len(images.samples), resampled, images.multi_label
    )
    right, confusion = _right(runs), np.mean([confusion_matrix(run) for run in runs], axis=0)
    unseen, seen = (
        float(right[:, chosen].mean()) if chosen.any() else None
        for chosen in (~images.seen, images.seen)
    )
    return Standing(entrant, mean, spread, intervals, confusion, unseen, seen)


def _contest(
    reference: Entrant,
    other: Entrant,
    images: Answers,
    resampled_f1: dict[str, dict[int, np.ndarray]],
) -> Contest:
    seeds = sorted(reference.answers.keys() & other.answers.keys())
    ours, theirs = ([e.answers[s] for s in seeds] for e in (reference, other))
    our_f1, their_f1 = (headline(marks(r).sum(0))["macro_f1"].mean() for r in (ours, theirs))
    gaps = [resampled_f1[reference.name][s] - resampled_f1[other.name][s] for s in seeds]
    return Contest(
        reference.name,
        other.name,
        len(seeds),
        paired_test(_right(ours), _right(theirs), images.groups),
        float(our_f1 - their_f1),
        percentile_interval(np.mean(gaps, axis=0)),
    )
