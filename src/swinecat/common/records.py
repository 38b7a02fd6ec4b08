"""Arrays kept on disk for the length of a job, so that memory does not grow with the data."""

import shutil
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from swinecat.common.errors import SwinecatError


def check_room(needed: int, folder: Path, advice: str) -> None:
    if needed > shutil.disk_usage(folder).free:
        raise SwinecatError(
            f"The decoded images need {needed / 1e9:.1f} GB in {folder}. "
            f"Free some space, or {advice}."
        )


class Records:
    """Records of one size, in a file that it closes.

    The file is read, not mapped, and the system's cache keeps that fast. Any thread may read.
    """

    def __init__(self, dtype: np.dtype, file: Any) -> None:
        self._dtype, self._file, self._lock = dtype, file, threading.Lock()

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
