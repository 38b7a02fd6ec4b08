"""A table of results, as text, CSV, LaTeX, HTML or a DataFrame."""

import html
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from swinecat.common.errors import SwinecatError
from swinecat.common.text import printable, write_rows

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"±": r"$\pm$", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "\n": " "}
_BREAK = r" \\"


class Estimate(NamedTuple):
    """A figure and its 95% interval. None is undefined."""

    value: float | None
    interval: Sequence[float] | None

    @classmethod
    def of(cls, scores: Mapping[str, Any], key: str) -> "Estimate":
        return cls(scores.get(key), scores["intervals"].get(key))

    @property
    def span(self) -> str:
        return "{:.3f} to {:.3f}".format(*self.interval) if self.interval else ""


Cell = str | int | float | Estimate | None


def shown(cell: Cell) -> str:
    value = cell.value if isinstance(cell, Estimate) else cell
    if value is None:
        return "n/a"
    return (
        f"{value:.3f}"
        if isinstance(value, float)
        else f"{value:,}"
        if isinstance(value, int)
        else value
    )


@dataclass(frozen=True)
class Table:
    """`key` names its files."""

    key: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def text(self) -> str:
        """Aligned columns. Intervals are left out where they would make it too wide to read."""
        for intervals in (True, False):
            lines = self._aligned(intervals=intervals)
            if max(map(len, lines)) <= 120:
                break
        return "\n".join(lines)

    def columns(self) -> dict[str, list[object]]:
        """Plain values, with the ends of each interval in columns of their own."""
        found: dict[str, list[object]] = {}
        for index, name in enumerate(self.header):
            name = name if name not in found else f"{name} ({index + 1})"
            cells = [row[index] for row in self.rows]
            found[name] = [cell.value if isinstance(cell, Estimate) else cell for cell in cells]
            spans = [cell.interval if isinstance(cell, Estimate) else None for cell in cells]
            if any(isinstance(cell, Estimate) for cell in cells):
                for end, word in enumerate(("low", "high")):
                    found[f"{name} {word}"] = [span[end] if span else None for span in spans]
        return found

    def csv(self) -> str:
        stream, columns = io.StringIO(), self.columns()
        write_rows(stream, [list(columns), *zip(*columns.values(), strict=True)])
        return stream.getvalue()

    def latex(self) -> str:
        # Each heading is stacked on two lines, so that the table fits a page.
        stacked = [rf"\shortstack{{{_tex(h).replace(' ', _BREAK + ' ', 1)}}}" for h in self.header]
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs,adjustbox}",
                r"\begin{adjustbox}{max width=\linewidth}",
                rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
                r"\toprule",
                " & ".join(stacked) + _BREAK,
                r"\midrule",
                *(" & ".join(_tex(_in_full(cell)) for cell in row) + _BREAK for row in self.rows),
                r"\bottomrule",
                r"\end{tabular}",
                "\\end{adjustbox}\n",
            ]
        )

    def to_frame(self) -> Any:
        return data_frame(self.columns())

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[Cell]) -> str:
            return (
                f"<tr>{''.join(f'<{tag}>{html.escape(_in_full(c))}</{tag}>' for c in cells)}</tr>"
            )

        body = "".join(line("td", row) for row in self.rows)
        caption = f"<caption>{html.escape(self.title)}</caption>"
        return f"<table>{caption}{line('th', self.header)}{body}</table>"

    def _aligned(self, *, intervals: bool) -> list[str]:
        words = _in_full if intervals else shown
        cells = [[printable(words(cell)) for cell in row] for row in [self.header, *self.rows]]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        left = [all(isinstance(row[i], str) for row in self.rows) for i in range(len(widths))]
        return [
            "  ".join(
                cell.ljust(width) if flush else cell.rjust(width)
                for cell, width, flush in zip(row, widths, left, strict=True)
            ).rstrip()
            for row in cells
        ]


def data_frame(data: object, columns: Sequence[str] | None = None) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise SwinecatError("to_frame() needs pandas. Run: pip install pandas") from error
    return pandas.DataFrame(data, columns=columns)


def p_value(p: float | None) -> str:
    return "n/a" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def _in_full(cell: Cell) -> str:
    return (
        f"{shown(cell)} ({cell.span})" if isinstance(cell, Estimate) and cell.span else shown(cell)
    )


def _tex(text: str) -> str:
    return re.sub(r"[%_&#${}]|[\\~^±<>|\[\n]", lambda c: _TEX.get(c[0], "\\" + c[0]), text)
