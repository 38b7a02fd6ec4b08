"""Finding the photographs in a folder or an archive, and accounting for every other file."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from swinecat.common.errors import UnreadableImageError
from swinecat.common.progress import log
from swinecat.common.text import count
from swinecat.images import dicom
from swinecat.images.archives import entry_names, is_archive_name
from swinecat.images.kinds import is_dicom, is_image, is_image_name, is_overlay
from swinecat.images.reading import file_size, first_bytes

_SYSTEM = {
    *("dicomdir", "thumbs.db", "desktop.ini", "__macosx", "@eadir", "@__thumb", "@recycle"),
    *("#recycle", "$recycle.bin", "system volume information"),
}


class Omission(NamedTuple):
    """A file, folder or row that gets no answer."""

    image: str
    reason: str


def is_folder(path: str) -> bool:
    """Whether `path` holds other files."""
    return os.path.isdir(path) or (is_archive_name(path) and file_size(path) is not None)


def find_images(folder: str, passed_over: list[Omission] | None = None) -> Iterator[str]:
    """Yield the photographs at any depth, sorted by name. All else is added to `passed_over`.

    What can't be listed is yielded itself, so that reading it reports the reason.
    """
    for found in _walk(folder, frozenset()):
        if isinstance(found, str):
            yield found
        elif passed_over is not None:
            passed_over.append(found)


def name_omissions(omissions: Sequence[Omission]) -> None:
    by_reason = defaultdict(list)
    for name, reason in omissions:
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        log.warning("Passed over %s (%s): %s", count(len(names), "item"), reason, ", ".join(names))


def _walk(folder: str, above: frozenset[Path]) -> Iterator[str | Omission]:
    real = Path(os.path.realpath(folder))
    if any(walked.is_relative_to(real) for walked in above):
        yield Omission(folder, "a link back to a folder above it")
        return
    try:
        names = _names(folder)
    except (OSError, UnreadableImageError):
        yield folder
        return
    if not names and is_archive_name(folder):
        yield Omission(folder, "an empty archive")
    prefix = folder.rstrip(os.sep) + os.sep
    for name in names:
        path = prefix + name.rstrip("/")
        if any(part.startswith(".") or part.lower() in _SYSTEM for part in name.split("/")):
            yield Omission(path, "hidden, or the system's own")
        elif name.endswith("/") or is_archive_name(name):
            yield from _walk(path, above | {real})
        else:
            yield Omission(path, reason) if (reason := _why_not(path)) else path


def _names(folder: str) -> list[str]:
    """With a slash after each folder's."""
    if not os.path.isdir(folder):
        return entry_names(folder)
    with os.scandir(folder) as entries:
        # An entry's own test raises for a link that loops.
        return sorted(
            entry.name + "/" * (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir())
            for entry in entries
        )


def _why_not(path: str) -> str | None:
    """Why a file is not to be read as a photograph; None if it is."""
    if path.lower().endswith((".jpg", ".jpeg")):  # nearly all, so they are not opened twice
        return None
    start = first_bytes(path)
    if is_dicom(start):
        return dicom.read_header(path).other_kind
    if is_overlay(start):
        return "a heat map that `explain` drew"
    if is_image_name(path):
        return None
    if is_image(start):  # `.bak` or `.dng` is as a rule a second copy
        bare = not any(map(str.isalpha, Path(path).suffix))
        return None if bare else "an image with another extension; give it by name to read it"
    return "not a photograph" if start or file_size(path) == 0 else "a link or file that won't open"
