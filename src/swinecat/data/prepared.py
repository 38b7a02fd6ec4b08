"""A data set that is ready to train on: decoded, numbered by class and split."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from swinecat.data.classes import in_order
from swinecat.data.groups import linked, members
from swinecat.data.samples import PARTS, Sample
from swinecat.data.splits import folds, split
from swinecat.data.store import PixelStore
from swinecat.data.survey import survey
from swinecat.errors import SwinecatError
from swinecat.progress import log
from swinecat.text import count, some


@dataclass(frozen=True)
class Prepared:
    """Each list and array has one entry for each image in `store`.

    Attributes:
        present: For each class, whether the image is labelled with it.
        groups: A number that images share where they are of one patient or one eye.
        parts: `train`, `val` or `test`.
    """

    store: PixelStore
    samples: list[Sample]
    classes: list[str]
    present: np.ndarray
    groups: np.ndarray
    parts: np.ndarray

    def indices(self, part: str) -> np.ndarray:
        """A part's images, ordered by content, so that the order of the data has no effect."""
        order = np.lexsort((self.present.argmax(axis=1), np.array(self.store.checksums)))
        return order[self.parts[order] == part]

    @cached_property
    def multi_label(self) -> bool:
        return bool(self.present.sum(axis=1).max() > 1)

    @property
    def scored_part(self) -> str:
        return "test" if "test" in self.parts else "val"

    @property
    def fingerprint(self) -> str:
        """Changes if any image, label or side of the split does."""
        labels = ["|".join(sorted(sample.labels)) for sample in self.samples]
        rows = sorted(zip(self.store.checksums, labels, self.parts.tolist(), strict=True))
        return hashlib.sha256(repr(rows).encode()).hexdigest()[:16]


def prepare(samples: list[Sample], store: PixelStore, protocol: str, seed: int) -> Prepared:
    """Split the samples that `store` could read, by the `grouped` or the `random` protocol."""
    return prepare_folds(samples, store, protocol, seed, None)[0]


def prepare_folds(
    samples: list[Sample], store: PixelStore, protocol: str, seed: int, k: int | None
) -> list[Prepared]:
    """The `k` splits of a cross-validation or, with None, the one usual split."""
    everything = [sample.path for sample in samples]
    samples = [samples[index] for index in store.kept]
    sizes = Counter(label for sample in samples for label in sample.labels)
    classes = in_order(sizes)
    # An image is dealt by its rarest label, which is the hardest to get into every part.
    labels = [min(sample.labels, key=lambda name: (sizes[name], name)) for sample in samples]
    if len(classes) < 2:
        raise SwinecatError(
            "Training needs readable images of at least two classes; "
            f"found {some(classes) or 'none'}."
        )
    eyes = np.array(survey(everything).eyes())[store.kept].tolist()
    if repeats := len(eyes) - len(set(eyes)):
        log.info(
            "Found %s; `swinecat audit` shows them.",
            count(repeats, "repeat of an eye", "repeats of an eye"),
        )
    groups = linked([sample.patient for sample in samples], eyes)
    together = range(len(samples)) if protocol == "random" else groups
    own = [sample.part for sample in samples]
    if any(own) and (k or protocol == "random"):
        log.warning("%s replaces the data's own split.", "--folds" if k else "--split random")
        own = [None] * len(samples)
    if k and k > len(set(together)):
        raise SwinecatError(f"There are too few patients or images for {k} folds. Ask for fewer.")
    dealt = (
        folds(labels, together, store.checksums, seed, k)
        if k
        else [split(labels, together, store.checksums, seed, own)]
    )
    present = np.array([[name in sample.labels for name in classes] for sample in samples])
    splits = [
        Prepared(store, samples, classes, present, np.array(groups), np.array(p)) for p in dealt
    ]
    for data in splits:
        _review(data, own)
    return splits


def _review(data: Prepared, own: list[str | None]) -> None:
    """Say what the split is, and where its scores will mislead."""
    sizes = Counter(data.parts.tolist())
    if not sizes["train"]:
        raise SwinecatError("The split has no training images. Mark some as `train`.")
    if not sizes["val"]:
        raise SwinecatError(
            "Too few patients or distinct eyes to hold any out for validation. "
            "At least one class needs three."
        )
    log.info("Split: %s", ", ".join(f"{sizes[part]:,} {part}" for part in PARTS))
    if data.multi_label:
        log.info(
            "Some images have several labels, so the model is multi-label. "
            "--single-label leaves them out instead."
        )
    if any(own) and "val" not in own and all(own):
        log.info("The data gives no validation part, so it is taken from the training part.")
    if not sizes["test"]:
        log.warning("With no test part, scores are on validation images, and will be optimistic.")
    for part, result in (("train", "can't be learned"), (data.scored_part, "can't be scored")):
        present = data.present[data.parts == part].any(axis=0)
        if absent := [name for index, name in enumerate(data.classes) if not present[index]]:
            log.warning("With no %s image, these classes %s: %s", part, result, some(absent))
    if crossing := sum(len(set(data.parts[group])) > 1 for group in members(data.groups)):
        log.warning(
            "The split leaks: %s on more than one side, so scores will be too high.",
            count(crossing, "patient or eye is", "patients or eyes are"),
        )
