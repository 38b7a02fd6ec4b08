"""Any image, as upright 8-bit RGB that is no larger than the job needs."""

import hashlib
import io
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from swinecat.errors import UnreadableImageError
from swinecat.images import dicom
from swinecat.images.find import is_dicom

Picture: TypeAlias = bytes | Image.Image | np.ndarray
Source: TypeAlias = str | os.PathLike[str] | Picture

MAX_PIXELS = 80_000_000
MAX_BYTES = 512 * 2**20
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000")
_TOO_MANY_PIXELS = f"more than {MAX_PIXELS // 10**6} million pixels; save a smaller copy"


def read_file(path: str | os.PathLike[str]) -> bytes:
    file = Path(path)
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableImageError("not a file, or a folder that can't be opened")
        if status.st_size > MAX_BYTES:
            raise UnreadableImageError(f"larger than {MAX_BYTES >> 20} MB; save a smaller copy")
        return file.read_bytes()
    except OSError as error:
        raise UnreadableImageError(str(error.strerror).lower()) from error
    except ValueError as error:
        raise UnreadableImageError("not a possible file name") from error


def checksum(content: bytes) -> str:
    """What stands for an image wherever its name must not: 64 bits of its file's SHA-256."""
    return hashlib.sha256(content).hexdigest()[:16]


def decode(source: Source, short_side: int) -> Image.Image:
    """Decode an image, shrunk by 2, 4 or 8 as far as leaves its short side `short_side` or more.

    JPEG decodes straight to those scales. Other formats are averaged down by the same factor, so
    that one picture gives nearly the same pixels however it was saved. Of several frames, it
    takes the first.
    """
    picture = frames_and_eye(source)[0][0]
    with _reported():
        if isinstance(picture, bytes):
            return _from_bytes(picture, short_side)
        image = _from_array(picture) if isinstance(picture, np.ndarray) else picture
        return _reduce(_to_rgb(ImageOps.exif_transpose(image)), short_side)


def frames_and_eye(source: Source) -> tuple[Sequence[Picture], str | None]:
    """The pictures in a source, which are several only in DICOM, and its eye if it says."""
    if isinstance(source, str | os.PathLike):
        source = read_file(source)
    if not isinstance(source, bytes | Image.Image | np.ndarray):
        raise TypeError(f"Expected a path, a PIL image or an array, not {type(source).__name__}.")
    if not (isinstance(source, bytes) and is_dicom(source)):
        return [source], None
    with _reported():
        return dicom.frames_and_eye(source, MAX_PIXELS)


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except UnreadableImageError:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not a JPEG, PNG, TIFF, BMP, WebP or DICOM image") from error
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(_TOO_MANY_PIXELS) from error
    except Exception as error:  # decoders raise all kinds of errors on damaged files
        raise UnreadableImageError(f"damaged or incomplete; copy it again ({error})") from error


def _from_bytes(content: bytes, short_side: int) -> Image.Image:
    if not content:
        raise UnreadableImageError("the file is empty")
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise UnreadableImageError(_TOO_MANY_PIXELS)
    deep_colour = image.mode in ("RGB", "RGBA") and ";16" in str(image.tile[:1])
    if deep_colour and image.format in ("PNG", "TIFF"):
        image.load()  # so that damage is reported as for any other file
        return _reduce(_from_deep_colour(content), short_side)
    image.draft("RGB", (short_side, short_side))
    ImageOps.exif_transpose(image, in_place=True)
    return _reduce(_to_rgb(image), short_side)


def _from_deep_colour(content: bytes) -> Image.Image:
    # Pillow keeps only the high byte of 16-bit colour, which leaves 12-bit pictures black.
    import cv2

    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise UnreadableImageError("a kind of 16-bit colour that can't be read; save it as PNG")
    return _from_array(pixels[..., ::-1])


def _from_array(pixels: np.ndarray) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or not (pixels.ndim == 2 or pixels.shape[2:] in ((3,), (4,))):
        raise UnreadableImageError(
            f"an array of shape {pixels.shape}; give height x width x 3 (RGB), or height x width"
        )
    return Image.fromarray(_to_eight_bits(pixels))


def _to_eight_bits(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    brightest = pixels.max()
    if not (pixels.min() >= 0 and brightest < 2**16):  # also false for NaN
        raise UnreadableImageError("pixel values must lie in 0 to 1, 0 to 255 or 0 to 65535")
    if pixels.dtype.kind in "fb" and brightest <= 1:
        return np.rint(pixels * np.float32(255)).astype(np.uint8)
    # Cameras store 8 or 12 bits in 16 without saying so.
    bits = next(bits for bits in (8, 12, 16) if brightest < 2**bits)
    return (pixels.astype(np.uint16) >> (bits - 8)).astype(np.uint8)


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _from_array(np.asarray(image))
    if image.has_transparency_data:  # what is transparent is the dark surround
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _reduce(image: Image.Image, short_side: int) -> Image.Image:
    factor = next((f for f in (8, 4, 2) if min(image.size) // f >= short_side), 1)
    return image.reduce(factor) if factor > 1 else image
