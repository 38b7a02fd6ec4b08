"""A table's file, as rows of text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook

from swinecat.common.errors import SwinecatError
from swinecat.common.text import decode_text, undo_defuse
from swinecat.data.readers.options import WORKBOOKS

Rows = list[list[str]]

MAX_BYTES = 200 * 2**20
MAX_EMPTY_CELLS = 4_000_000  # between a sheet's corners; each costs memory

_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_NAME_THEN_REST = re.compile(r"(.*?\.\w{3,5})\s+(.*)")


def readings(path: Path) -> Iterator[tuple[str, Rows]]:
    """Each way to read the file, with its name: a workbook's sheets, or a text's separators.

    Only the header can tell which is meant, so the caller chooses.
    """
    if path.stat().st_size > MAX_BYTES:
        raise SwinecatError(f"{path} is over {MAX_BYTES >> 20} MB. Keep only the columns in use.")
    try:
        yield from _sheets(path) if path.suffix.lower() in WORKBOOKS else _texts(path)
    except (CalamineError, csv.Error, json.JSONDecodeError, RecursionError) as error:
        raise SwinecatError(
            f"{path} can't be read as a table ({error}). Save it again as xlsx or CSV."
        ) from error


def frame_rows(frame: Any) -> Rows:
    """A pandas DataFrame as rows. A named index is a column."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [_row(row) for row in [list(frame.columns), *cells]]


def _sheets(path: Path) -> Iterator[tuple[str, Rows]]:
    _check_extent(path)
    with CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            merges = path.suffix.lower() != ".ods"
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
            rows = [_row(row) if any(row) else [] for row in sheet.to_python(skip_empty_area=False)]
            # A merged cell, such as one patient beside both eyes, stands for every row it spans.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    if len(row) > left < len(rows[top]):
                        row[left] = rows[top][left]
            yield name, rows


def _check_extent(path: Path) -> None:
    """A sheet is read as one block, so a stray cell far out would cost gigabytes."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as book:
        if sum(part.file_size for part in book.infolist()) > 5 * MAX_BYTES:
            raise SwinecatError(f"{path} is too large. Keep only the sheet and columns in use.")
        sheets = (book.read(name) for name in book.namelist() if "worksheets/" in name)
        for sheet in sheets:
            cells, lowest, widest = 0, (0, b""), (0, b"", 0)
            for cell in _CELL.finditer(sheet):
                cells, lowest = cells + 1, max(lowest, (int(cell[2]), cell[1]))
                widest = max(widest, (len(cell[1]), cell[1], int(cell[2])))
            columns = sum(26**n * (letter - 64) for n, letter in enumerate(widest[1][::-1]))
            if columns * lowest[0] > MAX_EMPTY_CELLS + 10 * cells:
                far = sorted(
                    {f"{lowest[1].decode()}{lowest[0]}", f"{widest[1].decode()}{widest[2]}"}
                )
                raise SwinecatError(
                    f"{path} has a stray cell far from its table (see {' and '.join(far)}). "
                    "Clear that cell, and save it again."
                )


def _texts(path: Path) -> Iterator[tuple[str, Rows]]:
    text = decode_text(path.read_bytes())
    if re.match(r"\s*\[?\s*\{", text):
        yield "JSON", _records(text)
        return
    for separator in ",;\t|":
        if separator in text or separator == ",":
            lines = io.StringIO(f"{text}\n\n", newline="")
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            # The blank line that was added is a row of its own, unless a quote swallowed it.
            if rows[-1] and any(len(row) > 1 for row in rows):
                raise SwinecatError(f"Row {len(rows)} of {path} opens a quote and never closes it.")
            yield separator, [_row(row) for row in rows]
    if not re.search("[,;\t]", text) and " " in text:
        yield " ", [_row(_spaced(line.strip())) for line in text.splitlines()]


def _spaced(line: str) -> list[str]:
    """A file's name may hold spaces of its own, up to its extension."""
    parts = _NAME_THEN_REST.fullmatch(line)
    if parts and not all(map(str.isdecimal, parts[2].split())):
        return [parts[1], parts[2]]
    return [parts[1], *parts[2].split()] if parts else [line] if "." in line else line.split()


def _records(text: str) -> Rows:
    """JSON Lines, or a list of objects. A labelling tool keeps the image under `data`."""
    whole = text.lstrip().startswith("[")
    found = json.loads(text) if whole else [json.loads(s) for s in text.split("\n") if s.strip()]
    if not all(isinstance(record, dict) for record in found):
        raise json.JSONDecodeError("each record must be an object", text, 0)
    records = [r | r["data"] if isinstance(r.get("data"), dict) else r for r in found]
    header = list(dict.fromkeys(key for record in records for key in record))
    return [header, *(_row(map(record.get, header)) for record in records)]


def _row(cells: Iterable[object]) -> list[str]:
    return [_text(cell) for cell in cells]


def _text(cell: Any) -> str:
    if cell is None or (isinstance(cell, str) and not cell):
        return ""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, float) and cell.is_integer():  # a workbook holds the grade 2 as 2.0
        cell = int(cell)
    return undo_defuse(str(cell).replace("\0", "").strip())
