"""Running a model over labelled images."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from swinecat.data.classes import match
from swinecat.data.dataset import singly_labelled
from swinecat.data.groups import linked
from swinecat.data.samples import Sample
from swinecat.errors import SwinecatError, UnreadableImageError
from swinecat.evaluation.answers import Answers
from swinecat.images.decode import checksum, read_file
from swinecat.inference.model import Model
from swinecat.parallel import ordered_map
from swinecat.progress import log, track
from swinecat.text import count, some


@dataclass(frozen=True)
class Evaluation:
    """The answers, and an account of every image that has none.

    Attributes:
        unknown_classes: The number of images in each class that the model lacks.
        unreadable: The reason for each file that could not be read.
        not_single_label: The number of images with no label or with several.
    """

    answers: Answers
    unknown_classes: dict[str, int]
    unreadable: dict[str, str]
    not_single_label: int

    def left_out(self) -> dict[str, Any]:
        return {
            "unknown_classes": self.unknown_classes,
            "unreadable": [{"image": path, "reason": why} for path, why in self.unreadable.items()],
            "not_single_label": self.not_single_label,
        }


def evaluate(model: Model, samples: list[Sample]) -> Evaluation:
    single = singly_labelled(samples)
    index_of = match((sample.labels[0] for sample in single), model.classes)
    unknown = Counter(s.labels[0] for s in single if s.labels[0] not in index_of)
    if not index_of:
        raise SwinecatError(
            f"None of the data's classes ({some(sorted(unknown))}) is one of the model's "
            f"({some(model.classes, 20)}). Rename them to match, or train a model on these."
        )
    for name, images in sorted(unknown.items()):
        log.warning("Left out %s of %r, a class that the model lacks", count(images, "image"), name)

    def answer(sample: Sample) -> tuple[str, np.ndarray] | str:
        try:
            content = read_file(sample.path)
            return checksum(content), model.probabilities(content)
        except UnreadableImageError as error:
            return str(error)

    wanted = [sample for sample in single if sample.labels[0] in index_of]
    results = track(ordered_map(answer, wanted, model.workers), "Evaluating", len(wanted))
    read, checksums, probabilities, unreadable = [], [], [], {}
    for result, sample in zip(results, wanted, strict=True):
        if isinstance(result, str):
            log.warning("Left out %s: %s", sample.path, result)
            unreadable[sample.path] = result
        else:
            read.append(sample)
            checksums.append(result[0])
            probabilities.append(result[1])
    if not read:
        raise SwinecatError("None of the images could be read, so there is nothing to score.")

    met = np.isin(checksums, list(model.manifest.seen))
    eyes: Sequence[Hashable] = checksums
    if met.any() and not met.all():  # the rest may be other pictures of the eyes that it met
        from swinecat.data.survey import survey

        eyes = survey([sample.path for sample in read]).eyes()
    groups = np.array(linked([sample.patient for sample in read], eyes))
    seen = np.isin(groups, groups[met])
    truth = np.array([index_of[sample.labels[0]] for sample in read])
    answers = Answers(model.classes, read, truth, np.stack(probabilities), groups, seen)
    return Evaluation(answers, dict(unknown), unreadable, len(samples) - len(single))
