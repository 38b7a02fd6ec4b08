"""The IMAGES of `predict` and `explain`: files, folders, and tables that list files."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from swinecat.data.table_options import WORKBOOKS, TableOptions
from swinecat.errors import SwinecatError
from swinecat.images.find import find_images
from swinecat.progress import log
from swinecat.text import count

Images = Annotated[
    list[str], Argument(metavar="IMAGES...", help="Files, folders, or tables that list files.")
]
_TABLES = (".csv", ".tsv", *WORKBOOKS)


class Inputs:
    """The photographs' paths, in order. Folders are listed as they are needed."""

    def __init__(self, arguments: list[str], options: TableOptions) -> None:
        self._patients: dict[str, str] = {}
        self._arguments = arguments
        self._tables = {
            path: self._read(Path(path), options)
            for path in arguments
            if path.lower().endswith(_TABLES) and os.path.isfile(path)
        }
        self.total = 0
        for argument in arguments:
            if not (found := sum(1 for _ in self._paths(argument))):
                log.warning("There are no images in %s.", argument)
            self.total += found
        if not self.total:
            raise SwinecatError(
                "Give photographs (JPEG, PNG, TIFF, BMP, WebP, DICOM) or a folder of them."
            )

    def __iter__(self) -> Iterator[str]:
        return (path for argument in self._arguments for path in self._paths(argument))

    def patient(self, path: str) -> str | None:
        """Whose eye it is, by a table or else by its DICOM header."""
        from swinecat.images.dicom import patient_id

        return self._patients.get(path) or patient_id(path)

    def protect(self, *outputs: Path | None) -> None:
        """Refuse to write results over a table that is being read, or over each other."""
        taken = {Path(table).resolve() for table in self._tables}
        for output in filter(None, outputs):
            if output.resolve() in taken:
                raise SwinecatError(
                    f"{output} is already in use in this call. Choose another name."
                )
            taken.add(output.resolve())

    def _paths(self, argument: str) -> Iterator[str]:
        if os.path.isdir(argument):
            return find_images(argument)
        return iter(self._tables.get(argument, [argument]))

    def _read(self, table: Path, options: TableOptions) -> list[str]:
        from swinecat.data.tables import read_table

        samples = read_table(table, options, need_labels=False)
        self._patients |= {sample.path: sample.patient for sample in samples if sample.patient}
        return [sample.path for sample in samples]


def finish(statuses: Counter[str]) -> None:
    if statuses["error"]:
        log.warning("%s could not be read.", count(statuses["error"], "file"))
        raise Exit(1)
