"""Training on a new clinic's few photographs, from the starter and from ImageNet weights.

Usage: python -m benchmarks.studies.transfer DATA [RECIPE [EPOCHS]]

DATA holds `idrid`, whose official split is kept.
"""

import sys
import tempfile
from pathlib import Path

import pandas

import swinecat
from benchmarks.measure import show_table
from benchmarks.studies.starter import grade_figures, idrid_tables

STARTS = {"The starter": {"from_model": "starter"}, "ImageNet": {"arch": "swinecat-conv"}}


def main(data, recipe="best", epochs=None):
    training, testing = idrid_tables(Path(data))
    both = pandas.concat([training.assign(split="train"), testing.assign(split="test")])
    options = {"grade": "dr_grade", "recipe": recipe, "epochs": epochs and int(epochs)}

    def scores(start):
        with tempfile.TemporaryDirectory() as scratch:
            model = swinecat.train(both, Path(scratch, "model"), int8=False, **options, **start)
            return grade_figures(model.manifest.metrics["test"])

    header = [f"{recipe}, from", "AUROC for grade 2 or more", "Kappa"]
    show_table(header, ((name, *scores(start)) for name, start in STARTS.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
