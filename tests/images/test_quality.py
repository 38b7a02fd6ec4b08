import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter
from sklearn.datasets import load_sample_image
from support import SHARED, needs_shared

import swinecat
from swinecat.images.decode import opened
from swinecat.images.find import find_images
from swinecat.images.preprocess import Framing
from swinecat.images.quality import CHECKS, SIZE, severities

EYE = Image.open(swinecat.EXAMPLE).resize((700, 700))


def failed(image, framing=Framing("field")):  # noqa: B008
    with opened(image) as photograph:
        (framed,) = framing.frames(photograph)
    return [c for c, s in zip(CHECKS, framed.severities, strict=True) if s > 1]


@pytest.mark.parametrize(
    "framing", [Framing("field"), Framing("centre"), Framing("field", 64), Framing("field", 300)]
)
@pytest.mark.parametrize(
    ("image", "first"),
    [
        (EYE, None),
        (EYE.crop((0, 80, 700, 620)), None),
        (EYE.crop((120, 120, 580, 580)), None),
        (EYE.convert("L"), "grey"),
        (np.asarray(EYE) * np.uint8([1, 1, 0]), "channel"),
        (EYE.resize((100, 100)), "small"),
        (EYE.filter(ImageFilter.GaussianBlur(9)), "blur"),
        (EYE.point(lambda level: level * 0.12), "dark"),
        (EYE.point(lambda level: 190 + level / 4), "glare"),
        (Image.new("RGB", (500, 400), (200, 90, 40)), "blank"),
        (load_sample_image("flower.jpg"), "clutter"),
        (load_sample_image("china.jpg"), "clutter"),
    ],
)
def test_each_fault_is_named_whatever_the_model_sees(image, first, framing):
    assert next(iter(failed(image, framing)), None) == first


def test_a_veil_like_a_cataracts_is_no_fault():
    pixels = np.asarray(EYE)
    veiled = (pixels * 0.25 + (130, 90, 60)) * (pixels[..., :1] > 20)
    assert not failed(veiled.astype(np.uint8))


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 40, 255]), st.sampled_from([0, 0.001, 0.5, 1]))
def test_any_picture_gets_finite_strains_and_noise_never_passes(seed, brightest, density):
    random = np.random.default_rng(seed)
    pixels = random.integers(0, brightest + 1, (SIZE, SIZE, 3), np.uint8)
    found = severities(pixels * (random.random((SIZE, SIZE, 1)) < density), 999)
    assert np.isfinite(found).all() and found[:-2].max() > 1


@needs_shared
def test_good_photographs_from_another_camera_pass():
    paths = list(find_images(str(SHARED / "idrid")))
    photographs = [path for path in paths if path.endswith(".jpg")][::4]
    assert np.mean([bool(failed(path)) for path in photographs]) <= 0.03
