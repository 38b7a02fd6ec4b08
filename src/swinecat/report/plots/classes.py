"""Confusion matrices and ROC curves, for a few classes or for dozens."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swinecat.evaluation.answers import Answers
from swinecat.metrics.arithmetic import ratio
from swinecat.metrics.roc import auroc, roc_curve
from swinecat.report.plots.style import COLOURS, GREY, grid, style

_RATES = np.linspace(0, 1, 201) ** 2  # finest where screening works


def _short(name: str, most: int = 48) -> str:
    """Long names often differ only at their ends, so the middle goes."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-most // 2 :]}"


@style()
def confusion_matrices(
    confusions: Mapping[str, np.ndarray], classes: Sequence[str], weakest: str | None = None
) -> Figure:
    """Counts, shaded by their share of the true class."""
    many, names = len(classes) > 15, [_short(name) for name in classes]
    side, across = max(2.4, (0.18 if many else 0.34) * len(classes)), 1 if many else 3
    margin = 0.058 * max(map(len, names)) + 0.3
    figure, panels = grid(
        len(confusions), (side + 0.2, side + 0.6 + margin * 0.75), (margin, 0), across
    )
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
        turned = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"} if margin > 0.6 else {}
        axes.set_xticks(ticks, names, **turned)  # type: ignore[arg-type]
        axes.set_yticks(ticks, names if index % across == 0 else [""] * len(names))
        if weakest in classes:
            axes.get_yticklabels()[classes.index(weakest)].set(color=COLOURS[4], weight="bold")
        axes.set(
            title=name, xlabel="Predicted class", ylabel="" if index % across else "True class"
        )
        axes.tick_params(length=0, labelsize=7.5)
        axes.spines[:].set(visible=True, color="#bbbbbb")
    return figure


@style()
def roc_curves(runs: Mapping[str, Sequence[Answers]]) -> Figure:
    """Each class against the rest: a panel for each model or, with many classes, for each class."""
    first = next(iter(runs.values()))[0].scored
    present = first.labels.present
    scored = np.flatnonzero((present == 1).any(axis=0) & (present == 0).any(axis=0)).tolist()
    curves = {
        name: {first.task.classes[index]: _curve(answers, index) for index in scored}
        for name, answers in runs.items()
    }
    if by_class := len(scored) > len(COLOURS):
        names = [first.task.classes[index] for index in scored]
        curves = {name: {model: own[name] for model, own in curves.items()} for name in names}
        figure, panels = grid(len(curves), (1.65, 1.55), (0.3, 0.4), 5)
    else:
        figure, panels = grid(len(curves), (3.2, 3.3), (2.6, 0.0))
    for axes, (name, own) in zip(panels, curves.items(), strict=True):
        _draw(axes, own)
        title = textwrap.fill(_short(name, 52), 28) if by_class else name
        axes.set_title(title, size=7.5 if by_class else 9)
    figure.supxlabel("1 - specificity", size=8, x=0.5 if by_class else 0.35)
    figure.supylabel("Sensitivity", size=8)
    if len(keys := list(next(iter(curves.values())))) > by_class:
        place = (
            {"loc": "outside upper center", "ncols": 5}
            if by_class
            else {"loc": "outside right center"}
        )
        figure.legend(panels[0].lines[: len(keys)], [_short(key, 40) for key in keys], **place)
    return figure


def _curve(runs: Sequence[Answers], index: int) -> tuple[np.ndarray, float]:
    """The sensitivities and the area, averaged over runs."""
    pairs = []
    for run in (answers.scored for answers in runs):
        known = ~np.isnan(present := run.labels.present[:, index])
        pairs.append((present[known] == 1, run.probabilities.classes[known, index]))
    rates = np.mean([np.interp(_RATES, *roc_curve(*pair)) for pair in pairs], axis=0)
    return rates, float(np.mean([auroc(*pair) for pair in pairs]))


def _draw(axes: Axes, curves: Mapping[str, tuple[np.ndarray, float]]) -> None:
    for index, (rates, _) in enumerate(curves.values()):
        dashes = ("-", "--", ":", "-.")[index // len(COLOURS) % 4]
        axes.plot(
            [0, *_RATES], [0, *rates], dashes, color=COLOURS[index % len(COLOURS)], linewidth=1.1
        )
    axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.8)
    areas = [area for _, area in curves.values()]
    note = f"{'Mean ' * (len(areas) > 1)}AUROC {np.mean(areas):.3f}" if areas else "Undefined"
    axes.text(0.98, 0.03, note, ha="right", size=7.5)
    axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
