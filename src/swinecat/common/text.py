"""Users' text on its way from a file, or into a spreadsheet, a terminal or a message."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from swinecat.common.files import replacing

# A cell also starts after ";" or a tab where a spreadsheet takes those for the separator.
_FORMULA_START = re.compile(r"^(?='*[\t\r])|(?<![^;\t\r\n])(?='* *[=+\-@])")
_DEFUSED = re.compile(r"^'(?='*[\t\r])|(?<![^;\t\r\n])'(?='* *[=+\-@])")
# What spreadsheets write. With more to choose from, a short Western table is often mistaken.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949"),
]
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def decode_text(content: bytes) -> str:
    import chardet

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    return content.decode(found["encoding"] or "utf-8", errors="backslashreplace")


def defuse(cell: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    return _FORMULA_START.sub("'", cell)


def undo_defuse(cell: str) -> str:
    return _DEFUSED.sub("", cell)


def write_rows(stream: TextIO, rows: Iterable[Sequence[object]]) -> None:
    """Write CSV that is safe to open in a spreadsheet."""
    writer = csv.writer(stream)
    for row in rows:
        writer.writerow([defuse(cell) if isinstance(cell, str) else cell for cell in row])


def write_csv(target: Path, rows: Iterable[Sequence[object]]) -> None:
    with (
        replacing(target) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        write_rows(stream, rows)


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def some(names: Iterable[object], most: int = 5) -> str:
    """List the first few names, and count the rest."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    """A time, as roughly as a forecast deserves."""
    if seconds < 90:
        return count(max(1, round(seconds)), "second")
    if seconds < 90 * 60:
        return count(round(seconds / 60), "minute")
    return f"{seconds / 3600:.1f} hours"
