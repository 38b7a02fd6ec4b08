import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import photograph, save

from swinecat.errors import UnreadableImageError
from swinecat.images.decode import decode

CLEAN = photograph(size=(130, 101))
PIXELS = np.asarray(CLEAN)
T = Image.Transpose


def encoded(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, T.FLIP_LEFT_RIGHT),
        (3, T.ROTATE_180),
        (4, T.FLIP_TOP_BOTTOM),
        (5, T.TRANSPOSE),
        (6, T.ROTATE_90),
        (7, T.TRANSVERSE),
        (8, T.ROTATE_270),
    ],
)
def test_exif_rotation_is_undone(orientation, stored, format):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = encoded(CLEAN.transpose(stored), format, exif=exif, lossless=True)
    assert np.array_equal(decode(content, 40), decode(CLEAN, 40))
    assert np.array_equal(decode(Image.open(io.BytesIO(content)), 40), decode(CLEAN, 40))


def test_a_rotated_jpeg_is_upright_at_reduced_scale():
    exif, big = Image.Exif(), photograph(size=(800, 640))
    exif[0x0112] = 6
    image = decode(encoded(big.transpose(T.ROTATE_90), "JPEG", exif=exif, quality=95), 150)
    assert image.size == (200, 160)
    assert np.abs(np.asarray(image, float) - np.asarray(big.reduce(4))).mean() < 1.5


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("scale", [1, 16, 257], ids=["8 bits", "12 bits", "16 bits"])
@pytest.mark.parametrize("grey", [False, True])
def test_deep_files_give_the_eight_bit_picture(suffix, scale, grey):
    pixels = PIXELS[..., :1] if grey else PIXELS
    content = cv2.imencode(suffix, pixels[..., ::-1].astype(np.uint16) * scale)[1].tobytes()
    assert np.array_equal(decode(content, 256), np.broadcast_to(pixels, PIXELS.shape))


@pytest.mark.parametrize(("mode", "format"), [("RGBA", "PNG"), ("CMYK", "TIFF"), ("RGB", "BMP")])
def test_other_modes_give_the_same_picture(mode, format):
    assert np.array_equal(decode(encoded(CLEAN.convert(mode), format), 256), PIXELS)


def test_a_transparent_surround_is_black_whatever_it_hides():
    lit = PIXELS.any(axis=2, keepdims=True)
    hiding_white = np.concatenate([np.where(lit, PIXELS, 255), lit * 255], 2).astype(np.uint8)
    assert np.array_equal(decode(hiding_white, 256), PIXELS)


@pytest.mark.parametrize("array", [PIXELS / 255, PIXELS.astype(float), PIXELS.astype(int)])
def test_arrays_of_any_number_type(array):
    assert np.array_equal(decode(array, 256), PIXELS)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (b"", "empty"),
        (b"image,label", "not a JPEG"),
        (encoded(CLEAN, "JPEG")[:900], "incomplete"),
        (encoded(Image.new("1", (9000, 9000)), "PNG"), "million pixels"),
        ("no such file.jpg", "no such file"),
        (PIXELS.transpose(2, 0, 1), "shape"),
        (PIXELS - 0.5, "values"),
        (PIXELS * np.nan, "values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_input_names_the_cause(source, reason):
    with pytest.raises(UnreadableImageError, match=reason):
        decode(source, 64)


def test_the_content_decides_the_format_and_not_the_name(tmp_path):
    assert np.array_equal(decode(save(tmp_path / "a.jpg", CLEAN, format="PNG"), 256), PIXELS)


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["JPEG", "PNG", "BMP", "WEBP"]), st.integers(0, 400), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(format, where, junk):
    content = encoded(CLEAN, format)
    try:
        assert decode(content[:where] + junk + content[where + 2 :], 64).mode == "RGB"
    except UnreadableImageError as error:
        assert str(error)
