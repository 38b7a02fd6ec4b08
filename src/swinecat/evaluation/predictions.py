"""Each image's answer, as a CSV file."""

import csv
from pathlib import Path

import numpy as np

from swinecat.errors import SwinecatError
from swinecat.evaluation.answers import Answers
from swinecat.inference.formats import YES_NO
from swinecat.inference.trust import Verdicts
from swinecat.text import write_csv

_BEFORE = ["image", "truth", "predicted", "correct", "seen_in_training", "confidence"]


def write_predictions(answers: Answers, verdicts: Verdicts, target: Path) -> None:
    rows: list[list[object]] = [
        [*_BEFORE, *(f"p({name})" for name in answers.classes), "status", "refer"]
    ]
    for index, correct in enumerate(answers.correct):
        scores = answers.probabilities[index]
        names = [
            "|".join(answers.names(flags[index])) for flags in (answers.present, answers.called)
        ]
        before = [answers.samples[index].path, *names, int(correct), int(answers.seen[index])]
        refer = YES_NO[None if verdicts.refer is None else bool(verdicts.refer[index])]
        rows.append([*before, scores.max(), *scores, verdicts.status[index], refer])
    write_csv(target, rows)


def read_probabilities(source: Path, images: int, classes: int) -> np.ndarray:
    try:
        with source.open(encoding="utf-8", newline="") as file:
            rows = [row[len(_BEFORE) :][:classes] for row in csv.reader(file)][1:]
        return np.array(rows, float).reshape(images, classes)
    except (OSError, ValueError) as error:
        raise SwinecatError(
            f"{source} is missing or was changed. Delete that run's model folder to train it again."
        ) from error
