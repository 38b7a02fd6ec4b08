"""Any image, as upright 8-bit sRGB on black that is no larger than the job needs."""

import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from swinecat.common.errors import NotAPhotographError, UnreadableImageError
from swinecat.common.parallel import ordered_map
from swinecat.images import dicom
from swinecat.images.kinds import is_dicom, is_image
from swinecat.images.levels import from_array, to_rgb, to_srgb
from swinecat.images.reading import checksum, file_size, read_file
from swinecat.images.surround import on_black

Source: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | np.ndarray

MAX_PIXELS = 80_000_000
MAX_FRAMES = 32

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")
_TOO_MANY_PIXELS = f"more than {MAX_PIXELS // 10**6} million pixels; save a smaller copy"
# Files past either size take turns, so that memory is bounded by the largest and not by their sum.
_LARGE_PIXELS, _LARGE_BYTES = 25_000_000, 64 * 2**20
_ONE_LARGE_FILE = threading.RLock()
_SMALL_PNG = 1000  # pixels across; below it, libpng saves less than its import costs

# The frame that was last loaded, by its number and scale, for a second reader of one photograph.
_Latest: TypeAlias = dict[object, Image.Image]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Photograph:
    """An opened source, whose pixels are not yet decoded.

    Attributes:
        content: The file, where there is one.
        loaders: For each frame or page, what reads it, given the short side that is needed.
        pixels: How many must be held to decode one frame.
    """

    content: bytes
    loaders: list[Callable[[int], Image.Image]]
    pixels: int
    eye: str | None = None

    @property
    def checksum(self) -> str:
        return checksum(self.content)

    def decode(self, short_side: int, frame: int = 0) -> Image.Image:
        """A frame, shrunk by 2, 4 or 8 as far as leaves its short side `short_side` or more.

        JPEG decodes straight to those scales. Other formats are averaged down by the same factor,
        so that one picture gives nearly the same pixels however it was saved.
        """
        with _reported():
            image = self.loaders[frame](short_side)
            profile = None if image.mode == "CMYK" else image.info.get("icc_profile")
            factor = next((f for f in (8, 4, 2) if min(image.size) // f >= short_side), 1)
            image = to_rgb(image)
            return on_black(to_srgb(image.reduce(factor) if factor > 1 else image, profile))


@contextmanager
def opened(source: Source) -> Iterator[Photograph]:
    with ExitStack() as turn:
        if isinstance(source, str | os.PathLike):
            if (file_size(os.fspath(source)) or 0) > _LARGE_BYTES:
                turn.enter_context(_ONE_LARGE_FILE)
            source = read_file(source)
        if not isinstance(source, bytes | Image.Image | np.ndarray):
            kind = type(source).__name__
            raise TypeError(f"Expected a path, a PIL image or an array, not {kind}.")
        with _reported():
            photograph = _open(source)
        if photograph.pixels > _LARGE_PIXELS:
            turn.enter_context(_ONE_LARGE_FILE)
        yield photograph


def each_opened(
    paths: Iterable[str], work: Callable[[Photograph], Result], workers: int | None = None
) -> Iterator[Result | UnreadableImageError]:
    """For each path in order, what `work` makes of it, or why it can't be read."""

    def one(path: str) -> Result | UnreadableImageError:
        try:
            with opened(path) as photograph:
                return work(photograph)
        except UnreadableImageError as error:
            return error.with_traceback(None)

    return ordered_map(one, paths, workers)


def decode(source: Source, short_side: int) -> Image.Image:
    """The first frame of `source`."""
    with opened(source) as photograph:
        return photograph.decode(short_side)


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except UnreadableImageError:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(_TOO_MANY_PIXELS) from error
    except Exception as error:  # decoders raise all kinds of errors on damaged files
        raise UnreadableImageError(f"damaged or incomplete; copy it again ({error})") from error


def _open(source: bytes | Image.Image | np.ndarray) -> Photograph:
    if isinstance(source, np.ndarray):
        return Photograph(b"", [lambda _: from_array(source)], source.size // 3)
    if isinstance(source, Image.Image):
        return Photograph(b"", [lambda _: ImageOps.exif_transpose(source)], 0)
    latest: _Latest = {}
    if is_dicom(source):
        data = dicom.parse(source)
        count = dicom.frame_count(data)
        _check_size(count, count * data.Rows * data.Columns)
        frames = [partial(_dicom_frame, data, latest, index) for index in range(count)]
        return Photograph(source, [*frames], data.Rows * data.Columns, dicom.header(data).eye)
    image = _header(source)
    sizes = _page_sizes(image)
    _check_size(len(sizes), sum(sizes.values()))
    pages = [partial(_page, source, latest, page) for page in sizes]
    return Photograph(source, [*pages], max(sizes.values()) * (image.format not in ("JPEG", "MPO")))


def _header(content: bytes) -> Image.Image:
    if not content:
        raise UnreadableImageError("the file is empty")
    if content.startswith(b"%PDF"):
        raise NotAPhotographError("not a photograph, but a PDF document")
    try:
        return Image.open(io.BytesIO(content), formats=_FORMATS)
    except UnidentifiedImageError as error:
        if content.startswith(b"PK"):
            reason = "an archive; unpack it, or give its path under a name that ends in .zip"
        elif is_image(content):
            reason = "damaged, or in a format that can't be read, such as HEIC; save it as JPEG"
        else:
            reason = "not a JPEG, PNG, TIFF, BMP, WebP, AVIF or DICOM image"
        raise UnreadableImageError(reason) from error


def _page_sizes(image: Image.Image) -> dict[int, int]:
    """The pixels of each page, but for previews, which are all that follows in a camera's JPEG."""
    sizes = {0: image.width * image.height}
    if image.format in ("JPEG", "MPO") or sizes[0] > MAX_PIXELS:
        return sizes
    pages = getattr(image, "n_frames", 1)
    _check_size(pages, 0)
    if image.format != "TIFF":
        return dict.fromkeys(range(pages), sizes[0])
    previews = set()
    for page in range(pages):
        image.seek(page)
        sizes[page] = image.width * image.height
        if image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:
            previews.add(page)
    return {page: size for page, size in sizes.items() if page not in previews} or sizes


def _check_size(frames: int, pixels: int) -> None:
    if frames > MAX_FRAMES:
        raise UnreadableImageError(f"more than {MAX_FRAMES} frames; export one at a time")
    if pixels > MAX_PIXELS:
        raise UnreadableImageError(_TOO_MANY_PIXELS)


def _page(content: bytes, latest: _Latest, page: int, short_side: int) -> Image.Image:
    image = _header(content)
    _check_size(1, image.width * image.height)
    image.seek(page)
    image.draft("RGB", (short_side, short_side))
    if (key := (page, image.size)) not in latest:
        latest.clear()
        if (found := _by_other_decoders(image, content, page)) is None:
            ImageOps.exif_transpose(found := image, in_place=True)
        latest[key] = found
    return latest[key]


def _by_other_decoders(image: Image.Image, content: bytes, page: int) -> Image.Image | None:
    """Colour of over 8 bits, of which Pillow keeps the high byte: black, for a 12-bit picture.

    Also a plain PNG, which libpng reads in three quarters of Pillow's time.
    """
    if image.mode not in ("RGB", "RGBA", "LA"):
        return None
    if image.format == "PNG" and (
        ";16" in str(getattr(image, "tile", "")) or _is_plain(image, content)
    ):
        import imagecodecs

        tags, found = Image.Exif(), from_array(imagecodecs.png_decode(content))
        tags.load(image.info.get("exif", b""))  # `getexif` would decode the picture again
    elif image.format == "TIFF" and max(image.getexif()[ExifTags.Base.BitsPerSample]) > 8:
        import tifffile

        with tifffile.TiffFile(io.BytesIO(content)) as file:
            held = file.pages[page]
            tags = image.getexif()
            found = from_array(np.moveaxis(held.asarray(), held.axes.index("S"), -1))
    else:
        return None
    found.info["icc_profile"] = image.info.get("icc_profile")
    found.getexif()[ExifTags.Base.Orientation] = tags.get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(found, in_place=True)
    return found


def _is_plain(png: Image.Image, content: bytes) -> bool:
    extras = (b"eXIf", b"Raw profile type", b"XML:com.adobe.xmp", b"acTL")
    return png.width > _SMALL_PNG and not any(mark in content for mark in extras)


def _dicom_frame(data: object, latest: _Latest, index: int, short_side: int) -> Image.Image:
    if (image := latest.get(index)) is None:
        if isinstance(frame := dicom.frame(data, index), bytes):
            image = _page(frame, latest if not index else {}, 0, short_side)
        else:
            latest.clear()
            image = latest[index] = from_array(frame)
    image.info["icc_profile"] = dicom.colour_profile(data) or image.info.get("icc_profile")
    return image
