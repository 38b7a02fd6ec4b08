"""Running models over labelled images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from swinecat.common.errors import NotAPhotographError, SwinecatError
from swinecat.common.groups import linked
from swinecat.common.progress import log, track
from swinecat.common.text import count, some
from swinecat.data.encoding import Encoded, encode
from swinecat.data.samples import Dataset
from swinecat.decision.readings import Readings, joined
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.screening import Unanswered
from swinecat.images.decode import Photograph
from swinecat.images.find import Omission
from swinecat.inference.predictor import Predictor
from swinecat.repeats.search import Search


@dataclass(frozen=True)
class Trial:
    """One model's answers, and an account of every image that has none or is not scored.

    Attributes:
        unknown_classes: The number of images in each class that the model lacks.
        not_single_label: The number of images with no label, or more than the model can give.
    """

    answers: Answers
    readings: Readings
    checksums: np.ndarray
    unanswered: Unanswered
    unreadable: list[Omission]
    passed_over: list[Omission]
    unknown_classes: dict[str, int]
    not_single_label: int


class _Read(NamedTuple):
    checksum: str
    readings: list[Readings]


def run_models(
    models: Sequence[Predictor], data: Dataset, known: Sequence[set[str]]
) -> list[Trial]:
    """An image counts as seen by a model if it is tied to one whose checksum is in its `known`."""
    # An eye with no label still counts towards its patient's referral.
    patients = {sample.patient for sample in data.samples if sample.is_labelled} - {None}
    wanted = [s for s in data.samples if s.is_labelled or s.patient in patients]
    if bare := [sample.path for sample in data.samples if not sample.is_labelled]:
        log.warning("Left out %s with no label: %s", count(len(bare), "image"), some(bare, 20))
    encoded = [_encode(replace(data, samples=wanted), model) for model in models]

    def read(photograph: Photograph) -> _Read:
        return _Read(photograph.checksum, [model.look(photograph).readings for model in models])

    # Repeats of one eye would narrow the intervals, and may be eyes that a model has met.
    search = Search([sample.path for sample in wanted])
    results = list(track(search.alongside(read, models[0].workers), "Evaluating", len(wanted)))
    failures = {row: error for row, error in enumerate(results) if not isinstance(error, _Read)}
    for row, error in failures.items():
        log.warning("Left out %s: %s", wanted[row].path, error)
    if not (good := {row: found for row, found in enumerate(results) if isinstance(found, _Read)}):
        raise SwinecatError("None of the images could be read, so there is nothing to score.")
    omitted = {row: Omission(wanted[row].path, str(error)) for row, error in failures.items()}
    broken = [row for row, error in failures.items() if not isinstance(error, NotAPhotographError)]

    rows, samples = np.array(list(good)), [wanted[row] for row in good]
    checksums = np.array([found.checksum for found in good.values()])
    eyes = np.array(search.result().eyes())[rows].tolist()
    groups = np.array(linked([sample.patient for sample in samples], eyes))
    trials = []
    for index, (model, (labels, unknown)) in enumerate(zip(models, encoded, strict=True)):
        readings = joined([found.readings[index] for found in good.values()])
        seen = np.isin(groups, groups[np.isin(checksums, list(known[index]))])
        verdicts, truth = model.judge.verdicts(readings), model.judge.rule.truth(labels)
        several = ~model.task.scorable(labels) & (labels.present == 1).any(axis=1)
        if names := [wanted[row].path for row in np.flatnonzero(several)]:
            log.warning(
                "Left out %s with several labels: %s", count(len(names), "image"), some(names, 20)
            )
        trials.append(
            Trial(
                Answers(model.judge, samples, labels.where(rows), verdicts, groups, seen),
                readings,
                checksums,
                [(wanted[row], truth[row]) for row in broken],
                [omitted[row] for row in broken],
                data.passed_over + [omitted[row] for row in omitted.keys() - set(broken)],
                unknown,
                len(bare) + len(names),
            )
        )
    return trials


def _encode(data: Dataset, model: Predictor) -> Encoded:
    if not data.samples:
        raise SwinecatError(
            "No image has a label. DATA is a folder with a folder of images for each class, "
            "or a table with an image column and labels."
        )
    labels, unknown = found = encode(data, model.task)
    if np.isnan(labels.present).all() and np.isnan(labels.grades).all():
        theirs = some(sorted({*unknown, *data.findings, *data.grades}))
        ours = some([*model.classes, *(grade.name for grade in model.task.grades)], 20)
        raise SwinecatError(
            f"None of the data's classes ({theirs}) is one of the model's ({ours}). "
            "Rename them to match, as --label-map can, or train a model on these."
        )
    for name, images in unknown.items():
        log.warning(
            "Not scoring %r (%s), a class that the model lacks", name, count(images, "image")
        )
    return found
