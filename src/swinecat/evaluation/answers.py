"""A model's answers for labelled images: what every score and report is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from swinecat.data.samples import Sample

_ARRAYS = ("present", "probabilities", "called", "groups", "seen")


@dataclass(frozen=True)
class Answers:
    """Each list and array has one row for each image.

    Attributes:
        present: For each class, whether the image is labelled with it.
        called: For each class, whether the model named it.
        groups: A number that images share where they are of one patient or one eye.
        seen: Whether the model met the image, or another of its group, in training.
    """

    classes: list[str]
    samples: list[Sample]
    present: np.ndarray
    probabilities: np.ndarray
    called: np.ndarray
    groups: np.ndarray
    seen: np.ndarray
    multi_label: bool = False

    @property
    def correct(self) -> np.ndarray:
        """Whether the model named every label and nothing else."""
        return (self.present == self.called).all(axis=1)

    def names(self, row: np.ndarray) -> list[str]:
        """The classes in a row of `present` or `called`."""
        return [self.classes[index] for index in np.flatnonzero(row)]

    def where(self, chosen: np.ndarray) -> "Answers":
        samples = [sample for sample, keep in zip(self.samples, chosen, strict=True) if keep]
        return replace(self, samples=samples, **{k: getattr(self, k)[chosen] for k in _ARRAYS})


def joined(parts: Sequence[Answers]) -> Answers:
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS
    }
    return replace(parts[0], samples=[s for part in parts for s in part.samples], **arrays)
