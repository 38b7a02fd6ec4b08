"""Renaming labels by a table of two columns: the label as written, and its class."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.text import some
from swinecat.data.readers.sheets import readings
from swinecat.data.samples import Dataset, Sample
from swinecat.labels.names import spelling

_HEADER = ["label", "class"]


def relabel(data: Dataset, table: Path) -> Dataset:
    """An empty class drops the label, and the row `*` stands for every label that has none."""
    renamed = _read(table)
    labels = Counter(label for sample in data.samples for label in sample.labels)
    names = [*(label for label, _ in labels.most_common()), *data.findings]
    missing = [name for name in dict.fromkeys(names) if spelling(name) not in renamed]
    if missing and "*" not in renamed:
        log.warning("%s lacks these labels, which stay as they are: %s", table, some(missing))
    new = {name: renamed.get(spelling(name), renamed.get("*", name)) for name in names}

    def mapped(old: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(new.get, old))))

    def relabelled(sample: Sample) -> Sample:
        # Findings that are merged are absent only if each of them is.
        open_ = mapped(name for name in data.findings if name not in sample.absent)
        absent = tuple(name for name in mapped(sample.absent) if name not in open_)
        return replace(sample, labels=mapped(sample.labels), absent=absent)

    samples, tables = list(map(relabelled, data.samples)), (*data.tables, table)
    return replace(data, samples=samples, findings=mapped(data.findings), tables=tables)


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
