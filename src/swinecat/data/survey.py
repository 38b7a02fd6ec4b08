"""One pass over some files that finds which show the same eye. Its result is cached."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from swinecat import __version__
from swinecat.cache import cache_folder
from swinecat.data.eyes.align import Match
from swinecat.data.eyes.matching import Link, find_links
from swinecat.data.eyes.prints import SIZE, Print, take_print
from swinecat.data.eyes.shelf import Shelf
from swinecat.data.groups import Groups, linked
from swinecat.errors import UnreadableImageError
from swinecat.files import write_text
from swinecat.images.camera import camera_traits
from swinecat.images.decode import checksum, decode, read_file
from swinecat.parallel import ordered_map
from swinecat.progress import log, track
from swinecat.text import count

_METHOD = 1  # raise it when a change could alter a survey, so that cached ones are not reused


@dataclass(frozen=True)
class File:
    """A readable file's checksum and traits, or the reason why it has none."""

    checksum: str | None = None
    traits: dict[str, str] | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Survey:
    """`files` has an entry for each path, and `links` refers to those."""

    files: list[File]
    links: list[Link]

    def eyes(self, *, copies_only: bool = False) -> list[int]:
        """A number for each file, which those of one eye share."""
        groups = Groups(len(self.files))
        for link in self.links:
            if link.match.is_copy or not copies_only:
                groups.join(link.first, link.second)
        return linked(groups.leaders(), [file.checksum for file in self.files])


def survey(paths: Sequence[str]) -> Survey:
    folder = cache_folder()
    cached = folder / f"survey-{_state(paths)}.json" if folder else None
    if cached:
        with suppress(OSError, ValueError, KeyError, TypeError):  # absent or damaged: make it anew
            saved = json.loads(cached.read_bytes())
            links = [Link(first, second, Match(*match)) for first, second, match in saved["links"]]
            return Survey([File(**file) for file in saved["files"]], links)
    found = _survey(paths, folder or Path(tempfile.gettempdir()))
    if cached:
        rows = [(link.first, link.second, astuple(link.match)) for link in found.links]
        write_text(cached, json.dumps({"files": list(map(asdict, found.files)), "links": rows}))
    return found


def _state(paths: Sequence[str]) -> str:
    """Changes whenever one of the files does."""
    digest = hashlib.sha256(f"{__version__} {_METHOD}".encode())
    for path in paths:
        state = None
        with suppress(OSError, ValueError):
            status = Path(path).stat()
            state = (
                status.st_dev,
                status.st_ino,
                status.st_size,
                status.st_mtime_ns,
                status.st_ctime_ns,
            )
        digest.update(ascii((Path(path).name, state)).encode())
    return digest.hexdigest()[:32]


def _survey(paths: Sequence[str], scratch: Path) -> Survey:
    log.info("Looking for repeats of one eye among %s", count(len(paths), "image"))
    files: list[File] = []
    shelved: dict[str, tuple[int, int]] = {}  # a checksum's place on the shelf, and its first file
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # there is a thread of ours for each core
    try:
        with closing(Shelf(len(paths), scratch)) as shelf, threadpool_limits(1, "blas"):
            for file, print_ in track(ordered_map(_read, paths), "Tracing vessels", len(paths)):
                if print_ and file.checksum and file.checksum not in shelved:
                    shelved[file.checksum] = len(shelved), len(files)
                    shelf.add(print_)
                files.append(file)
            # In order of content, so that the files' names and order have no effect.
            order = [shelved[key] for key in sorted(shelved)]
            links = find_links(len(order), lambda i: shelf[order[i][0]]) if len(order) > 1 else []
    finally:
        cv2.setNumThreads(threads)
    return Survey(files, [Link(order[a][1], order[b][1], match) for a, b, match in links])


def _read(path: str) -> tuple[File, Print | None]:
    try:
        content = read_file(path)
        image = decode(content, SIZE)
    except UnreadableImageError as error:
        return File(problem=str(error)), None
    return File(checksum(content), camera_traits(content)), take_print(image)
