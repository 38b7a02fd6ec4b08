"""Each image's answer beside its labels, as CSV."""

import io
import math

import numpy as np

from swinecat.common.text import write_rows
from swinecat.evaluation.answers import Answers
from swinecat.inference.formats import YES_NO


def predictions_csv(answers: Answers) -> str:
    answers, task = answers.scored, answers.task
    verdicts, stream = answers.verdicts, io.StringIO()
    header = ["image", "truth", "predicted", "correct", "seen_in_training", "confidence"]
    header += [
        *(f"p({name})" for name in task.classes),
        "status",
        "refer",
        "quality",
        "not_assessed",
    ]
    header += [f"{side} {grade.name}" for grade in task.grades for side in ("true", "predicted")]
    write_rows(stream, [header])
    for row, (sample, confidence) in enumerate(
        zip(answers.samples, answers.confidence, strict=True)
    ):
        present, named = answers.labels.present[row], answers.calls.named[row]
        truth, predicted, blank = (
            "|".join(answers.names(f)) for f in (present, named, np.isnan(present))
        )
        levels = zip(answers.labels.grades[row], answers.calls.grades[row], strict=True)
        cells = [sample.path, truth, predicted, int(answers.correct[row]), int(answers.seen[row])]
        cells += [confidence, *answers.probabilities.classes[row], verdicts.status[row]]
        cells += [YES_NO[None if verdicts.refer is None else bool(verdicts.refer[row])]]
        cells += [verdicts.quality[row], blank]
        cells += [None if math.isnan(level) else int(level) for pair in levels for level in pair]
        write_rows(stream, [cells])
    return stream.getvalue()
