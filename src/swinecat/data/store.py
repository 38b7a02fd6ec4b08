"""Photographs decoded once, and kept on disk for the length of a run."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from swinecat.data.records import Records
from swinecat.errors import UnreadableImageError
from swinecat.images.decode import checksum, read_file
from swinecat.images.preprocess import Framed, Framing
from swinecat.parallel import ordered_map
from swinecat.progress import log, track


class PixelStore:
    """The model's input for each readable path, on the disk of `scratch`.

    Attributes:
        kept: For each stored image, its index in `paths`.
        checksums: For each stored image, its file's checksum.
        strains: For each stored image, how near it is to failing each check of quality.
        unreadable: The reason for each path that was left out.
    """

    def __init__(self, paths: Sequence[str], framing: Framing, scratch: Path) -> None:
        self.framing = framing
        self.kept: list[int] = []
        self.checksums: list[str] = []
        self.strains: list[np.ndarray] = []
        self.unreadable: dict[str, str] = {}
        self._levels = np.zeros((len(paths), 2, 3))
        image = np.dtype((np.uint8, (framing.size, framing.size, 3)))
        self._records = Records(image, len(paths), scratch, "choose --out on another disk")
        for index, result in enumerate(
            track(ordered_map(self._read, paths), "Reading", len(paths))
        ):
            if isinstance(result, str):
                log.warning("Left out %s: %s", paths[index], result)
                self.unreadable[paths[index]] = result
                continue
            key, framed, self._levels[len(self.kept)] = result
            self._records.append(framed.pixels)
            self.strains.append(framed.strains)
            self.kept.append(index)
            self.checksums.append(key)

    def _read(self, path: str) -> tuple[str, Framed, np.ndarray] | str:
        try:
            content = read_file(path)
            framed = self.framing.frames(content)[0]
        except UnreadableImageError as error:
            return str(error)
        planes = np.ascontiguousarray(framed.pixels.reshape(-1, 3).T) / np.float32(255)
        return checksum(content), framed, np.stack([planes.mean(1), np.square(planes).mean(1)])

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
