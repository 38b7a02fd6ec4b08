"""What a model is for: its classes, its grades, and which answers are healthy.

A network has an output for each class, and then one for each cut of each grade: the log odds of
reaching that level, given the level below (CORN, Shi et al. 2023). So a scale's probabilities are
always in order. The arithmetic takes NumPy arrays and PyTorch tensors alike.
"""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from swinecat.labels.records import Calls, Grade, Labels, Probabilities, any_of


def library_of(array: Any) -> Any:
    return np if isinstance(array, np.ndarray) else sys.modules["torch"]


@dataclass(frozen=True)
class Task(ABC):
    """It owns the loss, what counts as right, and what is named. `kinds.py` has its kinds."""

    classes: tuple[str, ...]
    healthy: tuple[str, ...] = ()
    grades: tuple[Grade, ...] = ()

    kind: ClassVar[str]
    accuracy_means: ClassVar[str] = ""

    def __post_init__(self) -> None:
        names = self.classes
        if not all(isinstance(name, str) for name in names) or len(set(names)) != len(names):
            raise ValueError("the classes are not distinct names")
        if not {*self.healthy, *(g.finding for g in self.grades if g.finding)} <= set(names):
            raise ValueError("a healthy class or a grade's finding is none of the classes")

    @cached_property
    def is_disease(self) -> np.ndarray:
        return np.array([name not in self.healthy for name in self.classes])

    @property
    def class_outputs(self) -> int:
        return len(self.classes)

    @property
    def rival_outputs(self) -> int:
        """How many of the first outputs share one softmax. Each of the rest is a yes or no."""
        return 0

    @cached_property
    def outputs(self) -> list[str]:
        cuts = [f"{grade.name}>={level}" for grade in self.grades for level in grade.learned_cuts]
        return [*self.classes[: self.class_outputs], *cuts]

    def targets(self, labels: Labels) -> np.ndarray:
        """What each output should say: 1, 0, or NaN where it has nothing to learn."""
        columns = [labels.present[:, : self.class_outputs].copy()]
        rivals = columns[0][:, : self.rival_outputs]
        rivals[(rivals == 1).sum(axis=1) != 1] = np.nan
        rivals[(rivals == 1).any(axis=1, keepdims=True) & np.isnan(rivals)] = 0
        for grade, known in zip(self.grades, labels.grades.T, strict=True):
            cuts, level = np.array(grade.learned_cuts), known[:, None]
            columns.append(np.where(level >= cuts - 1, level >= cuts, np.nan))
        return np.concatenate(columns, axis=1, dtype=np.float32)

    def log_chances(self, logits: Any) -> Any:
        """For each output, the log of its probability of yes."""
        xp, rivals, rest = library_of(logits), *self._parted(logits)
        if self.rival_outputs:
            rivals = rivals - xp.amax(rivals, axis=1, keepdims=True)
            rivals = rivals - xp.log(xp.exp(rivals).sum(axis=1, keepdims=True))
        return xp.concatenate([rivals, -xp.logaddexp(-rest, xp.zeros_like(rest))], axis=1)

    def losses(self, logits: Any, targets: Any) -> Any:
        """Each image's cross-entropy. A target may be a probability, and NaN adds nothing."""
        xp, yes = library_of(logits), self.log_chances(logits)
        no = self._parted(xp.nan_to_num(1 - targets) * (yes - logits))[1]
        return -(xp.nan_to_num(targets) * yes).sum(axis=1) - no.sum(axis=1)

    def _parted(self, by_output: Any) -> tuple[Any, Any]:
        return by_output[:, : self.rival_outputs], by_output[:, self.rival_outputs :]

    def probabilities(self, logits: Any) -> Probabilities:
        xp = library_of(logits)
        chances, at_least = xp.exp(self.log_chances(logits)), []
        for grade in self.grades:
            names = [grade.finding] if grade.finding else []
            names += [f"{grade.name}>={level}" for level in grade.learned_cuts]
            reached = [chances[:, self.outputs.index(names[0])]]
            for name in names[1:]:
                reached.append(reached[-1] * chances[:, self.outputs.index(name)])
            at_least.append(xp.stack(reached, axis=1))
        return Probabilities(self._classes(chances[:, : self.class_outputs], at_least), at_least)

    def _classes(self, chances: Any, at_least: list[Any]) -> Any:
        return chances

    def calls(self, probabilities: Probabilities, thresholds: list[float] | None) -> Calls:
        """A grade is its median, which errs by the fewest levels, and follows its finding."""
        top, named = self._named(probabilities, thresholds)
        levels = np.zeros((len(top), len(self.grades)), int)
        for index, grade in enumerate(self.grades):
            steps = (probabilities.at_least[index] >= 0.5).sum(axis=1)
            if grade.finding:
                steps = named[:, self.classes.index(grade.finding)] * steps.clip(min=1)
            levels[:, index] = grade.lowest + steps
        return Calls(top, named, levels)

    def _named(
        self, probabilities: Probabilities, thresholds: list[float] | None
    ) -> tuple[np.ndarray, np.ndarray]:
        top = probabilities.classes.argmax(axis=1)
        return top, np.arange(len(self.classes)) == top[:, None]

    def listed(self, named: np.ndarray, chances: np.ndarray) -> list[str] | None:
        """One answer's `labels`: None where `label` says it all."""
        return None

    def best_thresholds(self, chances: np.ndarray, labels: Labels) -> list[float] | None:
        """What `calls` needs, from calibrated probabilities."""
        return None

    def chance_of_any(self, chances: np.ndarray) -> np.ndarray:
        """The chance of one or more of some classes, from each one's."""
        return chances.sum(axis=1)

    def chance_of_disease(self, chances: np.ndarray) -> np.ndarray:
        return chances[:, self.is_disease].sum(axis=1)

    def sureness(self, chances: np.ndarray, calls: Calls) -> np.ndarray:
        """The chance that `contradicted` is 0."""
        return chances[np.arange(len(chances)), calls.top]

    def diseased(self, labels: Labels) -> np.ndarray:
        """1, 0 or NaN."""
        ill = any_of(np.column_stack([labels.present[:, self.is_disease], labels.other]))
        well = any_of(labels.present[:, ~self.is_disease]) if self.healthy else np.nan * ill
        return np.where(np.isnan(ill), 1 - well, ill)

    def contradicted(self, labels: Labels, calls: Calls) -> np.ndarray:
        """Whether the labels deny the class that heads each answer; NaN where they can't tell."""
        wrong = 1 - labels.present[np.arange(len(calls.top)), calls.top]
        # Whatever was assessed could have shown a healthy answer to be wrong.
        checked = ~self.is_disease[calls.top] & ~np.isnan(labels.present).all(axis=1)
        return np.where(np.isnan(wrong) & checked, self.diseased(labels) == 1, wrong)

    def scorable(self, labels: Labels) -> np.ndarray:
        """Whether each image can count in the scores of the classes."""
        return ~np.isnan(labels.present).all(axis=1) & ((labels.present == 1).sum(axis=1) < 2)

    def correct(self, labels: Labels, calls: Calls) -> np.ndarray:
        """Whether the answer agrees with every class that was assessed."""
        return ((labels.present == calls.named) | np.isnan(labels.present)).all(axis=1)

    def image_weights(self, labels: Labels, counts: np.ndarray) -> np.ndarray:
        """How much each image's loss counts, given each class's number of training images."""
        return np.ones(len(labels.present))

    def towards_health(self) -> np.ndarray:
        """The direction in which outputs move as an eye looks healthier."""
        return np.array([0.5 if name in self.healthy else -0.5 for name in self.outputs])

    @abstractmethod
    def fill_in(self, labels: Labels) -> None:
        """Write into `labels` what its known entries imply."""

    @abstractmethod
    def evidence(self, by_output: np.ndarray, index: int) -> np.ndarray:
        """The log odds of one class, from outputs on the last axis."""
