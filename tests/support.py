"""Made-up photographs, and the marks for tests that need more than the checkout."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from swinecat.data.samples import Sample
from swinecat.evaluation.answers import Answers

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


def single_label_answers(truth, predicted, classes, groups=None):
    """Answers from each image's true and predicted class numbers."""
    present, called = np.eye(len(classes), dtype=bool)[[truth, predicted]]
    groups = np.arange(len(truth)) if groups is None else groups
    samples = [Sample("a.jpg", ("x",))] * len(truth)
    return Answers(list(classes), samples, present, called * 1.0, called, groups, groups < 0)
