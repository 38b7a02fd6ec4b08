"""The course of training."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from swinecat.folder.manifest import Epoch
from swinecat.report.plots.style import COLOURS, grid, style

_PARTS = {"train": ("Training", COLOURS[0]), "val": ("Validation", COLOURS[1])}


@style()
def learning_curves(histories: Mapping[str, Sequence[list[Epoch]]]) -> Figure:
    """The paper's Figure 3: each model's loss and accuracy by epoch, with a line for each run."""
    across = 6 if len(histories) > 4 else 4
    figure, panels = grid(2 * len(histories), (2.2, 2.1), (0.4, 0.4), across)
    for index, (name, runs) in enumerate(histories.items()):
        for offset, measure in enumerate(("loss", "accuracy")):
            axes = panels[2 * index + offset]
            for run in runs:
                epochs, best = [e["epoch"] for e in run], next(e for e in run if e.get("kept"))
                for part, (_, colour) in _PARTS.items():
                    values = [_figure(epoch, f"{part}_{measure}") for epoch in run]
                    axes.plot(epochs, values, ".-", color=colour, linewidth=1, markersize=3)
                axes.plot(
                    best["epoch"],
                    _figure(best, f"val_{measure}"),
                    "ko",
                    fillstyle="none",
                    markersize=5,
                )
            axes.set(title=name, xlabel="Epoch", ylabel=measure.capitalize())
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            if index:
                axes.sharey(panels[offset])
                axes.autoscale(axis="y")
    keys = [Line2D([], [], color=colour, label=label) for label, colour in _PARTS.values()]
    kept = Line2D([], [], color="k", marker="o", fillstyle="none", linestyle="", label="Epoch kept")
    figure.legend(handles=[*keys, kept], loc="outside lower center", ncols=3)
    return figure


def _figure(epoch: Mapping[str, Any], key: str) -> float:
    return epoch[key]
