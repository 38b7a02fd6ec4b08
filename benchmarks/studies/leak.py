"""What augmenting before a random split, as the paper did, adds to a model's accuracy.

Usage: python -m benchmarks.studies.leak TABLE OUT [PHOTOGRAPHS]

Some of the table's photographs and three altered copies of each go into class folders, with
nothing to say which belong together. A model is trained with each kind of split. Both are then
scored on the photographs of the table's other patients.
"""

import json
import random
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.copies import write_copy
from benchmarks.measure import SWINECAT, measure
from swinecat.common.groups import linked
from swinecat.data.readers.dataset import read_data
from swinecat.data.splits.table import write_split
from swinecat.repeats.search import find_repeats


def show(name, scores):
    low, high = scores["intervals"]["accuracy"]
    print(
        f"{name}: {scores['accuracy']:.3f} ({low:.3f} to {high:.3f}) on {scores['images']} images"
    )


def main(table, out, photographs=800):
    samples = (data := read_data(table)).samples
    units = linked([s.patient for s in samples], find_repeats([s.path for s in samples]).eyes())
    lots = {unit: random.Random(unit).random() for unit in units}
    cut = sorted(lots[unit] for unit in units)[photographs]
    chosen = [s for s, unit in zip(samples, units, strict=True) if lots[unit] < cut]
    others = [s for s, unit in zip(samples, units, strict=True) if lots[unit] >= cut]
    for number, sample in enumerate(chosen):
        folder = out / "augmented" / sample.labels[0]
        for copy in range(1, 4):
            write_copy(sample.path, folder / f"{number}-{copy}.jpg", [number, copy])
        shutil.copyfile(sample.path, folder / f"{number}-0.jpg")
    write_split(replace(data, samples=others), ["test"] * len(others), out / "others.csv")

    for split in ("random", "grouped"):
        model, options = (
            out / split,
            ["--recipe", "quick", "--split", split, "--no-int8", "--resume"],
        )
        measure(*SWINECAT, "train", out / "augmented", "--out", model, *options)
        scores = json.loads((model / "model.json").read_text())["metrics"]["test"]
        show(f"{split} split, {scores['seen_in_training']} leaked, its own test part", scores)
        command = [*SWINECAT, "evaluate", out / "others.csv", "--model", model, "--format", "json"]
        show(f"{split} split, other patients", json.loads(measure(*command).output))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
