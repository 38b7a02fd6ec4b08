"""What a programme screens for: any disease, or some classes and floors of grades."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swinecat.common.errors import SwinecatError
from swinecat.common.text import some
from swinecat.labels.names import match, match_grade, spelling
from swinecat.labels.records import Calls, Labels, Probabilities, any_of
from swinecat.labels.task import Task

ANY_DISEASE = "any disease"

_FLOOR = re.compile(r"(.*?)\s*(>=|≥|>)\s*(-?\d+)\s*")


@dataclass(frozen=True)
class Rule:
    """With no classes and no floors, it is for any disease.

    Attributes:
        floors: Pairs of a grade's index and its lowest level that counts.
    """

    task: Task
    classes: tuple[int, ...] = ()
    floors: tuple[tuple[int, int], ...] = ()

    @classmethod
    def parse(cls, task: Task, terms: str | Sequence[str], option: str = "--refer-for") -> "Rule":
        classes, floors = set(), set()
        for term in [terms] if isinstance(terms, str) else terms:
            if found := match([term], task.classes):
                if not task.is_disease[found[term]]:
                    raise SwinecatError(f"{option} {term!r} names a healthy class. Name a disease.")
                classes.add(found[term])
            elif spelling(term) == spelling(ANY_DISEASE):
                return cls(task)
            else:
                floors.add(_floor(task, term, option))
        return cls(task, tuple(sorted(classes)), tuple(sorted(floors)))

    @property
    def terms(self) -> list[str]:
        """As `parse` takes them. There are none for any disease."""
        floors = [f"{self.task.grades[grade].name}>={level}" for grade, level in self.floors]
        return [*(self.task.classes[index] for index in self.classes), *floors]

    def __str__(self) -> str:
        return " or ".join(self.terms) or ANY_DISEASE

    @property
    def decides(self) -> bool:
        """False for any disease where no class is known to be healthy."""
        return bool(self.classes or self.floors or self.task.healthy)

    def risk(self, probabilities: Probabilities) -> np.ndarray:
        """The chance that each eye is one to refer."""
        if not (self.classes or self.floors):
            return self.task.chance_of_disease(probabilities.classes)
        risk = self.task.chance_of_any(probabilities.classes[:, [*self.classes]])
        for grade, level in self.floors:
            reached = probabilities.at_least[grade][:, level - self.task.grades[grade].lowest - 1]
            risk = risk + (1 - risk) * reached
        return risk

    def truth(self, labels: Labels) -> np.ndarray:
        """Whether each eye is one to refer: 1, 0, or NaN where its labels don't say."""
        if not (self.classes or self.floors):
            return self.task.diseased(labels)
        flags = [labels.present[:, index] for index in self.classes]
        for index, level in self.floors:
            known, grade = labels.grades[:, index], self.task.grades[index]
            flags.append(np.where(np.isnan(known), np.nan, known >= level))
            if grade.finding and level == grade.lowest + 1:
                flags[-1] = labels.present[:, self.task.classes.index(grade.finding)]
        return any_of(np.stack(flags, axis=1))

    def met_by(self, calls: Calls) -> np.ndarray:
        """Whether each answer names something to refer."""
        if not (self.classes or self.floors):
            return calls.named @ self.task.is_disease
        met = calls.named[:, [*self.classes]].sum(axis=1) > 0
        for grade, level in self.floors:
            met |= calls.grades[:, grade] >= level
        return met


def _floor(task: Task, term: str, option: str) -> tuple[int, int]:
    parts = _FLOOR.fullmatch(term)
    index = match_grade(parts[1], [grade.name for grade in task.grades]) if parts else None
    if parts is None or index is None:
        floors = [
            f"'{grade.name}>={grade.levels[len(grade.levels) // 2]}'" for grade in task.grades
        ]
        hint = f", or a grade's floor in quotes, such as {some(floors)}" if floors else ""
        raise SwinecatError(f"{option} {term!r} fits nothing. Give {some(task.classes, 20)}{hint}.")
    grade, level = task.grades[index], int(parts[3]) + (parts[2] == ">")
    if level not in grade.levels[1:]:
        raise SwinecatError(
            f"{option} {term!r} is met by every eye or by none: {grade.name} runs from "
            f"{grade.lowest} to {grade.highest}. Give a floor above the lowest."
        )
    return index, level
