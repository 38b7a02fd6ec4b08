"""A model's answers for labelled images: what every score and report is made from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from swinecat.data.samples import Sample
from swinecat.evaluation.metrics import score


@dataclass(frozen=True)
class Answers:
    """Each list and array has one entry for each image.

    Attributes:
        truth: Each image's index in `classes`.
        groups: A number that images share where they are of one patient or one eye.
        seen: Whether the model met the image, or another of its group, in training.
    """

    classes: list[str]
    samples: list[Sample]
    truth: np.ndarray
    probabilities: np.ndarray
    groups: np.ndarray
    seen: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    def where(self, chosen: np.ndarray) -> "Answers":
        samples = [sample for sample, keep in zip(self.samples, chosen, strict=True) if keep]
        arrays = (self.truth, self.probabilities, self.groups, self.seen)
        return Answers(self.classes, samples, *(array[chosen] for array in arrays))

    def scores(self) -> dict[str, Any]:
        """The scores of all the images, and where some were seen, of each kind apart."""
        scores = score(self.truth, self.probabilities, self.classes)
        scores["seen_in_training"] = int(self.seen.sum())
        for name, chosen in (("seen", self.seen), ("unseen", ~self.seen)):
            if self.seen.any() and chosen.any():
                scores[name] = score(self.truth[chosen], self.probabilities[chosen], self.classes)
        return scores
