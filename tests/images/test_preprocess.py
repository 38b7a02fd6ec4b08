import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from support import photograph
from torchvision import transforms

import swinecat
from swinecat.images.preprocess import Framing

PAPER = transforms.Compose([transforms.Resize(256), transforms.CenterCrop(224)])


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second))


@pytest.mark.parametrize("size", [(501, 423), (300, 449), (256, 256), (100, 90)])
def test_the_centre_crop_is_torchvisions(size):
    image = Image.open(swinecat.EXAMPLE).resize(size)
    assert difference(Framing("centre").pixels(image), PAPER(image)).max() <= 1


def test_decoding_at_reduced_scale_stays_close_to_a_full_decode():
    full = PAPER(Image.open(swinecat.EXAMPLE))
    assert difference(Framing("centre").pixels(swinecat.EXAMPLE), full).mean() < 1


@pytest.mark.parametrize("brightness", [1, 0.15])
def test_the_field_crop_ignores_how_much_surround_there_is(brightness):
    image = photograph(size=(200, 200)).point(lambda level: level * brightness)
    padded = ImageOps.expand(image, (120, 10, 30, 40))
    assert difference(Framing("field").pixels(image), Framing("field").pixels(padded)).mean() < 1
    assert Framing("field").pixels(padded)[112, [4, -5]].all()


@given(
    st.sampled_from(["centre", "field"]),
    st.integers(32, 99),
    st.tuples(st.integers(1, 300), st.integers(1, 300)),
    st.sampled_from(["black", "white"]),
)
def test_any_picture_gives_a_square_of_the_right_size(crop, side, size, colour):
    pixels = Framing(crop, side).pixels(Image.new("RGB", size, colour))
    assert (pixels.shape, pixels.dtype) == ((side, side, 3), np.uint8)


@given(st.integers(64, 140), st.integers(0, 60), st.sampled_from(["centre", "field"]))
def test_one_way_puts_the_disc_on_the_left_wherever_the_field_lies(side, margin, crop):
    left_eye = ImageOps.expand(Image.open(swinecat.EXAMPLE).resize((side, side)), (margin, 0, 0, 0))
    for image in (left_eye, ImageOps.mirror(left_eye)):
        turned = Framing(crop, 64, one_way=True).pixels(image)
        assert np.array_equal(turned, Framing(crop, 64).pixels(left_eye))
