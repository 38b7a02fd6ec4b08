"""Prints on disk."""

from pathlib import Path

import numpy as np

from swinecat.data.eyes.prints import KEYPOINTS, SHRINK, SIZE, Print
from swinecat.data.records import Records

_RECORD = np.dtype(
    [
        ("count", np.int32),
        ("points", np.float32, (KEYPOINTS, 2)),
        ("descriptors", np.uint8, (KEYPOINTS, 128)),
        ("detail", np.uint8, (SIZE, SIZE)),
        ("shading", np.uint8, (SIZE // SHRINK, SIZE // SHRINK)),
    ]
)


class Shelf:
    def __init__(self, expected: int, folder: Path) -> None:
        self._records = Records(_RECORD, expected, folder, "set SWINECAT_CACHE to another disk")

    def add(self, print_: Print) -> None:
        record, count = np.zeros((), _RECORD), len(print_.points)
        record["count"], record["detail"], record["shading"] = count, print_.detail, print_.shading
        record["points"][:count], record["descriptors"][:count] = print_.points, print_.descriptors
        self._records.append(record)

    def __getitem__(self, index: int) -> Print:
        (record,) = self._records.read([index])
        points, descriptors = (
            record[name][: record["count"]] for name in ("points", "descriptors")
        )
        return Print(record["detail"], record["shading"], points, descriptors)

    def close(self) -> None:
        self._records.close()
