"""Vessel maps on disk."""

import tempfile
from pathlib import Path

import numpy as np

from swinecat.common.records import Records, check_room
from swinecat.repeats.vessel_maps import KEYPOINTS, SHRINK, SIZE, VesselMap

_RECORD = np.dtype(
    [
        ("count", np.int32),
        ("points", np.float32, (KEYPOINTS, 2)),
        ("descriptors", np.uint8, (KEYPOINTS, 128)),
        ("detail", np.uint8, (SIZE, SIZE)),
        ("shading", np.uint8, (SIZE // SHRINK, SIZE // SHRINK)),
    ]
)


class MapStore:
    def __init__(self, expected: int, folder: Path) -> None:
        check_room(expected * _RECORD.itemsize, folder, "set SWINECAT_CACHE to another disk")
        # A nameless file, so that a kill leaves no photograph behind.
        self._records = Records(_RECORD, tempfile.TemporaryFile(dir=folder))  # noqa: SIM115

    def add(self, vessels: VesselMap) -> None:
        record, count = np.zeros((), _RECORD), len(vessels.points)
        record["count"], record["detail"], record["shading"] = (
            count,
            vessels.detail,
            vessels.shading,
        )
        record["points"][:count], record["descriptors"][:count] = (
            vessels.points,
            vessels.descriptors,
        )
        self._records.append(record)

    def __getitem__(self, index: int) -> VesselMap:
        (record,) = self._records.read([index])
        points, descriptors = (
            record[name][: record["count"]] for name in ("points", "descriptors")
        )
        return VesselMap(record["detail"], record["shading"], points, descriptors)

    def close(self) -> None:
        self._records.close()
