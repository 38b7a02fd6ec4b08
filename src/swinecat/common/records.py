"""Arrays kept on disk for the length of a job, so that memory does not grow with the data."""

import shutil
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from swinecat.common.errors import SwinecatError


class Records:
    """Records of one size, in a nameless file: a kill leaves no photograph behind.

    The file is read, not mapped, and the system's cache keeps that fast. Any thread may read.
    """

    def __init__(self, dtype: np.dtype, expected: int, folder: Path, advice: str) -> None:
        if (needed := expected * dtype.itemsize) > shutil.disk_usage(folder).free:
            raise SwinecatError(
                f"The decoded images need {needed / 1e9:.1f} GB in {folder}. "
                f"Free some space, or {advice}."
            )
        self._dtype = dtype
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._lock = threading.Lock()

    def append(self, record: np.ndarray) -> None:
        with self._lock:
            self._file.seek(0, 2)
            self._file.write(record.tobytes())

    def read(self, indices: Iterable[int]) -> np.ndarray:
        size = self._dtype.itemsize
        offsets = [int(index) * size for index in indices]
        raw = np.empty((len(offsets), size), np.uint8)
        with self._lock:
            for row, offset in zip(raw, offsets, strict=True):
                self._file.seek(offset)
                self._file.readinto(row.data)
        return np.frombuffer(raw.data, self._dtype)

    def close(self) -> None:
        self._file.close()
