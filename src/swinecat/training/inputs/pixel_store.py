"""Photographs decoded once, and kept on disk for the length of a run."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from swinecat.common.errors import NotAPhotographError, UnreadableImageError
from swinecat.common.progress import log, track
from swinecat.common.records import Records
from swinecat.images.decode import Photograph, each_opened
from swinecat.images.find import Omission
from swinecat.images.preprocess import Framing
from swinecat.repeats.search import Search


class _Read(NamedTuple):
    checksum: str
    pixels: np.ndarray
    severities: np.ndarray
    levels: np.ndarray  # each colour's mean and mean square


class PixelStore:
    """The model's input for each readable path, on the disk of `scratch`.

    Attributes:
        kept: For each stored image, its index in `paths`.
        checksums: For each stored image, its file's checksum.
        severities: For each stored image, how near it is to failing each check of quality.
        left_out: The paths that are not stored; `unreadable` holds those that are at fault.
    """

    def __init__(
        self, paths: Sequence[str], framing: Framing, scratch: Path, search: Search | None = None
    ) -> None:
        """A `search` of the same paths is carried out on the way."""
        self.framing = framing
        self.kept: list[int] = []
        self.checksums: list[str] = []
        self.severities: list[np.ndarray] = []
        self.left_out: list[Omission] = []
        self.unreadable: list[Omission] = []
        self._levels = np.zeros((len(paths), 2, 3))
        image = np.dtype((np.uint8, (framing.size, framing.size, 3)))
        self._records = Records(image, len(paths), scratch, "choose --out on another disk")
        results = search.alongside(self._read) if search else each_opened(paths, self._read)
        for index, result in enumerate(track(results, "Reading", len(paths))):
            if isinstance(result, UnreadableImageError):
                log.warning("Left out %s: %s", paths[index], result)
                self.left_out.append(Omission(paths[index], str(result)))
                self.unreadable += self.left_out[-1:] * (
                    not isinstance(result, NotAPhotographError)
                )
                continue
            self._levels[len(self.kept)] = result.levels
            self._records.append(result.pixels)
            self.severities.append(result.severities)
            self.kept.append(index)
            self.checksums.append(result.checksum)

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
