"""The IMAGES of `predict`, `explain` and `screen`: files, folders, and tables that list files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.data.readers.options import TABLES, DataOptions, check_options
from swinecat.data.samples import Dataset, Sample
from swinecat.images.find import Omission, find_images, is_folder, name_omissions


def read_photographs(given: Any, options: DataOptions) -> Dataset:
    """The photographs, in order, of one or several paths or DataFrames."""
    check_options(options)
    samples: list[Sample] = []
    passed_over: list[Omission] = []
    tables: list[Path] = []
    several = isinstance(given, Sequence) and not isinstance(given, str)
    for item in given if several else [given]:
        path = os.fspath(item) if isinstance(item, str | os.PathLike) else None
        if path is None or (path.lower().endswith(TABLES) and os.path.isfile(path)):
            from swinecat.data.readers.dataset import read_data

            table = read_data(item, options, labels="ignored")
            samples += table.samples
            passed_over += table.passed_over
            tables += table.tables
        elif is_folder(path):
            before, others = len(samples), list[Omission]()
            samples += map(Sample, find_images(path, others))
            name_omissions(others)
            passed_over += others
            if len(samples) == before:
                log.warning("There are no images in %s.", path)
        else:
            samples.append(Sample(path))
    if not samples:
        raise SwinecatError(
            "Give photographs (JPEG, PNG, TIFF, BMP, WebP, AVIF, DICOM) or a folder of them."
        )
    return Dataset(samples, passed_over=passed_over, tables=tuple(tables))
