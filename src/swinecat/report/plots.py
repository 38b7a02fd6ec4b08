"""Figures with a panel for each model, in a style that suits a paper."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from swinecat.evaluation.answers import Answers
from swinecat.evaluation.arithmetic import ratio
from swinecat.evaluation.comparison import History
from swinecat.evaluation.roc import auroc, roc_curve
from swinecat.evaluation.screening import calibration_bins
from swinecat.inference.trust import Verdicts

# Paul Tol's muted scheme, which readers with colour blindness can tell apart.
_COLOURS = "#332288 #CC6677 #117733 #88CCEE #882255 #DDCC77 #44AA99 #AA4499 #999933".split()  # noqa: SIM905
_PARTS = {"train": ("Training", "#332288"), "val": ("Validation", "#CC6677")}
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
def _style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def render(figure: Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    with _style():
        figure.savefig(buffer, format=format, dpi=200)
    figure.set_layout_engine("none")  # laid out once is enough for the other formats
    return buffer.getvalue()


def _grid(
    panels: int, size: tuple[float, float], margin: tuple[float, float], across: int = 3
) -> tuple[Figure, list[Axes]]:
    columns = min(panels, across)
    rows = math.ceil(panels / columns)
    figure = Figure(
        (size[0] * columns + margin[0], size[1] * rows + margin[1]), layout="constrained"
    )
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]


def _short(name: str) -> str:
    return textwrap.shorten(name, 36, placeholder="…") if " " in name else name[:36]


@_style()
def learning_curves(histories: Mapping[str, Sequence[History]]) -> Figure:
    """The paper's Figure 3: each model's loss and accuracy by epoch, with a line for each run."""
    across = 6 if len(histories) > 4 else 4
    figure, panels = _grid(2 * len(histories), (2.2, 2.1), (0.4, 0.4), across)
    for index, (name, runs) in enumerate(histories.items()):
        for offset, measure in enumerate(("loss", "accuracy")):
            axes = panels[2 * index + offset]
            for run in runs:
                epochs, best = [e["epoch"] for e in run], next(e for e in run if e["kept"])
                for part, (_, colour) in _PARTS.items():
                    values = [epoch[f"{part}_{measure}"] for epoch in run]
                    axes.plot(epochs, values, ".-", color=colour, linewidth=1, markersize=3)
                axes.plot(
                    best["epoch"], best[f"val_{measure}"], "ko", fillstyle="none", markersize=5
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


@_style()
def confusion_matrices(confusions: Mapping[str, np.ndarray], classes: Sequence[str]) -> Figure:
    """Counts, shaded by their share of the true class."""
    side = max(2.4, min(0.34 * len(classes), 9))
    figure, panels = _grid(len(confusions), (side + 0.2, side + 0.6), (2.4, 0.0))
    ticks = range(len(classes))
    for index, (axes, (name, counts)) in enumerate(zip(panels, confusions.items(), strict=True)):
        shares = np.nan_to_num(ratio(counts, counts.sum(axis=1, keepdims=True)))
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none", aspect="auto")
        for row, column in np.argwhere(counts > 0):
            value = counts[row, column]
            text = f"{value:.0f}" if value >= 10 else f"{value:.1f}".removesuffix(".0")
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(
                column, row, text, ha="center", va="center", color=colour, size=7, in_layout=False
            )
        names = [
            f"{n + 1}. {_short(label)}" if index % 3 == 0 else str(n + 1)
            for n, label in enumerate(classes)
        ]
        axes.set_xticks(ticks, [str(number + 1) for number in ticks])
        axes.set_yticks(ticks, names)
        axes.set(title=name, xlabel="Predicted class", ylabel="" if index % 3 else "True class")
        axes.tick_params(length=0)
        axes.spines[:].set(visible=True, color="#bbbbbb")
    return figure


@_style()
def roc_curves(runs: Mapping[str, Sequence[Answers]]) -> Figure:
    """Each class against the rest. Runs are averaged at each false positive rate."""
    first = next(iter(runs.values()))[0]
    scored = np.flatnonzero(first.present.any(axis=0) & ~first.present.all(axis=0)).tolist()
    legend_columns = math.ceil(len(scored) / 20) or 1
    figure, panels = _grid(len(runs), (3.2, 3.3), (2.4 * legend_columns, 0.0))
    grid = np.linspace(0, 1, 401) ** 2  # finest where screening works
    for axes, (name, answers) in zip(panels, runs.items(), strict=True):
        areas = []
        for index in scored:
            pairs = [(run.present[:, index], run.probabilities[:, index]) for run in answers]
            rates = np.mean([np.interp(grid, *roc_curve(*pair)) for pair in pairs], axis=0)
            areas.append(np.mean([auroc(*pair) for pair in pairs]))
            dashes = ("-", "--", ":", "-.")[index // len(_COLOURS) % 4]
            axes.plot(
                [0, *grid],
                [0, *rates],
                dashes,
                color=_COLOURS[index % len(_COLOURS)],
                linewidth=1.1,
            )
        axes.plot([0, 1], [0, 1], ":", color="#999999", linewidth=0.8)
        note = f"Macro AUROC {np.mean(areas):.3f}" if areas else "Undefined with one class"
        axes.text(0.98, 0.03, note, ha="right")
        axes.set(title=name, xlabel="1 - specificity", ylabel="Sensitivity")
    if scored:
        labels = [_short(first.classes[index]) for index in scored]
        lines = panels[0].lines[: len(scored)]
        figure.legend(lines, labels, loc="outside right center", ncols=legend_columns)
    return figure


@_style()
def trust_curves(answers: Answers, verdicts: Verdicts, error_rate: float | None) -> Figure:
    """Risk against coverage as the doubt that is allowed grows, and the reliability diagram."""
    figure, (risk, reliability) = _grid(2, (3.6, 3.2), (0.2, 0.0))
    answered = np.flatnonzero(verdicts.status != "rejected")
    wrong = ~answers.correct[answered[verdicts.doubt[answered].argsort()]]
    taken = np.arange(1, len(wrong) + 1)
    risk.plot(taken / len(answers.samples), wrong.cumsum() / taken, color=_COLOURS[0])
    if error_rate:
        risk.axhline(error_rate, color="#999999", linestyle=":", label="Error rate that was set")
    if (ok := verdicts.status == "ok").any():
        point = ok.mean(), 1 - answers.correct[ok].mean()
        risk.plot(*point, "o", color=_COLOURS[1], clip_on=False, label="The answers marked ok")
    if error_rate or ok.any():
        risk.legend(loc="upper left")
    risk.set(title="Risk and coverage", xlim=(0, 1), ylim=(0, None))
    risk.set(xlabel="Share of images answered, surest first", ylabel="Share of those wrong")

    images, confidence, hits = calibration_bins(answers).sum(axis=0)
    reliability.plot([0, 1], [0, 1], ":", color="#999999", linewidth=0.8)
    reliability.plot(ratio(confidence, images), ratio(hits, images), "o-", color=_COLOURS[0])
    reliability.set(title="Calibration", xlabel="Confidence", ylabel="Share right")
    return figure
