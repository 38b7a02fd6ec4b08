"""The statistics and the report of `compare`, for nine models and three seeds of made-up answers.

Usage: python benchmarks/report.py OUT [IMAGES]
"""

import sys
import time
from pathlib import Path

import numpy as np
from measure import hardware
from scipy.special import softmax

from swinecat.folder.architectures import ARCHITECTURES
from swinecat.data import edid
from swinecat.data.samples import Sample
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.comparison import Entrant
from swinecat.report.comparison import write_comparison


def main(out, images=16_000):
    random, classes = np.random.default_rng(0), list(edid.CLASSES)
    truth, groups = random.integers(len(classes), size=images), np.arange(images)
    samples = [Sample(f"{index}.jpg", (classes[label],)) for index, label in enumerate(truth)]

    def answers(skill):
        logits = random.normal(skill * np.eye(len(classes))[truth])
        present, called = np.eye(len(classes), dtype=bool)[[truth, logits.argmax(axis=1)]]
        return Answers(classes, samples, present, softmax(logits, 1), called, groups, groups < 0)

    def history():
        losses = {e: 1 / e + random.normal(0, 0.02) for e in range(1, 21)}
        return [
            {"epoch": e, "kept": e == 17, "train_loss": loss, "val_loss": loss + 0.2}
            | {"train_accuracy": 1 - loss / 2, "val_accuracy": 0.9 - loss / 2}
            for e, loss in losses.items()
        ]

    entrants = [
        Entrant(
            name,
            a.parameters,
            {s: answers(3 - n / 20) for s in range(3)},
            [history() for _ in range(3)],
        )
        for n, (name, a) in enumerate(ARCHITECTURES.items())
    ]
    started = time.perf_counter()
    write_comparison(Path(out), entrants, {"Answers": "made up"}, {}, with_paper=True)
    print(f"{images:,} answers a run: {time.perf_counter() - started:.1f} s; {hardware()}")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
