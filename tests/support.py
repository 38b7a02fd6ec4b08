"""Made-up photographs, and the marks for tests that need more than the checkout."""

import csv
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from swinecat.data.readers.dataset import read_data
from swinecat.data.samples import Sample
from swinecat.decision.readings import Readings
from swinecat.decision.verdicts import Judge
from swinecat.evaluation.answers import Answers
from swinecat.folder.trust import Trust
from swinecat.images.quality import CHECKS
from swinecat.labels.kinds import OneClass
from swinecat.labels.records import Labels

SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="needs the public photographs in ../shared/data"
)

TINTS = {"Glaucoma": (200, 60, 30), "Healthy": (190, 150, 40), "Myopia": (130, 80, 130)}
TINY = {"width": 16, "depths": [2, 2], "heads": [1, 2]}


def photograph(label="Healthy", seed=0, size=(96, 80)):
    """A mottled disc on black, tinted by its class."""
    random = np.random.default_rng(seed)
    mottle = Image.fromarray(random.integers(0, 50, (8, 8, 3), np.uint8))
    pixels = np.asarray(mottle.resize(size, Image.Resampling.BICUBIC)).clip(0, 50) + TINTS[label]
    rows, columns = np.ogrid[: size[1], : size[0]]
    inside = np.hypot(rows - size[1] / 2, columns - size[0] / 2) < 0.47 * min(size)
    return Image.fromarray((pixels * inside[..., None]).astype(np.uint8))


def eye(seed, vessels=40, dust=None, size=400):
    """A retina with vessels and shading of its own, through a lens whose dust has a seed too."""
    random = np.random.default_rng(seed)
    lines = np.zeros((size, size), np.float32)
    for _ in range(vessels):
        headings = random.uniform(0, 7) + random.normal(0, 0.3, 30).cumsum()
        path = random.uniform(0, size, 2) + 7 * np.stack(
            [np.cos(headings), np.sin(headings)], 1
        ).cumsum(0)
        cv2.polylines(lines, [path.astype(np.int32)], False, 1, int(random.integers(1, 4)))
    if dust is not None:
        for centre in np.random.default_rng(dust).integers(0, size, (200, 2)).tolist():
            cv2.circle(lines, centre, 4, -0.4, -1)
    shading = cv2.resize(
        random.normal(1, 0.07, (12, 12)), (size, size), interpolation=cv2.INTER_CUBIC
    )
    light = (
        shading - 0.3 * cv2.GaussianBlur(lines, (0, 0), 1.2) + random.normal(0, 0.03, lines.shape)
    )
    inside = np.hypot(*(np.mgrid[:size, :size] - size / 2)) < 0.48 * size
    return Image.fromarray(
        ((light * inside)[..., None] * (180, 100, 50)).clip(0, 255).astype(np.uint8)
    )


def save(path, image=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (image or photograph()).save(path, **options)
    return path


def class_folders(root, each=20, seed=0, labels=TINTS):
    for number, label in enumerate(labels):
        for index in range(each):
            image = photograph(label, [seed, number, index])
            save(root / label / f"eye-{number}-{index:02}.png", image)
    return root


def patient_eye(grade=0, myopia=False, seed=0):
    """Less green with each grade of retinopathy, and more blue with myopia."""
    pixels = np.asarray(photograph(seed=seed)).astype(int)
    tinted = pixels + np.array([0, -28 * grade, 80 * myopia]) * pixels.any(axis=2, keepdims=True)
    return Image.fromarray(tinted.clip(0, 255).astype(np.uint8))


def clinic_table(folder, images=240, seed=0):
    """Findings and a grade from two sources, of which `south` never looks for myopia."""
    rows = ["image,patient,source,age,smoker,Healthy,Diabetic Retinopathy,Myopia,dr_grade"]
    for n in range(images):
        grade, myopia, south = (0, 0, 1, 2, 3)[n // 2 % 5], n // 2 % 3 == 0, n // 2 % 4 == 3
        name = f"{n // 2}_{('left', 'right')[n % 2]}.png"
        save(folder / name, patient_eye(grade, myopia, [seed, n]))
        healthy = 0 if grade else "" if south else int(not myopia)
        cells = [name, f"P{n // 2}", ("north", "south")[south], 30 + n // 4, n // 2 % 2, healthy]
        rows.append(
            ",".join(map(str, [*cells, int(grade > 0), "" if south else int(myopia), grade]))
        )
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"


def read_samples(data, options=None, **more):
    return read_data(data, options, **more).samples


def readings_for(logits, features=None):
    """Of faultless photographs, by a network with no gate."""
    none = np.zeros((len(logits), 0))
    features = none if features is None else features
    return Readings(np.array(logits, float), none, features, np.zeros((len(logits), len(CHECKS))))


def labels_for(present, grades=None):
    grades = np.zeros((len(present), 0)) if grades is None else np.array(grades, float)
    return Labels(np.array(present, float), grades, np.zeros(len(present), bool))


def answers_for(task, logits, labels, groups=None, trust=None, samples=None):
    judge, groups = (
        Judge(task, trust or Trust(), []),
        np.arange(len(logits)) if groups is None else groups,
    )
    samples = samples or [Sample("a.jpg", ("x",))] * len(logits)
    return Answers(judge, samples, labels, judge.verdicts(readings_for(logits)), groups, groups < 0)


def single_label_answers(truth, predicted, classes, groups=None):
    """Answers from each image's true and predicted class numbers."""
    present, called = np.eye(len(classes))[[truth, predicted]]
    return answers_for(OneClass(tuple(classes)), 9 * called, labels_for(present), groups)


def screening_day(folder, eyes):
    """Files for `findings_model`. `eyes` holds each name's grade, or None for a black picture."""
    for number, (name, grade) in enumerate(eyes.items()):
        black = Image.new("RGB", (96, 80))
        save(folder / name, black if grade is None else patient_eye(grade, seed=[0, number]))
    return folder


def csv_rows(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))
