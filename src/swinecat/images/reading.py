"""The bytes of a photograph's file, on the disk or in an archive."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from swinecat.common.errors import UnreadableImageError
from swinecat.images import archives


def read_file(path: str | os.PathLike[str], most: int | None = None) -> bytes:
    """The whole file, or its first `most` bytes."""
    if inside := archives.entry(os.fspath(path)):
        if most is None and archives.is_archive_name(inside[1].filename):
            archives.entry_names(os.fspath(path))  # its own fault is the better reason
        return archives.read_entry(*inside, most)
    file = Path(path)
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise UnreadableImageError("not a file, or a folder that can't be opened")
        if most is None and archives.is_archive_name(file.name):
            archives.entry_names(str(file))  # its own fault is the better reason
        if most is None and status.st_size > archives.MAX_BYTES:
            raise UnreadableImageError(archives.TOO_LARGE)
        with file.open("rb") as stream:
            return stream.read(most)
    except OSError as error:
        raise UnreadableImageError(str(error.strerror).lower()) from error
    except ValueError as error:
        raise UnreadableImageError("not a possible file name") from error


def first_bytes(path: str, most: int = 256) -> bytes:
    """Enough of a file to tell its kind; nothing if it can't be read."""
    with suppress(UnreadableImageError):
        return read_file(path, most)
    return b""


def file_size(path: str) -> int | None:
    """None where there is no such file."""
    with suppress(UnreadableImageError, OSError, ValueError):
        if inside := archives.entry(path):
            return inside[1].file_size
        if stat.S_ISREG((status := Path(path).stat()).st_mode):
            return status.st_size
    return None


def file_state(path: str) -> str | None:
    """Text that changes whenever the file does; None where there is no such file."""
    try:
        status = Path(outer := archives.outer_file(path)).stat()
    except (OSError, ValueError):
        return None
    times = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    return f"{status.st_ino} {status.st_size} {times}{path[len(outer) :]}"


def digest_of_states(
    method: str, paths: Iterable[str], state: Callable[[str], object] = file_state
) -> str:
    """Changes whenever one of the files does, or the `method` that is applied to them."""
    digest = hashlib.sha256(method.encode())
    for path in paths:
        digest.update(ascii((Path(path).name, state(path))).encode())
    return digest.hexdigest()[:32]


def absolute(path: str | os.PathLike[str]) -> str:
    """Links are not followed, since a link's own name may say whose eye it is."""
    return os.path.abspath(path)  # noqa: PTH100


def checksum(content: bytes) -> str:
    """What stands for an image wherever its name must not: 64 bits of its file's SHA-256."""
    return hashlib.sha256(content).hexdigest()[:16]
