"""What judging an eye's photographs together does, on patients with both eyes labelled.

Usage: python -m benchmarks.studies.visits TABLE [MODEL]

TABLE has `image`, `patient`, `eye` and `Healthy`. Patients whom the model has met are left out.
ODIR has one photograph of each eye, so the further shots are altered copies, and spoiled ones.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas
from PIL import Image, ImageFilter

import swinecat
from benchmarks.copies import write_copy
from benchmarks.measure import show_table
from swinecat.images.reading import checksum, read_file


def spoiled(source, target, _seed):
    Image.open(source).filter(ImageFilter.GaussianBlur(8)).save(target)
    return target


SHOTS = {
    "One shot of each eye": [],
    "And a blurred one": [spoiled],
    "And two altered copies": [write_copy, write_copy],
}


def outcomes(eyes, model, makers, scratch):
    extra = [
        eyes.assign(
            image=[make(p, scratch / f"{n}-{i}.jpg", [n, i]) for i, p in enumerate(eyes.image)]
        )
        for n, make in enumerate(makers)
    ]
    table = pandas.concat([eyes, *extra])[["image", "patient", "eye"]]
    answers = swinecat.predict(table, model, by_patient=scratch / "visits.csv")
    together = pandas.read_csv(scratch / "visits.csv").set_index("patient").refer == "yes"
    any_shot = table.assign(refer=[a.refer for a in answers]).groupby("patient").refer.any()
    ill = eyes.groupby("patient").Healthy.min() == 0
    for kept in (together, any_shot):
        yield from (f"{np.mean(kept[ill.index][ill == side] == side):.2f}" for side in (1, 0))


def main(table, model=None):
    model, eyes = swinecat.load(model), pandas.read_csv(table).dropna(subset=["eye", "Healthy"])
    eyes["image"], seen = [str(table.parent / name) for name in eyes.image], model.manifest.seen
    eyes = eyes[[checksum(read_file(path)) not in seen for path in eyes.image]]
    eyes = eyes[eyes.groupby("patient").eye.transform("nunique") == 2]

    def row(name, makers):
        with tempfile.TemporaryDirectory() as scratch:
            return name, *outcomes(eyes, model, makers, Path(scratch))

    header = [f"{eyes.patient.nunique()} patients", "Together: sensitivity", "Specificity"]
    header += ["By any shot: sensitivity", "Specificity"]
    show_table(header, (row(*own) for own in SHOTS.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
