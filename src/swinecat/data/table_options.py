"""How to read a table. It imports nothing heavy, since every command declares it."""

from dataclasses import dataclass

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class TableOptions:
    """What the user says about a table, where it can't be told."""

    image: str | None = None
    label: str | None = None
    patient: str | None = None
    split: str | None = None
    image_folder: str | None = None
    sheet: str | None = None
    label_map: str | None = None
