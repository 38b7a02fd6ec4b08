"""How to read DATA. It imports nothing heavy, since every command declares it."""

import os
from collections.abc import Sequence
from typing import Literal, TypedDict

from swinecat.common.errors import SwinecatError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", *WORKBOOKS)

Labelling = Literal["needed", "optional", "ignored"]


class DataOptions(TypedDict, total=False):
    """What the user says about DATA, where it can't be told. docs/data.md describes each."""

    image_column: str | None
    label_column: str | None
    patient_column: str | None
    split_column: str | None
    source_column: str | None
    findings: str | Sequence[str] | None
    grade: str | Sequence[str] | None
    images: str | os.PathLike[str] | None
    sheet: str | None
    label_map: str | os.PathLike[str] | None


def check_options(options: DataOptions) -> None:
    if unknown := sorted(options.keys() - DataOptions.__annotations__.keys()):
        raise SwinecatError(f"There is no option called {unknown[0]!r}.")


def as_list(names: str | Sequence[str] | None) -> list[str]:
    """For an option that takes one name or several."""
    return [names] if isinstance(names, str) else [str(name) for name in names or ()]
