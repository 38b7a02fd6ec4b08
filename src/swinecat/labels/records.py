"""What is known of some images, and what a model says of them. Arrays have a row for each image."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Grade:
    """An ordered scale of whole numbers.

    Attributes:
        finding: The class, if any, that an image has just when its grade is above the lowest.
    """

    name: str
    lowest: int
    highest: int
    finding: str | None = None

    @property
    def levels(self) -> range:
        return range(self.lowest, self.highest + 1)

    @property
    def learned_cuts(self) -> range:
        """The levels that have an output of their own. The first may be the finding's."""
        return self.levels[2 if self.finding else 1 :]


class Labels(NamedTuple):
    """NaN means not assessed.

    Attributes:
        present: For each of a task's classes, 1, 0 or NaN.
        grades: For each of its grades, the level or NaN.
        other: Whether the image has a disease that the task lacks.
    """

    present: np.ndarray
    grades: np.ndarray
    other: np.ndarray

    def where(self, chosen: np.ndarray) -> "Labels":
        return Labels(*(array[chosen] for array in self))


class Probabilities(NamedTuple):
    """`at_least` holds, for each grade, the chance of reaching each level above its lowest."""

    classes: np.ndarray
    at_least: list[np.ndarray]

    def of_levels(self, grade: int) -> np.ndarray:
        """The chance of each level of one grade."""
        return np.abs(np.diff(self.at_least[grade], prepend=1, append=0))


class Calls(NamedTuple):
    """The class that heads each answer, whether each class is named, and each grade's level."""

    top: np.ndarray
    named: np.ndarray
    grades: np.ndarray


def any_of(flags: np.ndarray) -> np.ndarray:
    """Over the last axis: 1 if any is 1, 0 if all are 0, and otherwise NaN."""
    return np.where((flags == 1).any(axis=-1), 1, flags.sum(axis=-1))
