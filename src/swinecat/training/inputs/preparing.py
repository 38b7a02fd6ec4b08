"""From DATA and its decoded images to the training sets of a run, and what is said of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from swinecat.common.errors import SwinecatError
from swinecat.common.groups import linked, members
from swinecat.common.progress import log
from swinecat.common.text import count, some
from swinecat.data.encoding import encode
from swinecat.data.samples import PARTS, Dataset
from swinecat.data.splits import format_2
from swinecat.data.splits.dealing import Deck
from swinecat.data.splits.parts import Given, folds, split, strata_of
from swinecat.images.find import Omission
from swinecat.labels.task import Task
from swinecat.repeats.search import Repeats
from swinecat.training.inputs.pixel_store import PixelStore
from swinecat.training.inputs.training_set import TrainingSet


@dataclass(frozen=True)
class Protocol:
    """How to split.

    Attributes:
        left_out: A column, each of whose values is the test part of one split.
        trained_on: The checksums of the images that the starting weights have learned from.
        format_2: Deal as formats 1 and 2 did, for a run that began in one.
    """

    name: str = "grouped"
    seed: int = 0
    folds: int | None = None
    left_out: str | None = None
    trained_on: frozenset[str] = frozenset()
    format_2: bool = False


def labelled(data: Dataset, *, single: bool) -> tuple[Dataset, list[Omission]]:
    """The samples with a label or, if `single`, with just one class; and the rest."""
    reasons = [
        "no label"
        if not (s.labels if single else s.is_labelled)
        else "several labels" * (single and len(s.labels) > 1)
        for s in data.samples
    ]
    if all(reasons):
        raise SwinecatError(
            f"No image has a {'single ' * single}label. DATA is a folder with a folder of images "
            "for each class, or a table with an image column and labels."
        )
    left_out = [Omission(s.path, why) for s, why in zip(data.samples, reasons, strict=True) if why]
    for rows in members(why for _, why in left_out):
        names = some((left_out[row].image for row in rows), 20)
        log.warning(
            "Left out %s with %s: %s", count(len(rows), "image"), left_out[rows[0]].reason, names
        )
    return replace(
        data, samples=[s for s, why in zip(data.samples, reasons, strict=True) if not why]
    ), left_out


def readable(data: Dataset, store: PixelStore) -> Dataset:
    return replace(data, samples=[data.samples[index] for index in store.kept])


def prepare(
    data: Dataset, store: PixelStore, task: Task, protocol: Protocol, repeats: Repeats
) -> dict[str, TrainingSet]:
    """Each split of the images that `store` could read, by what tells it from the others."""
    eyes = np.array(repeats.eyes())[store.kept].tolist()
    data = readable(data, store)
    if again := len(eyes) - len(set(eyes)):
        said = count(again, "repeat of an eye", "repeats of an eye")
        log.info("Found %s; `swinecat audit` shows them.", said)
    groups = np.array(linked([sample.patient for sample in data.samples], eyes))
    trained = np.isin(groups, groups[np.isin(store.checksums, list(protocol.trained_on))])
    at_random = protocol.name == "random"
    own: Given = [sample.part for sample in data.samples]
    if any(own) and (protocol.folds or protocol.left_out or at_random):
        why = (
            "--folds"
            if protocol.folds
            else "--leave-out"
            if protocol.left_out
            else "--split random"
        )
        log.warning("%s replaces the data's own split.", why)
        own = [None] * len(own)
    deck = Deck(
        strata_of(data.samples),
        range(len(own)) if at_random else groups.tolist(),
        store.checksums,
        protocol.seed,
    )
    if protocol.folds and protocol.folds > len(set(deck.groups)):
        raise SwinecatError(
            f"There are too few patients or images for {protocol.folds} folds. Ask for fewer."
        )

    def deal(pinned: np.ndarray | None) -> list[list[str]]:
        if protocol.format_2:
            return format_2.splits(
                data.samples, deck, None if at_random else eyes, own, protocol.folds
            )
        if protocol.folds:
            return folds(deck, protocol.folds, pinned)
        sides = _each_left_out(data, protocol.left_out).values() if protocol.left_out else [own]
        return [
            split(deck, given, [sample.source for sample in data.samples], pinned)
            for given in sides
        ]

    dealt = deal(None)
    # What the starting weights have learned can't be held out, unless nothing else can.
    if any(trained[np.array(parts) != "train"].any() for parts in dealt) and not at_random:
        dealt = [
            new if "val" in new else old for new, old in zip(deal(trained), dealt, strict=True)
        ]
    names = [f"fold{n}" for n in range(1, len(dealt) + 1)] if protocol.folds else [""]
    names = list(_each_left_out(data, protocol.left_out)) if protocol.left_out else names
    labels = encode(data, task).labels
    found = {
        name: TrainingSet(store, data, task, labels, groups, np.array(parts), trained)
        for name, parts in zip(names, dealt, strict=True)
    }
    for training_set in found.values():
        _review(training_set, own)
    return found


def _each_left_out(data: Dataset, column: str) -> dict[str, Given]:
    cells = [" ".join(sample.columns[column].casefold().split()) for sample in data.samples]
    if "" in cells or not 2 <= len(set(cells)) <= 50:
        raise SwinecatError(
            f"--leave-out needs {column!r} filled in on every row, with 2 to 50 values."
        )
    return {
        f"without{number}": ["test" if cell == value else "train" for cell in cells]
        for number, value in enumerate(sorted(set(cells)), 1)
    }


def _review(data: TrainingSet, own: Sequence[str | None]) -> None:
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
    if "train" in own and "val" not in own:
        log.info("The data gives no validation part, so it is taken from the training part.")
    if not sizes["test"]:
        log.warning("With no test part, scores are on validation images, and will be optimistic.")
    anywhere = (data.labels.present == 1).any(axis=0)
    for part, result in (("train", "can't be learned"), (data.scored_part, "can't be scored")):
        lacking = anywhere & ~(data.labels.present[data.parts == part] == 1).any(axis=0)
        if absent := [
            name for name, lacks in zip(data.task.classes, lacking, strict=True) if lacks
        ]:
            log.warning("With no %s image, these classes %s: %s", part, result, some(absent))
    if crossing := sum(len(set(data.parts[group])) > 1 for group in members(data.groups)):
        log.warning(
            "The split leaks: %s on more than one side, so scores will be too high.",
            count(crossing, "patient or eye is", "patients or eyes are"),
        )
