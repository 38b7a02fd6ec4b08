"""What a model's decisions are worth: its doubt, its calibration, its referrals, its subgroups."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.records import Scores
from swinecat.evaluation.scoring.subgroups import key_figures
from swinecat.metrics.arithmetic import ratio
from swinecat.metrics.calibration import calibration_bins, net_benefit
from swinecat.report.plots.style import COLOURS, GREY, grid, style


@style()
def trust_curves(answers: Answers) -> Figure:
    """Risk against coverage as the doubt that is allowed grows, and the reliability diagram."""
    figure, (risk, reliability) = grid(2, (3.6, 3.4), (0.2, 0.0))
    verdicts, checked = answers.verdicts, ~np.isnan(answers.contradicted)
    answered = np.flatnonzero((verdicts.status != "rejected") & checked)
    wrong = answers.contradicted[answered[verdicts.opinions.doubt[answered].argsort()]]
    taken = np.arange(1, len(wrong) + 1)
    risk.plot(taken / max(1, checked.sum()), wrong.cumsum() / taken, color=COLOURS[0])
    if error_rate := answers.judge.trust.error_rate:
        risk.axhline(error_rate, color=GREY, linestyle=":", label="Error rate that was set")
    if (ok := (verdicts.status == "ok") & checked).any():
        point = ok.sum() / checked.sum(), answers.contradicted[ok].mean()
        risk.plot(*point, "o", color=COLOURS[1], clip_on=False, label="The answers marked ok")
    if error_rate or ok.any():
        figure.legend(loc="outside lower left", ncols=2)
    risk.set(title="Risk and coverage", xlim=(0, 1), ylim=(0, None))
    risk.set(xlabel="Share of images answered, surest first", ylabel="Share of those wrong")

    images, confidence, hits = calibration_bins(answers.confidence, 1 - answers.contradicted).sum(0)
    reliability.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.8)
    reliability.plot(ratio(confidence, images), ratio(hits, images), "o-", color=COLOURS[0])
    reliability.set(title="Calibration", xlabel="Confidence", ylabel="Share right")
    return figure


@style()
def decision_curve(answers: Answers, prevalence: float) -> Figure:
    figure, (axes,) = grid(1, (4.2, 3.2), (1.4, 0.0))
    known, thresholds = ~np.isnan(answers.to_refer), np.linspace(0.01, 0.9, 90)
    ill, risk = answers.to_refer[known] == 1, answers.verdicts.opinions.risk[known]
    for label, own, colour in (
        ("By the model", risk, 0),
        ("Refer everyone", np.ones(len(risk)), 1),
    ):
        benefit = net_benefit(ill, own, thresholds, prevalence)
        axes.plot(thresholds, benefit, color=COLOURS[colour], label=label)
    axes.axhline(0, color=GREY, linestyle=":", label="Refer no one")
    axes.set(xlabel="Risk at which referral is worth it", ylabel="Net benefit")
    axes.set(xlim=(0, 0.9), ylim=(-0.15 * prevalence, 1.05 * prevalence))
    figure.legend(loc="outside right center")
    return figure


@style()
def forest(by: Mapping[str, Mapping[str, Scores]], overall: Scores) -> Figure:
    """Each group's figures and intervals, against those of all the images."""
    rows = {
        f"{column}: {name}"[:60]: own
        for column, groups in by.items()
        for name, own in groups.items()
    }

    def figures(scores: Scores) -> dict[str, tuple[float | None, tuple[float, float] | None]]:
        error = scores["trust"]["ece"], scores["trust"]["intervals"]["ece"]
        return key_figures(scores) | {"Calibration error": error}

    whole = figures(overall)
    figure, panels = grid(len(whole), (1.6, 0.2 * len(rows) + 0.7), (2.0, 0.0), len(whole))
    colours = [COLOURS[n % 2 * 2] for n, groups in enumerate(by.values()) for _ in groups]
    for axes, (title, (middle, _)) in zip(panels, whole.items(), strict=True):
        for row, own in enumerate(rows.values()):
            value, interval = figures(own)[title]
            if interval:
                axes.plot(interval, [row, row], color=colours[row], linewidth=1.2)
            if value is not None:
                axes.plot(value, row, "s", color=colours[row], markersize=3.5)
        if middle is not None:
            axes.axvline(middle, color=GREY, linestyle=":")
        labels = [f"{name} ({own['images']:,})" * (axes is panels[0]) for name, own in rows.items()]
        axes.set(title=title, ylim=(len(rows) - 0.5, -0.5))
        axes.set_yticks(range(len(rows)), labels)
        axes.tick_params(axis="y", length=0)
    return figure
