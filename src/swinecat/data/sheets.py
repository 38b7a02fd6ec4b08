"""A table's file, as rows of text."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from bs4.dammit import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook

from swinecat.data.table_options import WORKBOOKS
from swinecat.errors import SwinecatError
from swinecat.text import undo_defuse

Rows = list[list[str]]

MAX_BYTES = 200 * 2**20


def readings(path: Path) -> Iterator[tuple[str, Rows]]:
    """Each way to read the file, with its name: a workbook's sheets, or a text's separators.

    Only the header can tell which is meant, so the caller chooses.
    """
    if path.stat().st_size > MAX_BYTES:
        raise SwinecatError(f"{path} is over {MAX_BYTES >> 20} MB. Keep only the columns in use.")
    try:
        yield from _sheets(path) if path.suffix.lower() in WORKBOOKS else _separations(path)
    except (CalamineError, csv.Error) as error:
        raise SwinecatError(
            f"{path} can't be read as a table ({error}). Save it again as xlsx or CSV."
        ) from error


def _sheets(path: Path) -> Iterator[tuple[str, Rows]]:
    with CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(
                name, load_merged_cells=path.suffix.lower() != ".ods"
            )
            rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            # A merged cell, such as one patient beside both eyes, stands for every row it spans.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            yield name, rows


def _separations(path: Path) -> Iterator[tuple[str, Rows]]:
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    for separator in ",;\t|":
        if separator in text or separator == ",":
            lines = io.StringIO(f"{text}\n\n", newline="")
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            # The blank line that was added is a row of its own, unless a quote swallowed it.
            if rows[-1] and any(len(row) > 1 for row in rows):
                raise SwinecatError(f"Row {len(rows)} of {path} opens a quote and never closes it.")
            yield separator, [[_text(cell) for cell in row] for row in rows]


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():  # a workbook holds the grade 2 as 2.0
        cell = int(cell)
    return undo_defuse(str(cell).replace("\0", "").strip())
