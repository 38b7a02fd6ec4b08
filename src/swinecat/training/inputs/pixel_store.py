"""Photographs decoded once, and kept on disk for the length of a run."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np

from swinecat.common.errors import NotAPhotographError, UnreadableImageError
from swinecat.common.progress import log, track
from swinecat.common.records import Records, check_room
from swinecat.folder.migrations import Json
from swinecat.images.decode import Photograph, each_opened
from swinecat.images.find import Omission
from swinecat.images.preprocess import Framing
from swinecat.repeats.search import Search
from swinecat.training.inputs.kept_pixels import KeptPixels


class _Read(NamedTuple):
    checksum: str
    pixels: np.ndarray
    severities: np.ndarray
    levels: np.ndarray  # each colour's mean and mean square


class PixelStore:
    """The model's input for each readable path, in a file in `folder`. One that is there is used.

    Attributes:
        kept: For each stored image, its index in `paths`.
        checksums: For each stored image, its file's checksum.
        severities: For each stored image, how near it is to failing each check of quality.
        left_out: The paths that are not stored; `unreadable` holds those that are at fault.
    """

    def __init__(
        self, paths: Sequence[str], framing: Framing, folder: Path, search: Search | None = None
    ) -> None:
        """A `search` of the same paths is carried out on the way."""
        self.framing = framing
        image = np.dtype((np.uint8, (framing.size, framing.size, 3)))
        place = KeptPixels(paths, framing, folder)
        if not (found := place.find()):
            check_room(len(paths) * image.itemsize, folder, "choose --out on another disk")
            found = self._decode(paths, place, search)
        facts, self._records = found[0], Records(image, found[1])
        self.kept: list[int] = facts["kept"]
        self.checksums: list[str] = facts["checksums"]
        self.severities = list(np.array(facts["severities"], np.float32))
        self._levels = np.array(facts["levels"])
        self.left_out: list[Omission] = []
        self.unreadable: list[Omission] = []
        for index, reason, at_fault in facts["left_out"]:
            log.warning("Left out %s: %s", paths[index], reason)
            self.left_out.append(Omission(paths[index], reason))
            self.unreadable += self.left_out[-1:] * at_fault

    def _decode(
        self, paths: Sequence[str], place: KeptPixels, search: Search | None
    ) -> tuple[Json, BinaryIO]:
        names = ("kept", "checksums", "severities", "levels", "left_out")
        facts: Json = {name: [] for name in names}
        results = search.alongside(self._read) if search else each_opened(paths, self._read)
        check = 0
        with place.begin() as file:
            for index, result in enumerate(track(results, "Reading", len(paths))):
                if isinstance(result, UnreadableImageError):
                    at_fault = not isinstance(result, NotAPhotographError)
                    facts["left_out"].append((index, str(result), at_fault))
                    continue
                file.write(result.pixels.data)
                check = zlib.crc32(result.pixels.data, check)
                facts["kept"].append(index)
                facts["checksums"].append(result.checksum)
                facts["severities"].append(result.severities.tolist())
                facts["levels"].append(result.levels.tolist())
        return facts, place.finish(facts, check)

    def _read(self, photograph: Photograph) -> _Read:
        """Of several frames, the first that passes the usual checks or, failing any, the best."""
        frames, checksum = self.framing.frames(photograph), photograph.checksum
        framed = min(frames, key=lambda frame: max(1, frame.severities.max()))
        mean, spread = np.array(cv2.meanStdDev(framed.pixels))[..., 0] / 255
        return _Read(
            checksum, framed.pixels, framed.severities, np.stack([mean, mean**2 + spread**2])
        )

    def batch(self, indices: Iterable[int]) -> np.ndarray:
        """The pixels of some stored images: N x size x size x 3, uint8."""
        return self._records.read(indices)

    def mean_and_std(self, indices: np.ndarray) -> tuple[list[float], list[float]]:
        """Each colour's mean and standard deviation over some images, on a scale of 0 to 1."""
        mean, square = self._levels[indices].mean(axis=0)
        std = np.sqrt(np.maximum(square - mean**2, 1e-4))  # a flat channel must not divide by 0
        return mean.round(5).tolist(), std.round(5).tolist()

    def close(self) -> None:
        self._records.close()
