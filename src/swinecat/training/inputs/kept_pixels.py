"""The decoded images of an unfinished run, which its resumption and its other processes read."""

import json
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from swinecat.common.version import __version__
from swinecat.folder.migrations import Json
from swinecat.images.preprocess import Framing
from swinecat.images.reading import digest_of_states

KEPT_FILES = "decoded-*"


class KeptPixels:
    """A file of pixels, and a note of what they are. A changed photograph makes both void."""

    def __init__(self, paths: Sequence[str], framing: Framing, folder: Path) -> None:
        self._pixels = folder / f"decoded-{digest_of_states(f'{__version__} {framing}', paths)}"
        self._note = self._pixels.with_suffix(".json")

    def begin(self) -> BinaryIO:
        self._note.unlink(missing_ok=True)
        return open(self._pixels, "wb", opener=_for_the_owner)

    def finish(self, facts: Json, check: int) -> BinaryIO:
        """`check` is the CRC-32 of all that was written."""
        with open(self._note, "w", encoding="ascii", opener=_for_the_owner) as note:
            json.dump({"check": check, "facts": facts}, note)
        return self._pixels.open("rb")

    def find(self) -> tuple[Json, BinaryIO] | None:
        """Checking the pixels here costs less than making sure that every run's reach the disk."""
        with suppress(OSError, ValueError, KeyError):
            note, check = json.loads(self._note.read_bytes()), 0
            with self._pixels.open("rb") as file:
                while piece := file.read(2**20):
                    check = zlib.crc32(piece, check)
            if check == note["check"]:
                return note["facts"], self._pixels.open("rb")
        return None


@contextmanager
def keeping_pixels(folder: Path) -> Iterator[None]:
    """They are deleted at the end, unless the run is interrupted or killed."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except Exception:
        _delete(folder)
        raise
    _delete(folder)


def _delete(folder: Path) -> None:
    with suppress(OSError):  # it holds other files
        for file in folder.glob(KEPT_FILES):
            file.unlink()
        folder.rmdir()


def _for_the_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
