"""One pass over some files that finds which show the same eye. Its result is cached."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import cv2
from scipy.cluster.hierarchy import DisjointSet
from threadpoolctl import threadpool_limits

from swinecat.common.cache import cache_folder
from swinecat.common.errors import NotAPhotographError, UnreadableImageError
from swinecat.common.files import write_text
from swinecat.common.groups import leaders, linked, members
from swinecat.common.progress import log, track
from swinecat.common.text import count
from swinecat.common.version import __version__
from swinecat.images.camera import camera_traits
from swinecat.images.decode import Photograph, Result, each_opened
from swinecat.images.reading import digest_of_states
from swinecat.repeats.align import Match
from swinecat.repeats.map_store import MapStore
from swinecat.repeats.matching import Link, find_links
from swinecat.repeats.vessel_maps import SIZE, VesselMap, map_vessels

_METHOD = 2  # raise it when a change could alter the result, so that the cache is passed by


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


class Search:
    """The search among some files, which may share its one reading of them with other work."""

    def __init__(self, paths: Sequence[str], *, as_of: str | None = None) -> None:
        """`as_of` is an earlier release, whose result is taken if the cache still has it."""
        self._paths, self._folder = paths, cache_folder()
        self._name = f"repeats-{digest_of_states(f'{__version__} {_METHOD}', paths)}.json"
        earlier = as_of and self._cached(
            f"survey-{digest_of_states(f'{as_of} 1', paths, _stat)}.json"
        )
        self._found = earlier or self._cached(self._name)

    def result(self) -> Repeats:
        if not self._found:
            self._found = self._cached(self._name)  # another process may have searched meanwhile
        if not self._found:
            for _ in track(self.alongside(lambda _: None), "Tracing vessels", len(self._paths)):
                pass
        assert self._found
        return self._found

    def alongside(
        self, work: Callable[[Photograph], Result], workers: int | None = None
    ) -> Iterator[Result | UnreadableImageError]:
        """`each_opened` for the files. When it has run to its end, so has the search."""
        if self._found:
            yield from each_opened(self._paths, work, workers)
            return
        log.info("Looking for repeats of one eye among %s", count(len(self._paths), "image"))
        files: list[File] = []
        stored: dict[str, tuple[int, int]] = {}  # a checksum's place in the store, and first file
        scratch = self._folder or Path(tempfile.gettempdir())
        with closing(MapStore(len(self._paths), scratch)) as store, _one_thread_each():
            for found in each_opened(self._paths, lambda own: (work(own), *_trace(own)), workers):
                if isinstance(found, UnreadableImageError):
                    sound = isinstance(found, NotAPhotographError)
                    files.append(File(problem=str(found), is_sound=sound))
                    yield found
                    continue
                result, file, vessels = found
                if file.checksum and file.checksum not in stored:
                    stored[file.checksum] = len(stored), len(files)
                    store.add(vessels)
                files.append(file)
                yield result
            # In order of content, so that the files' names and order have no effect.
            order = [stored[key] for key in sorted(stored)]
            links = find_links(len(order), lambda i: store[order[i][0]]) if len(order) > 1 else []
        self._keep(Repeats(files, [Link(order[a][1], order[b][1], own) for a, b, own in links]))

    def _keep(self, found: Repeats) -> None:
        self._found = found
        if self._folder:
            rows = [(link.first, link.second, astuple(link.match)) for link in found.links]
            saved = {"files": list(map(asdict, found.files)), "links": rows}
            write_text(self._folder / self._name, json.dumps(saved))

    def _cached(self, name: str) -> Repeats | None:
        with suppress(OSError, ValueError, KeyError, TypeError):  # absent or damaged: make it anew
            saved = json.loads((self._folder / name).read_bytes()) if self._folder else {}
            links = [Link(first, second, Match(*match)) for first, second, match in saved["links"]]
            return Repeats([File(**file) for file in saved["files"]], links)
        return None


def find_repeats(paths: Sequence[str]) -> Repeats:
    return Search(paths).result()


def _stat(path: str) -> tuple[int, ...] | None:
    """A file's state, as releases up to 0.2.0 took it."""
    with suppress(OSError, ValueError):
        own = Path(path).stat()
        return own.st_dev, own.st_ino, own.st_size, own.st_mtime_ns, own.st_ctime_ns
    return None


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """There is a thread of ours for each core."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        cv2.setNumThreads(threads)


def _trace(photograph: Photograph) -> tuple[File, VesselMap]:
    vessels = map_vessels(photograph.decode(SIZE))
    return File(photograph.checksum, camera_traits(photograph.content)), vessels
