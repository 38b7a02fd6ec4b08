"""The kinds of task: one class for an image, any number of findings, or a grade alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from swinecat.labels.names import NO_FINDING
from swinecat.labels.records import Calls, Labels, Probabilities
from swinecat.labels.task import Task, library_of


@dataclass(frozen=True)
class OneClass(Task):
    """Each image has one of the classes."""

    kind = "one class"

    @property
    def rival_outputs(self) -> int:
        return len(self.classes)

    def fill_in(self, labels: Labels) -> None:
        present = labels.present
        present[(present == 1).any(axis=1, keepdims=True) & np.isnan(present)] = 0

    def image_weights(self, labels: Labels, counts: np.ndarray) -> np.ndarray:
        """Halfway to balance: rare classes get learned, at little cost in accuracy."""
        weights = counts.clip(min=1) ** -0.5
        weights *= counts.sum() / (weights @ counts)
        return np.where(self.scorable(labels), np.nan_to_num(labels.present) @ weights, 1)

    def evidence(self, by_output: np.ndarray, index: int) -> np.ndarray:
        # A softmax knows only differences: against healthy, if possible.
        rivals = np.flatnonzero(~self.is_disease)
        if not self.is_disease[index] or not self.healthy:
            rivals = np.delete(np.arange(len(self.classes)), index)
        return by_output[..., index] - by_output[..., rivals].mean(axis=-1)


@dataclass(frozen=True)
class Findings(Task):
    """An image has any number of the classes, but is never both healthy and diseased."""

    kind = "findings"
    accuracy_means = "An answer is accurate only if it is right on every finding that was assessed."

    def _classes(self, chances: Any, at_least: list[Any]) -> Any:
        xp, columns = library_of(chances), [chances[:, c] for c in range(len(self.classes))]
        absent = [1 - columns[c] for c in np.flatnonzero(self.is_disease)]
        for c in np.flatnonzero(~self.is_disease):
            if self.classes[c] == NO_FINDING:  # no label need ever have said so
                columns[c] = absent[0]
                for other in absent[1:]:
                    columns[c] = columns[c] * other
            else:
                columns[c] = xp.amin(xp.stack([columns[c], *absent], axis=1), axis=1)
        return xp.stack(columns, axis=1)

    def _named(
        self, probabilities: Probabilities, thresholds: list[float] | None
    ) -> tuple[np.ndarray, np.ndarray]:
        top, named = super()._named(probabilities, thresholds)
        reached = (probabilities.classes >= np.array(thresholds or 0.5)) & self.is_disease
        return top, named | (reached & self.is_disease[top, None])

    def listed(self, named: np.ndarray, chances: np.ndarray) -> list[str]:
        return [self.classes[c] for c in np.argsort(-chances, kind="stable") if named[c]]

    def best_thresholds(self, chances: np.ndarray, labels: Labels) -> list[float]:
        """Half the best F1, which is where calibrated probabilities reach it (Lipton et al. 2014).

        That is far steadier on a few images than the cut that happened to score best.
        """
        thresholds = []
        for chance, present in zip(chances.T, labels.present.T, strict=True):
            ranked = present[np.argsort(-chance)]
            hits = ranked[~np.isnan(ranked)].cumsum()
            if hits.any():
                best = (2 * hits / (np.arange(1, len(hits) + 1) + hits[-1])).max()
            thresholds.append(float(max(best / 2, 0.1)) if hits.any() else 0.5)
        return thresholds

    def chance_of_any(self, chances: np.ndarray) -> np.ndarray:
        return 1 - (1 - chances).prod(axis=1)

    def chance_of_disease(self, chances: np.ndarray) -> np.ndarray:
        if not self.healthy:
            return chances.max(axis=1)
        well = chances[:, ~self.is_disease].sum(axis=1)
        return np.maximum(1 - well, chances[:, self.is_disease].max(axis=1))

    def scorable(self, labels: Labels) -> np.ndarray:
        return ~np.isnan(labels.present).all(axis=1)

    def fill_in(self, labels: Labels) -> None:
        present, diseased = labels.present, self.diseased(labels)[:, None]
        blank = np.isnan(present)
        present[blank & self.is_disease & (diseased == 0)] = 0
        present[blank & ~self.is_disease & (diseased == 1)] = 0
        if NO_FINDING in self.healthy:
            present[diseased[:, 0] == 0, self.classes.index(NO_FINDING)] = 1

    def evidence(self, by_output: np.ndarray, index: int) -> np.ndarray:
        return by_output[..., index]


@dataclass(frozen=True)
class IndependentLabels(Findings):
    """How the multi-label models of format 2 answer: Healthy is a label like any other."""

    kind = "independent labels"

    def _classes(self, chances: Any, at_least: list[Any]) -> Any:
        return chances

    def _named(
        self, probabilities: Probabilities, thresholds: list[float] | None
    ) -> tuple[np.ndarray, np.ndarray]:
        top, likeliest = Task._named(self, probabilities, thresholds)
        reached = probabilities.classes >= np.array(thresholds or 0.5)
        return top, np.where(reached.any(axis=1, keepdims=True), reached, likeliest)

    def chance_of_disease(self, chances: np.ndarray) -> np.ndarray:
        return chances[:, self.is_disease].max(axis=1)

    def sureness(self, chances: np.ndarray, calls: Calls) -> np.ndarray:
        return np.where(calls.named, chances, 1 - chances).prod(axis=1)

    def contradicted(self, labels: Labels, calls: Calls) -> np.ndarray:
        return np.where(self.scorable(labels), ~self.correct(labels, calls), np.nan)


@dataclass(frozen=True)
class GradesAlone(Task):
    """There are only grades. The first one's levels serve as the classes."""

    kind = "grades"

    @property
    def class_outputs(self) -> int:
        return 0

    def _classes(self, chances: Any, at_least: list[Any]) -> Any:
        xp, reached = library_of(chances), at_least[0]
        between = reached[:, :-1] - reached[:, 1:]
        return xp.concatenate([1 - reached[:, :1], between, reached[:, -1:]], axis=1)

    def _named(
        self, probabilities: Probabilities, thresholds: list[float] | None
    ) -> tuple[np.ndarray, np.ndarray]:
        top = (probabilities.at_least[0] >= 0.5).sum(axis=1)
        return top, np.arange(len(self.classes)) == top[:, None]

    def fill_in(self, labels: Labels) -> None:
        known = labels.grades[:, :1]
        labels.present[:] = np.where(np.isnan(known), np.nan, known == self.grades[0].levels)

    def evidence(self, by_output: np.ndarray, index: int) -> np.ndarray:
        return by_output[..., :index].mean(axis=-1) if index else -by_output[..., 0]


KINDS: dict[str, type[Task]] = {
    task.kind: task for task in (OneClass, Findings, IndependentLabels, GradesAlone)
}
