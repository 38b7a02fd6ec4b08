"""Whether one eye gets one answer, however its photograph comes.

Usage: python -m benchmarks.studies.steadiness FOLDER [MODEL]
"""

import io
import sys

import numpy as np
from PIL import Image, ImageOps

import swinecat
from benchmarks.measure import show_table
from benchmarks.speed.paths import as_dicom
from swinecat.images.find import find_images

MOST = 300


def saved(image, quality=95):
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def in_dicom(path):
    as_dicom(path, file := io.BytesIO())
    return file.getvalue()


def rescaled(path):
    image = Image.open(path)
    return image.resize([round(side * 0.8) for side in image.size], Image.LANCZOS)


CHANGES = {
    "From `Image.open`": Image.open,
    "As DICOM": in_dicom,
    "Saved again at quality 90": lambda path: saved(Image.open(path), 90),
    "Rescaled to 80%": rescaled,
    "Mirrored": lambda path: ImageOps.mirror(Image.open(path)),
}


def differences(before, after):
    gaps = [
        max(abs(a.probabilities[name] - b.probabilities[name]) for name in a.probabilities)
        for a, b in zip(before, after, strict=True)
        if a.probabilities and b.probabilities
    ]
    moved = np.mean([a.refer != b.refer for a, b in zip(before, after, strict=True)])
    return f"{np.median(gaps):.3f}", f"{max(gaps):.3f}", f"{moved:.1%}"


def main(folder, model=None):
    model, paths = swinecat.load(model), list(find_images(folder))
    paths = paths[:: -(-len(paths) // MOST)]
    before = model.predict(paths)
    after = {name: model.predict(map(change, paths)) for name, change in CHANGES.items()}
    header = [f"{len(paths)} photographs", "Median change", "Greatest", "Referral changed"]
    show_table(header, ((name, *differences(before, own)) for name, own in after.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
