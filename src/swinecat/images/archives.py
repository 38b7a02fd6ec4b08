"""ZIP archives as folders: an entry has a path like `visit.zip/right.png`, and is not unpacked."""

import functools
import io
import os
import re
import zlib
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from swinecat.common.errors import UnreadableImageError

MAX_BYTES = 512 * 2**20  # of one file, in an archive or not
MAX_DEPTH = 2
MAX_ENTRIES = 500_000
MAX_GROWTH = 200  # times the archive's own size, once it unpacks to over MAX_BYTES

TOO_LARGE = f"larger than {MAX_BYTES >> 20} MB; save a smaller copy"
_INSIDE = re.compile(r"\.zip(?=[/\\])", re.IGNORECASE)
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class Archive(NamedTuple):
    file: ZipFile
    entries: dict[str, ZipInfo]
    depth: int


def is_archive_name(name: str) -> bool:
    return name.lower().endswith(".zip")


def outer_file(path: str) -> str:
    """The file on the disk that holds `path`: its outermost archive, or itself."""
    heads = (path[: end.end()] for end in _INSIDE.finditer(path))
    return next(filter(os.path.isfile, heads), path)


def entry_names(path: str) -> list[str]:
    """The files in the archive at `path`, which may itself be in one."""
    return sorted(_open(path).entries, key=lambda name: name.split("/"))


def entry(path: str) -> tuple[Archive, ZipInfo] | None:
    """The entry that `path` names, if it names one."""
    if (outer := outer_file(path)) == path:
        return None
    for end in reversed([*_INSIDE.finditer(path, len(outer) - 4)]):
        head, name = path[: end.end()], path[end.end() + 1 :].replace("\\", "/")
        if head == outer or entry(head):
            archive = _open(head)
            return (archive, archive.entries[name]) if name in archive.entries else None
    return None


def read_entry(archive: Archive, info: ZipInfo, most: int | None = None) -> bytes:
    if info.flag_bits & 1 or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UnreadableImageError("in an encrypted or unusual ZIP archive; unpack it first")
    if most is None and info.file_size > MAX_BYTES:
        raise UnreadableImageError(TOO_LARGE)
    try:
        with archive.file.open(info) as stream:
            return stream.read(most or info.file_size + 1)
    except _DAMAGE as error:
        raise UnreadableImageError(f"in a damaged ZIP archive; copy it again ({error})") from error


def _open(path: str) -> Archive:
    try:
        state = Path(outer_file(path)).stat()
        return _opened(path, (state.st_ino, state.st_size, state.st_mtime_ns))
    except _DAMAGE as error:
        raise UnreadableImageError(f"no whole ZIP archive; copy it again ({error})") from error


@functools.lru_cache(4)
def _opened(path: str, state: tuple[int, int, int]) -> Archive:
    if inside := entry(path):
        depth, size = inside[0].depth + 1, inside[1].compress_size
        if depth > MAX_DEPTH:
            raise UnreadableImageError(f"ZIP archives over {MAX_DEPTH} deep; unpack the outer one")
        file = ZipFile(io.BytesIO(read_entry(*inside)))
    else:
        depth, size, file = 1, state[1], ZipFile(path)
    files = [info for info in file.infolist() if not info.is_dir()]
    unpacked = sum(info.file_size for info in files)
    if len(files) > MAX_ENTRIES or unpacked > max(MAX_BYTES, MAX_GROWTH * size):
        raise UnreadableImageError(
            f"a ZIP archive of over {MAX_ENTRIES:,} files, or that unpacks to over {MAX_GROWTH} "
            "times its size; unpack it first"
        )
    entries, repeats = {}, Counter[str]()
    for info in files:
        parts = re.split(r"[/\\]", info.filename)
        name = PurePosixPath(*[part for part in parts if part.strip(".")] or ["unnamed"])
        repeats[str(name)] += 1
        if (number := repeats[str(name)]) > 1:  # an archive can hold one name twice
            name = name.with_stem(f"{name.stem} ({number})")
        entries[str(name)] = info
    return Archive(file, entries, depth)
