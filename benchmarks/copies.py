"""Altered copies of photographs, like those in an augmented data set."""

import cv2
import numpy as np
from PIL import Image, ImageOps


def write_copy(source, target, seed):
    """Flip, rotate (to 30 degrees), zoom, shift, resize and re-encode, all at once."""
    random = np.random.default_rng(seed)
    image = Image.open(source).convert("RGB")
    if random.random() < 0.5:
        image = ImageOps.mirror(image)
    if random.random() < 0.25:
        image = ImageOps.flip(image)
    size = np.array(image.size)
    transform = cv2.getRotationMatrix2D(
        size / 2, random.uniform(-30, 30), random.uniform(0.8, 1.25)
    )
    transform[:, 2] += random.uniform(-0.1, 0.1, 2) * size
    image = Image.fromarray(cv2.warpAffine(np.asarray(image), transform, image.size))
    target.parent.mkdir(parents=True, exist_ok=True)
    smaller = (size * random.uniform(0.7, 1)).astype(int).tolist()
    image.resize(smaller).save(target, quality=int(random.integers(60, 96)))
    return target
