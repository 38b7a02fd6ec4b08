"""Finding the photographs in a folder."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# With formats that we can't decode, so that such a file gets an error and is not passed over.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif"),
    *(".ppm", ".pgm", ".jp2", ".dcm", ".dicom", ".heic"),
)
_SIGNATURES = re.compile(rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}", re.DOTALL)
_CLUTTER = {"dicomdir", "__macosx", "@eadir", "$recycle.bin", "system volume information"}


def names_images(folder: str) -> bool:
    """Whether a folder's name says only that images are in it, like `1. Original Images`."""
    return bool(re.search(r"image|img|photo|picture|fundus", folder, re.IGNORECASE))


def is_image_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_dicom(start: bytes) -> bool:
    return start[128:132] == b"DICM"


def first_bytes(path: str) -> bytes:
    """Enough of a file to tell its kind; nothing if it is no file or can't be read."""
    if os.path.isfile(path):  # opening a pipe would wait for ever
        with suppress(OSError), Path(path).open("rb", buffering=0) as file:
            return file.read(132)
    return b""


def _is_unnamed_image(path: str) -> bool:
    """DICOM under any name. Others only with no extension: `.bak` or `.dng` would be repeats."""
    start = first_bytes(path)
    bare = not any(map(str.isalpha, Path(path).suffix))
    return is_dicom(start) or (bare and bool(_SIGNATURES.match(start)))


def find_images(folder: str, _above: frozenset[str] = frozenset()) -> Iterator[str]:
    """Yield the images at any depth, sorted by name, without hidden and system files.

    A folder that can't be listed is yielded itself, so that reading it reports the reason.
    """
    real = os.path.realpath(folder)
    if real in _above:  # a link back to a folder above
        return
    try:
        with os.scandir(folder) as entries:
            names = sorted(
                entry.name + os.sep * entry.is_dir()
                for entry in entries
                if not entry.name.startswith(".") and entry.name.lower() not in _CLUTTER
            )
    except OSError:
        yield folder
        return
    prefix = folder.rstrip(os.sep) + os.sep
    for name in names:
        if name.endswith(os.sep):
            yield from find_images(prefix + name, _above | {real})
        elif is_image_name(name) or _is_unnamed_image(prefix + name):
            yield prefix + name
