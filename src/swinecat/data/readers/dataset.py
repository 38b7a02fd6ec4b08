"""Reading DATA, whichever kind it is."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.text import some
from swinecat.data.readers.cells import whole_number
from swinecat.data.readers.folders import read_folder
from swinecat.data.readers.header import as_table, find_table
from swinecat.data.readers.label_map import relabel
from swinecat.data.readers.options import DataOptions, Labelling, as_list, check_options
from swinecat.data.readers.people import identify
from swinecat.data.readers.sheets import frame_rows
from swinecat.data.readers.tables import read_table
from swinecat.data.samples import Dataset
from swinecat.images.find import is_folder, name_omissions
from swinecat.images.kinds import is_image_name
from swinecat.labels.names import unify

if TYPE_CHECKING:
    import pandas

Data: TypeAlias = "str | os.PathLike[str] | pandas.DataFrame"


def read_data(
    data: Data, options: DataOptions | None = None, *, labels: Labelling = "needed"
) -> Dataset:
    """Every image of a folder, a table or a DataFrame, with each class spelled one way."""
    check_options(options := options or {})
    found = _read(data, options, labels)
    name_omissions(found.passed_over)
    if label_map := options.get("label_map"):
        found = relabel(found, Path(label_map))
    names = unify([*(name for s in found.samples for name in s.labels), *found.findings])
    if respelled := [f"{old!r} as {new!r}" for old, new in names.items() if old != new]:
        log.info("Reading %s", some(respelled))

    def spelled(given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names[name] for name in given))

    samples = [
        replace(s, labels=spelled(s.labels), absent=spelled(s.absent)) for s in found.samples
    ]
    return replace(found, samples=identify(samples), findings=spelled(found.findings))


def labels_as_grade(data: Dataset, name: str) -> Dataset | None:
    """The same, with its labels as the levels of a grade; None unless each is one whole number."""
    samples = []
    for sample in data.samples:
        levels = [whole_number(label) for label in sample.labels]
        if len(levels) > 1 or None in levels:
            return None
        grades = {name: levels[0]} if levels and levels[0] is not None else {}
        samples.append(replace(sample, labels=(), grades=sample.grades | grades))
    return replace(data, samples=samples, grades=(name, *data.grades))


def _read(data: Data, options: DataOptions, labels: Labelling) -> Dataset:
    if not isinstance(data, str | os.PathLike):
        if not hasattr(data, "columns") or not hasattr(data, "notna"):
            kind = type(data).__name__
            raise SwinecatError(f"DATA is a path or a pandas DataFrame, not a {kind}.")
        header, *rows = frame_rows(data)
        return read_table(as_table(header, rows, 1), None, options, labels)
    path = Path(data)
    if is_folder(str(path)):
        return _read_folder(path, options, labels)
    if is_image_name(path.name):
        raise SwinecatError(f"DATA is a folder of class folders or a table, and {path} is neither.")
    if not path.is_file():
        raise SwinecatError(f"{path} does not exist. DATA is a folder of class folders or a table.")
    return read_table(find_table(path, options), path, options, labels)


def _read_folder(path: Path, options: DataOptions, labels: Labelling) -> Dataset:
    if any(value for name, value in options.items() if name not in ("label_map", "grade")):
        raise SwinecatError(f"{path} is a folder, and the options for a table don't apply.")
    found = read_folder(path, need_labels=labels == "needed")
    for name in as_list(options.get("grade"))[:1]:
        if not (graded := labels_as_grade(found, name)):
            raise SwinecatError(f"With --grade, the folders in {path} must be whole numbers.")
        return graded
    return found
