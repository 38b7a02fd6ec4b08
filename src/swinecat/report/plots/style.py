"""What every figure shares."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Paul Tol's muted scheme, which readers with colour blindness can tell apart.
COLOURS = "#332288 #CC6677 #117733 #88CCEE #882255 #DDCC77 #44AA99 #AA4499 #999933".split()  # noqa: SIM905
GREY = "#999999"
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.06,
    "legend.frameon": False,
    "text.parse_math": False,  # a class name is text, even with a dollar sign
    "svg.fonttype": "none",  # the browser has fonts for every script
    "pdf.fonttype": 42,  # journals refuse Type 3
}


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def render(figure: Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    with style():
        figure.savefig(buffer, format=format, dpi=200)
    figure.set_layout_engine("none")  # laid out once is enough for the other formats
    return buffer.getvalue()


def grid(
    panels: int, size: tuple[float, float], margin: tuple[float, float], across: int = 3
) -> tuple[Figure, list[Axes]]:
    columns = min(panels, across)
    rows = math.ceil(panels / columns)
    figure = Figure(
        (size[0] * columns + margin[0], size[1] * rows + margin[1]), layout="constrained"
    )
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]
