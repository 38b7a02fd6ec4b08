"""What every result of a workflow can do."""

import html
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from textwrap import fill
from typing import Any

from swinecat.common.text import printable
from swinecat.report.table import Table


class Result(ABC):
    """Its JSON's fields are also its attributes, and it prints as the command does."""

    @property
    @abstractmethod
    def fields(self) -> Mapping[str, Any]: ...

    @property
    @abstractmethod
    def tables(self) -> dict[str, Table]:
        """By key. Each has `.to_frame()`, `.csv()` and `.latex()`."""

    @property
    def notes(self) -> list[str]:
        return []

    @abstractmethod
    def to_frame(self) -> Any:
        """The main table, as a pandas DataFrame."""

    def as_json(self) -> dict[str, Any]:
        """What the command prints with `--format json`."""
        return json.loads(json.dumps(self.fields))

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "fields" or name not in self.fields:
            raise AttributeError(f"{type(self).__name__} has no {name!r}")
        return self.fields[name]

    def __repr__(self) -> str:
        blocks = [f"{printable(table.title)}\n{table.text()}" for table in self.tables.values()]
        return "\n\n".join([*blocks, *(fill(printable(note), 100) for note in self.notes)])

    def _repr_html_(self) -> str:
        tables = (table._repr_html_() for table in self.tables.values())
        return "".join([*tables, *(f"<p>{html.escape(note)}</p>" for note in self.notes)])
