"""Finding the table in a file: its sheet or separator, and its header if it has one."""

import re
from pathlib import Path
from typing import NamedTuple

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.text import some
from swinecat.data.readers.both_eyes import has_both_eyes, one_eye_header
from swinecat.data.readers.columns import header_score
from swinecat.data.readers.options import WORKBOOKS, DataOptions
from swinecat.data.readers.sheets import Rows, readings
from swinecat.images.kinds import is_image_name
from swinecat.labels.names import spelling

_HEADER_WITHIN = 50  # rows of titles and notes that may stand above the header


class Table(NamedTuple):
    """`body` holds each row that is not empty, with its number, as wide as `header`."""

    header: list[str]
    body: list[tuple[int, list[str]]]


class _Reading(NamedTuple):
    roles: int  # how many the header fills
    has_columns: bool
    top: int  # the header's row, or the first of data
    headed: bool
    names_images: bool


def find_table(path: Path, options: DataOptions) -> Table:
    sheets = {name: rows for name, rows in readings(path) if any(map(any, rows))}
    if not sheets:
        raise SwinecatError(f"{path} is empty.")
    found = {name: _best_reading(rows, options) for name, rows in sheets.items()}
    if workbook := path.suffix.lower() in WORKBOOKS:
        found = {name: found[name] for name in _sheets_meant(path, found, options.get("sheet"))}
    name = max(found, key=lambda n: (found[n].roles, found[n].names_images, found[n].has_columns))
    if workbook and len(sheets) > 1 and not options.get("sheet"):
        others = some((repr(other) for other in sheets if other != name), 20)
        log.warning("Reading the sheet %r of %s, and not %s. See --sheet.", name, path, others)
    rows, top = sheets[name], found[name].top
    if found[name].headed:
        return as_table(rows[top], rows[top + 1 :], top + 2, None if workbook else path)
    log.info("%s has no header, so its columns are called `column 1` and so on.", path)
    width = max(index + 1 for row in rows[top:] for index, cell in enumerate(row) if cell)
    return as_table([f"column {n + 1}" for n in range(width)], rows[top:], top + 1, path)


def as_table(header: list[str], rows: Rows, first: int, text: Path | None = None) -> Table:
    """`text` is the file, if it is one in which a stray separator can shift a row's cells."""
    body = []
    for number, row in enumerate(rows, first):
        if text and any(row[len(header) :]):
            raise SwinecatError(
                f"Row {number} of {text} has more cells than the header. "
                "Put quotes round any cell that holds the separator."
            )
        if any(row) and row != header:
            body.append((number, (row + [""] * len(header))[: len(header)]))
    return Table(header, body)


def _sheets_meant(path: Path, found: dict[str, _Reading], sheet: str | None) -> list[str]:
    if sheet:
        meant = [name for name in found if spelling(name) == spelling(sheet)]
    else:
        meant = [
            name for name, reading in found.items() if reading.roles > 1 or reading.names_images
        ]
    if len(meant) > 1 or (sheet and not meant):
        raise SwinecatError(
            f"{path} has the sheets {some(map(repr, meant or found), 20)}. "
            "Choose one with --sheet, or put all the rows on one."
        )
    return meant or list(found)


def _best_reading(rows: Rows, options: DataOptions) -> _Reading:
    rows = rows[: _HEADER_WITHIN + 1]
    first = next((n for n, row in enumerate(rows) if any(map(is_image_name, row))), len(rows))
    listed = first < len(rows)
    ranks = [(*_rank(row, options), -top) for top, row in enumerate(rows[:first]) if any(row)]
    roles, has_columns, top = max(ranks, default=(0, False, -first))
    if roles:
        return _Reading(roles, has_columns, -top, True, listed)
    if listed:  # a header, unlike a title, is as wide as the rows under it
        wide = sum(map(bool, rows[first]))
        above = [n for n in range(first) if sum(map(bool, rows[n])) >= wide]
        return _Reading(0, wide > 1, above[-1] if above else first, bool(above), True)
    # Ids with no extension, such as IDRiD_001, look alike but for their digits.
    shapes = [re.sub(r"\d+", "0", next(filter(None, row))) for row in rows[-top:] if any(row)][:2]
    headed = len(shapes) < 2 or shapes[0] != shapes[1] or "0" not in shapes[0]
    return _Reading(0, has_columns, -top, headed, not headed)


def _rank(row: list[str], options: DataOptions) -> tuple[int, bool]:
    """How much a row is like a header: the roles that it fills, and whether it has columns."""
    row = one_eye_header(row) if has_both_eyes(row, options) else row
    return header_score(row, options), sum(map(bool, row)) > 1
