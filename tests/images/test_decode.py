import io
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageDraw, ImageOps
from support import photograph, save

import swinecat
from swinecat.common.errors import UnreadableImageError
from swinecat.images import decode as decoding
from swinecat.images.decode import decode, opened
from swinecat.images.field import field_of_view
from swinecat.images.sources import named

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
@pytest.mark.parametrize("scale", [1, 4, 16, 64, 257])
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


@pytest.mark.parametrize("compression", [None, "lzw"])
def test_planar_deep_colour_is_upright_too(tmp_path, compression):
    planes = (np.rot90(PIXELS).astype(np.uint16) * 257).transpose(2, 0, 1)
    options = {
        "planarconfig": "separate",
        "compression": compression,
        "extratags": [(274, 3, 1, 6)],
    }
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", **options)
    assert np.array_equal(decode(tmp_path / "a.tif", 256), PIXELS)


def test_disease_on_a_later_page_is_found_and_a_preview_is_no_page(tiny_model, tmp_path):
    for image, kind in ((photograph(), 0), (photograph("Glaucoma"), 1), (photograph("Myopia"), 0)):
        tifffile.imwrite(
            tmp_path / "a.tif", np.asarray(image), photometric="rgb", subfiletype=kind, append=True
        )
    (answer,) = swinecat.load(tiny_model).predict(tmp_path / "a.tif")
    assert (answer.label, answer.frame) == ("Myopia", 2)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_a_colour_profile_is_applied(format):
    wide = imagecodecs.cms_profile("adobergb")
    profiles = ImageCms.createProfile("sRGB"), ImageCms.ImageCmsProfile(io.BytesIO(wide))
    converted = ImageCms.profileToProfile(CLEAN, *profiles)
    assert np.abs(np.asarray(converted, int) - PIXELS).max() > 10
    assert (
        np.abs(
            np.asarray(decode(encoded(converted, format, icc_profile=wide), 256), int) - PIXELS
        ).max()
        <= 4
    )


def retina():
    pixels = np.asarray(Image.open(swinecat.EXAMPLE).resize((500, 500)))
    return ImageOps.expand(Image.fromarray(pixels * (pixels[..., :1] > 24)), (70, 10))


def on(shade):
    return Image.fromarray(
        np.where(np.asarray(retina()).any(2, keepdims=True), retina(), np.uint8(shade))
    )


def captioned(image, colour="white"):
    ImageDraw.Draw(image).text((6, 6), "DOE, J.\n2026-01-01\nOD 45", colour, font_size=20)
    return image


SURROUNDS = {
    "white": on(255),
    "grey": on(90),
    "frame": ImageOps.expand(retina(), 6, "blue"),
    "page": ImageOps.expand(retina(), (60, 20, 60, 140), "white"),
    "caption": captioned(retina()),
    "caption on white": captioned(on(255), "red"),
}


@pytest.mark.parametrize("kind", SURROUNDS)
@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_what_lies_around_the_photograph_is_cleared(kind, format):
    given, clean = (
        decode(encoded(i, format, quality=95), 448) for i in (SURROUNDS[kind], retina())
    )
    margin = np.array([60, 20] if kind == "page" else [6, 6] if kind == "frame" else [0, 0])
    assert np.abs(field_of_view(given) - np.tile(margin, 2) - field_of_view(clean)).max() <= 2
    box = np.concatenate([-margin, given.size - margin]).tolist()
    gaps = np.abs(np.asarray(given, int) - np.asarray(clean.crop(box)))
    assert gaps.mean() < 1.5 and (gaps > 100).mean() < 1e-3


def test_large_files_take_turns(monkeypatch):
    monkeypatch.setattr(decoding, "_LARGE_PIXELS", 1000)
    inside, most = [], []

    def read(content):
        with opened(content):
            inside.append(1)
            time.sleep(0.02)
            most.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(read, [encoded(CLEAN, "PNG")] * 8))
    assert max(most) == 1


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_a_large_png_reads_as_a_tiff_of_it_does(mode):
    picture = CLEAN.resize((1200, 900)).convert(mode)
    png, tiff = (decode(encoded(picture, format), 200) for format in ("PNG", "TIFF"))
    np.testing.assert_array_equal(png, tiff)


def test_a_jpeg_that_pillow_opened_is_read_as_its_file_until_it_is_changed():
    def pixels(source):
        ((_, own),) = named(source)
        return np.asarray(decode(own, 100))

    image = Image.open(io.BytesIO(content := encoded(retina(), "JPEG")))
    np.testing.assert_array_equal(pixels(image), pixels(content))
    image.paste((0, 0, 0), (0, 0, image.width // 2, image.height))
    assert not pixels(image)[:, :20].any()
