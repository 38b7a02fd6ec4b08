"""Running a model over labelled images."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from swinecat.data.classes import match
from swinecat.data.dataset import labelled
from swinecat.data.groups import linked
from swinecat.data.samples import Sample
from swinecat.errors import SwinecatError, UnreadableImageError
from swinecat.evaluation.answers import Answers
from swinecat.images.decode import checksum, read_file
from swinecat.inference.model import Model
from swinecat.inference.trust import Verdicts
from swinecat.parallel import ordered_map
from swinecat.progress import log, track
from swinecat.text import count, some


@dataclass(frozen=True)
class Evaluation:
    """The answers, and an account of every image that has none.

    Attributes:
        raw: The graph's outputs, before calibration.
        unknown_classes: The number of images in each class that the model lacks.
        unreadable: The reason for each file that could not be read.
        not_single_label: The number of images with no label, or more than the model can give.
    """

    answers: Answers
    verdicts: Verdicts
    raw: np.ndarray
    strains: np.ndarray
    checksums: np.ndarray
    unknown_classes: dict[str, int]
    unreadable: dict[str, str]
    not_single_label: int

    def left_out(self) -> dict[str, Any]:
        return {
            "unknown_classes": self.unknown_classes,
            "unreadable": [{"image": path, "reason": why} for path, why in self.unreadable.items()],
            "not_single_label": self.not_single_label,
        }


def evaluate(model: Model, samples: list[Sample], known: set[str]) -> Evaluation:
    """Run the model. Images count as seen if they are tied to one whose checksum is in `known`."""
    usable = labelled(samples, single=not model.trust.multi_label)
    index_of = match((label for sample in usable for label in sample.labels), model.classes)
    unknown = Counter(label for s in usable for label in s.labels if label not in index_of)
    if not index_of:
        raise SwinecatError(
            f"None of the data's classes ({some(sorted(unknown))}) is one of the model's "
            f"({some(model.classes, 20)}). Rename them to match, or train a model on these."
        )
    for name, images in sorted(unknown.items()):
        log.warning("Left out %s of %r, a class that the model lacks", count(images, "image"), name)

    def answer(sample: Sample) -> tuple[str, np.ndarray, np.ndarray] | str:
        try:
            content = read_file(sample.path)
            framed, (raw, *_) = model.look(content)
            return checksum(content), raw, framed.strains
        except UnreadableImageError as error:
            return str(error)

    wanted = [sample for sample in usable if not index_of.keys().isdisjoint(sample.labels)]
    results = track(ordered_map(answer, wanted, model.workers), "Evaluating", len(wanted))
    read, outputs, unreadable = [], [], {}
    for result, sample in zip(results, wanted, strict=True):
        if isinstance(result, str):
            log.warning("Left out %s: %s", sample.path, result)
            unreadable[sample.path] = result
        else:
            read.append(sample)
            outputs.append(result)
    if not read:
        raise SwinecatError("None of the images could be read, so there is nothing to score.")

    checksums, raw, strains = map(np.array, zip(*outputs, strict=True))
    met = np.isin(checksums, list(known))
    eyes: Sequence[Hashable] = checksums.tolist()
    if met.any() and not met.all():  # the rest may be other pictures of the eyes that it met
        from swinecat.data.survey import survey

        eyes = survey([sample.path for sample in read]).eyes()
    groups = np.array(linked([sample.patient for sample in read], eyes))
    seen = np.isin(groups, groups[met])
    present = np.zeros(raw.shape, bool)
    for row, sample in zip(present, read, strict=True):
        row[[index_of[label] for label in sample.labels if label in index_of]] = True
    verdicts = model.trust.judge(raw, strains)
    said = (verdicts.probabilities, verdicts.called)
    answers = Answers(model.classes, read, present, *said, groups, seen, model.trust.multi_label)
    left_out = (dict(unknown), unreadable, len(samples) - len(usable))
    return Evaluation(answers, verdicts, raw, strains, checksums, *left_out)
