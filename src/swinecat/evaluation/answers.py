"""A model's answers for labelled images: what every score and report is made from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from swinecat.data.samples import Sample, weights_of
from swinecat.decision.verdicts import Judge, Verdicts
from swinecat.labels.records import Calls, Labels, Probabilities
from swinecat.labels.task import Task
from swinecat.metrics.classes import marks
from swinecat.metrics.intervals import Bootstrap


@dataclass(frozen=True)
class Answers:
    """Each list and array has one row for each image.

    Attributes:
        groups: A number that images share where they are of one patient or one eye.
        seen: Whether the model met the image, or another of its group, in training.
    """

    judge: Judge
    samples: list[Sample]
    labels: Labels
    verdicts: Verdicts
    groups: np.ndarray
    seen: np.ndarray

    @property
    def task(self) -> Task:
        return self.judge.task

    @property
    def probabilities(self) -> Probabilities:
        return self.verdicts.opinions.probabilities

    @property
    def calls(self) -> Calls:
        return self.verdicts.opinions.calls

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities.classes[np.arange(len(self.samples)), self.calls.top]

    @cached_property
    def correct(self) -> np.ndarray:
        return self.task.correct(self.labels, self.calls)

    @cached_property
    def contradicted(self) -> np.ndarray:
        return self.task.contradicted(self.labels, self.calls)

    @cached_property
    def to_refer(self) -> np.ndarray:
        """By the labels and the rule in force: 1, 0 or NaN."""
        return self.judge.rule.truth(self.labels)

    @cached_property
    def marks(self) -> np.ndarray:
        return marks(self.labels.present, self.calls.named, self.correct)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.groups, weights=weights_of(self.samples))

    @cached_property
    def scored(self) -> "Answers":
        """Those that count in the scores of the classes. The rest may still count for referral."""
        return self.where(self.task.scorable(self.labels))

    def names(self, row: np.ndarray) -> list[str]:
        """The classes that a row of flags picks."""
        return [self.task.classes[index] for index in np.flatnonzero(row == 1)]

    def where(self, chosen: np.ndarray) -> "Answers":
        """Some rows, by their flags or their indices."""
        rows = np.arange(len(self.samples))[chosen]
        if np.array_equal(rows, np.arange(len(self.samples))):
            return self
        arrays = _each_array(lambda array: array[rows], self._arrays)
        return Answers(self.judge, [self.samples[row] for row in rows], *arrays)

    @property
    def _arrays(self) -> Any:
        return [self.labels, self.verdicts, self.groups, self.seen]


def joined(parts: Sequence[Answers]) -> Answers:
    """The answers of several models with one task and rule, each for its own images."""
    labels, verdicts, groups, seen = _each_array(
        lambda *arrays: np.concatenate(arrays), *(part._arrays for part in parts)
    )
    samples = [sample for part in parts for sample in part.samples]
    return replace(
        parts[0], samples=samples, labels=labels, verdicts=verdicts, groups=groups, seen=seen
    )


def _each_array(change: Callable[..., np.ndarray], *records: Any) -> Any:
    """Apply `change` to the arrays at each place in some records of one shape."""
    first = records[0]
    if first is None or isinstance(first, np.ndarray):
        return None if first is None else change(*records)
    fields = [_each_array(change, *same) for same in zip(*records, strict=True)]
    return fields if isinstance(first, list) else type(first)(*fields)
