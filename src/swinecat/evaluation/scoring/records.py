"""The shape of `evaluate --format json`. docs/prediction.md describes each field."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from swinecat.metrics.intervals import Figure, Interval

Number = float | None  # None where a figure is undefined
Intervals = dict[str, Interval | None]


class ClassScores(TypedDict):
    images: int
    assessed: int
    precision: Number
    recall: Number
    specificity: Number
    f1: Number
    auroc: Number
    threshold: NotRequired[float]
    undefined: str | None
    intervals: Intervals


class GradeIntervals(TypedDict):
    kappa: Interval | None
    accuracy: Interval | None
    auroc: Intervals


class GradeScores(TypedDict):
    images: int
    levels: list[int]
    kappa: Number
    accuracy: Number
    confusion: list[list[int]]
    auroc: dict[str, Number]
    intervals: GradeIntervals


class TrustScores(TypedDict):
    coverage: Number
    ok_accuracy: Number
    missed: Number
    accuracy_if_rejected_are_wrong: Number
    unfamiliar: Number
    ece: Number
    error_rate: Number
    sensitivity: Number
    rejected_for: dict[str, int]
    intervals: Intervals


class ReferralScores(TypedDict):
    rule: str
    count: int
    diseased: int
    undecided: int
    prevalence: Number
    sensitivity: Number
    specificity: Number
    ppv: Number
    npv: Number
    auroc: Number
    intervals: Intervals


class Scores(TypedDict):
    """For any set of images."""

    images: int
    patients: int
    accuracy: Number
    macro_precision: Number
    weighted_precision: Number
    macro_recall: Number
    weighted_recall: Number
    macro_f1: Number
    weighted_f1: Number
    macro_auroc: Number
    intervals: Intervals
    classes: list[str]
    averaged_over: list[str]
    per_class: dict[str, ClassScores]
    confusion: list[list[int]]
    grades: dict[str, GradeScores]
    ok: int
    uncertain: int
    rejected: int
    trust: TrustScores
    screening: dict[str, ReferralScores]


class Gap(TypedDict):
    """Groups that differ in a figure by more than chance explains."""

    column: str
    figure: str
    lowest: str
    highest: str
    p: float


class Omitted(TypedDict):
    image: str
    reason: str


class Summary(Scores):
    """With its subgroups, and reasons to distrust it."""

    seen_in_training: int
    seen: NotRequired[Scores]
    unseen: NotRequired[Scores]
    by: dict[str, dict[str, Scores]]
    gaps: list[Gap]
    cautions: list[str]
    model: NotRequired[str]
    unknown_classes: NotRequired[dict[str, int]]
    unreadable: NotRequired[list[Omitted]]
    passed_over: NotRequired[list[Omitted]]
    not_single_label: NotRequired[int]


def with_intervals(figures: Mapping[str, Figure], **others: object) -> Any:
    """Each figure's value under its name, and its interval under `intervals`."""
    values = {name: figure.value for name, figure in figures.items()}
    intervals = {name: figure.interval for name, figure in figures.items()}
    return others | values | {"intervals": intervals}
