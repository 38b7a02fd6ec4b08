"""Renaming labels by a table of two columns: the label as written, and its class."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from swinecat.data.classes import spelling
from swinecat.data.samples import Sample
from swinecat.data.sheets import readings
from swinecat.errors import SwinecatError
from swinecat.progress import log
from swinecat.text import some

_HEADER = ["label", "class"]


def relabel(samples: list[Sample], table: Path) -> list[Sample]:
    """An empty class drops the label, and the row `*` stands for every label that has none."""
    renamed = _read(table)
    labels = Counter(label for sample in samples for label in sample.labels)
    missing = [label for label, _ in labels.most_common() if spelling(label) not in renamed]
    if missing and "*" not in renamed:
        log.warning("%s lacks these labels, which stay as they are: %s", table, some(missing))
    new = {label: renamed.get(spelling(label), renamed.get("*", label)) for label in labels}
    return [replace(s, labels=tuple(filter(None, map(new.get, s.labels)))) for s in samples]


def _read(table: Path) -> dict[str, str]:
    for _, rows in readings(table):
        spelled = [[*map(spelling, row)] for row in rows]
        top = next((n for n, row in enumerate(spelled) if set(_HEADER) <= set(row)), None)
        if top is None:
            continue
        old, new = map(spelled[top].index, _HEADER)
        renamed: dict[str, str] = {}
        for row in rows[top + 1 :]:
            label, name = ("".join(row[column : column + 1]) for column in (old, new))
            if label and renamed.setdefault(spelling(label), name) != name:
                raise SwinecatError(f"{table} gives {label!r} two classes. Keep one.")
        return renamed
    raise SwinecatError(f"{table} needs a header of two columns, `label` and `class`.")
