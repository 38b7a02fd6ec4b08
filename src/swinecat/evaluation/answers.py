"""A model's answers for labelled images: what every score and report is made from."""

from dataclasses import dataclass

import numpy as np

from swinecat.data.samples import Sample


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
