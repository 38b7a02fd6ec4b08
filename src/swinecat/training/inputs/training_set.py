"""A data set that is ready to train on: decoded, labelled for a task, and split."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from swinecat.common.groups import members
from swinecat.data.samples import Dataset, Sample
from swinecat.labels.records import Labels
from swinecat.labels.task import Task
from swinecat.training.inputs.pixel_store import PixelStore

_PRIOR_IMAGES = 10  # pull a source's odds towards those of all the data


@dataclass(frozen=True)
class TrainingSet:
    """Each list and array has one entry for each image in `store`.

    Attributes:
        groups: A number that images share where they are of one patient or one eye.
        parts: `train`, `val` or `test`.
        trained: Whether the starting weights have learned from the image's group.
        ungradable: Photographs of another store that teach the gate, and nothing else.
    """

    store: PixelStore
    data: Dataset
    task: Task
    labels: Labels
    groups: np.ndarray
    parts: np.ndarray
    trained: np.ndarray
    ungradable: PixelStore | None = None

    @property
    def samples(self) -> list[Sample]:
        return self.data.samples

    def indices(self, part: str) -> np.ndarray:
        """A part's images, ordered by content, so that the order of the data has no effect."""
        first = (self.labels.present == 1).argmax(axis=1)
        order = np.lexsort((first, np.array(self.store.checksums)))
        return order[self.parts[order] == part]

    @property
    def scored_part(self) -> str:
        return "test" if "test" in self.parts else "val"

    @cached_property
    def fingerprint(self) -> str:
        """Changes if any image, label or side of the split does."""
        labels = [
            "|".join([*sorted(s.summary), *(f"no {n}" for n in sorted(s.absent))])
            for s in self.samples
        ]
        rows = sorted(zip(self.store.checksums, labels, self.parts.tolist(), strict=True))
        rows += (
            [(checksum, "", "") for checksum in sorted(self.ungradable.checksums)]
            if self.ungradable
            else []
        )
        return hashlib.sha256(repr(rows).encode()).hexdigest()[:16]

    @cached_property
    def targets(self) -> np.ndarray:
        return self.task.targets(self.labels)

    @cached_property
    def class_weights(self) -> np.ndarray:
        """For each image, in favour of rare classes."""
        counts = (self.labels.present[self.parts == "train"] == 1).sum(axis=0)
        return self.task.image_weights(self.labels, counts).astype(np.float32)

    @cached_property
    def source_weights(self) -> np.ndarray:
        """For each image: a source counts as the root of its size, so a big one drowns no other."""
        weights = np.ones(len(self.samples))
        for rows in self._sources:
            weights[rows] = max(1, (self.parts[rows] == "train").sum()) ** -0.5
        return weights / weights[self.parts == "train"].mean()

    @cached_property
    def source_offsets(self) -> np.ndarray:
        """images x outputs: how far each source's log odds lie from those of all the data.

        Added to the logits in training, they leave a network nothing to gain by telling the camera.
        """
        offsets, train = np.zeros(self.targets.shape, np.float32), self.parts == "train"
        for rows in self._sources if len(self._sources) > 1 else ():
            own = self.targets[rows][train[rows]]
            offsets[rows] = (
                self._log_odds(own, _PRIOR_IMAGES * self._shares, _PRIOR_IMAGES) - self.prior_logits
            )
        return offsets

    @cached_property
    def prior_logits(self) -> np.ndarray:
        """What each output should say before it looks."""
        return self._log_odds(self.targets[self.parts == "train"], 0.5, 1)

    @cached_property
    def _sources(self) -> list[list[int]]:
        return members(sample.source for sample in self.samples)

    @property
    def _shares(self) -> np.ndarray:
        train = self.targets[self.parts == "train"]
        return (np.nansum(train, axis=0) + 0.5) / ((~np.isnan(train)).sum(axis=0) + 1)

    def _log_odds(self, targets: np.ndarray, hits: np.ndarray | float, among: float) -> np.ndarray:
        shares = (np.nansum(targets, axis=0) + hits) / ((~np.isnan(targets)).sum(axis=0) + among)
        against = np.where(np.arange(len(shares)) < self.task.rival_outputs, 1, 1 - shares)
        return np.log(shares / against)
