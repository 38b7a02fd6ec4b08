"""One pass over some files that finds which show the same eye. Its result is cached."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import cv2
from scipy.cluster.hierarchy import DisjointSet
from threadpoolctl import threadpool_limits

from swinecat.common.cache import cache_folder
from swinecat.common.errors import NotAPhotographError, UnreadableImageError
from swinecat.common.files import write_text
from swinecat.common.groups import leaders, linked, members
from swinecat.common.parallel import ordered_map
from swinecat.common.progress import log, track
from swinecat.common.text import count
from swinecat.common.version import __version__
from swinecat.images.camera import camera_traits
from swinecat.images.decode import opened
from swinecat.images.reading import file_state
from swinecat.repeats.align import Match
from swinecat.repeats.map_store import MapStore
from swinecat.repeats.matching import Link, find_links
from swinecat.repeats.vessel_maps import SIZE, VesselMap, map_vessels

_METHOD = 1  # raise it when a change could alter the result, so that the cache is passed by


@dataclass(frozen=True)
class File:
    """A readable file's checksum and traits, or the reason why it has none."""

    checksum: str | None = None
    traits: dict[str, str] | None = None
    problem: str | None = None
    is_sound: bool = False  # though it holds no photograph


@dataclass(frozen=True)
class Repeats:
    """`files` has an entry for each path, and `links` refers to those."""

    files: list[File]
    links: list[Link]

    def eyes(self, *, copies_only: bool = False) -> list[int]:
        """A number for each file, which those of one eye share."""
        groups = DisjointSet(range(len(self.files)))
        for link in self.links:
            if link.match.is_copy or not copies_only:
                groups.merge(link.first, link.second)
        return linked(leaders(groups), [file.checksum for file in self.files])

    def mirrored(self) -> list[bool]:
        """Two files of one eye differ in this if one is the other's mirror image."""
        count = len(self.files)
        sides = DisjointSet(range(2 * count))  # each file, and its mirror image
        copies = members(file.checksum for file in self.files)
        pairs = [(group[0], other, False) for group in copies for other in group[1:]]
        for first, second, turned in pairs + [(a, b, m.mirrored) for a, b, m in self.links]:
            sides.merge(first, second + count * turned)
            sides.merge(first + count, second + count * (not turned))
        lowest = leaders(sides)
        return [lowest[index] > lowest[index + count] for index in range(count)]


def find_repeats(paths: Sequence[str]) -> Repeats:
    folder = cache_folder()
    cached = folder / f"repeats-{_state(paths)}.json" if folder else None
    if cached:
        with suppress(OSError, ValueError, KeyError, TypeError):  # absent or damaged: make it anew
            saved = json.loads(cached.read_bytes())
            links = [Link(first, second, Match(*match)) for first, second, match in saved["links"]]
            return Repeats([File(**file) for file in saved["files"]], links)
    found = _search(paths, folder or Path(tempfile.gettempdir()))
    if cached:
        rows = [(link.first, link.second, astuple(link.match)) for link in found.links]
        write_text(cached, json.dumps({"files": list(map(asdict, found.files)), "links": rows}))
    return found


def _state(paths: Sequence[str]) -> str:
    """Changes whenever one of the files does."""
    digest = hashlib.sha256(f"{__version__} {_METHOD}".encode())
    for path in paths:
        digest.update(ascii((Path(path).name, file_state(path))).encode())
    return digest.hexdigest()[:32]


def _search(paths: Sequence[str], scratch: Path) -> Repeats:
    log.info("Looking for repeats of one eye among %s", count(len(paths), "image"))
    files: list[File] = []
    stored: dict[str, tuple[int, int]] = {}  # a checksum's place on the store, and its first file
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # there is a thread of ours for each core
    try:
        with closing(MapStore(len(paths), scratch)) as store, threadpool_limits(1, "blas"):
            for file, vessels in track(ordered_map(_read, paths), "Tracing vessels", len(paths)):
                if vessels and file.checksum and file.checksum not in stored:
                    stored[file.checksum] = len(stored), len(files)
                    store.add(vessels)
                files.append(file)
            # In order of content, so that the files' names and order have no effect.
            order = [stored[key] for key in sorted(stored)]
            links = find_links(len(order), lambda i: store[order[i][0]]) if len(order) > 1 else []
    finally:
        cv2.setNumThreads(threads)
    return Repeats(files, [Link(order[a][1], order[b][1], match) for a, b, match in links])


def _read(path: str) -> tuple[File, VesselMap | None]:
    try:
        with opened(path) as photograph:
            image = photograph.decode(SIZE)
            file = File(photograph.checksum, camera_traits(photograph.content))
    except UnreadableImageError as error:
        return File(problem=str(error), is_sound=isinstance(error, NotAPhotographError)), None
    return file, map_vessels(image)
