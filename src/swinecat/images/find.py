"""Finding the photographs in a folder."""

import os
import re
from collections.abc import Iterator

# With formats that we can't decode, so that such a file gets an error and is not passed over.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif"),
    *(".ppm", ".pgm", ".jp2", ".dcm", ".heic"),
)
_SYSTEM_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "system volume information"}


def names_images(folder: str) -> bool:
    """Whether a folder's name says only that images are in it, like `1. Original Images`."""
    return bool(re.search(r"image|img|photo|picture|fundus", folder, re.IGNORECASE))


def is_image_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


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
                if not entry.name.startswith(".") and entry.name.lower() not in _SYSTEM_FOLDERS
            )
    except OSError:
        yield folder
        return
    prefix = folder.rstrip(os.sep) + os.sep
    for name in names:
        if name.endswith(os.sep):
            yield from find_images(prefix + name, _above | {real})
        elif is_image_name(name):
            yield prefix + name
