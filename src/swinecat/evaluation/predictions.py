"""Each image's answer, as a CSV file."""

import csv
from pathlib import Path

import numpy as np

from swinecat.errors import SwinecatError
from swinecat.evaluation.answers import Answers
from swinecat.text import write_csv


def write_predictions(answers: Answers, target: Path) -> None:
    header = ["image", "truth", "predicted", "correct", "seen_in_training", "confidence"]
    rows: list[list[object]] = [[*header, *(f"p({name})" for name in answers.classes)]]
    for index, (sample, truth) in enumerate(zip(answers.samples, answers.truth, strict=True)):
        scores = answers.probabilities[index]
        predicted = scores.argmax()
        names = [sample.path, answers.classes[truth], answers.classes[predicted]]
        flags = [int(truth == predicted), int(answers.seen[index])]
        rows.append([*names, *flags, scores[predicted], *scores])
    write_csv(target, rows)


def read_probabilities(source: Path, images: int, classes: int) -> np.ndarray:
    try:
        with source.open(encoding="utf-8", newline="") as file:
            rows = [row[-classes:] for row in csv.reader(file)][1:]
        return np.array(rows, np.float32).reshape(images, classes)
    except (OSError, ValueError) as error:
        raise SwinecatError(
            f"{source} is missing or was changed. Delete that run's model folder to train it again."
        ) from error
