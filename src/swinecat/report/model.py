"""The report on one model, or on several that were scored on the same images."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.records import Summary
from swinecat.folder.manifest import Manifest
from swinecat.report.page import thumbnail, write_page
from swinecat.report.plots import classes, decisions, learning
from swinecat.report.plots.style import render
from swinecat.report.predictions import predictions_csv
from swinecat.report.score_tables import score_tables, weakest_class
from swinecat.report.study import methods
from swinecat.report.table import Table

_GALLERY = 24


class Scored(NamedTuple):
    """One model's part of a report. `study` holds its cohort and flow."""

    title: str
    manifest: Manifest
    answers: Answers
    scores: Summary
    study: Sequence[Table]


def write_report(
    target: Path, title: str, models: Sequence[Scored], tests: Table | None = None
) -> None:
    write_page(target, "model.html", title=title, models=list(map(_section, models)), tests=tests)


def _section(model: Scored) -> dict[str, Any]:
    """What the template shows of it."""
    _, manifest, answers, scores, _ = model
    name, scored = manifest.architecture["name"], answers.scored
    counts = {name: np.array(scores["confusion"])}
    figures = {
        "confusion": classes.confusion_matrices(counts, scores["classes"], weakest_class(scores)),
        "roc": classes.roc_curves({name: [answers]}),
        "trust": decisions.trust_curves(scored),
    }
    if (referral := scores["screening"].get("images")) and 0 < referral["diseased"] < referral[
        "count"
    ]:
        figures["decision"] = decisions.decision_curve(answers, referral["prevalence"] or 0)
    if scores["by"]:
        figures["forest"] = decisions.forest(scores["by"], scores)
    if manifest.history:
        figures["curves"] = learning.learning_curves({name: [manifest.history]})
    return model._asdict() | {
        "tables": score_tables(scores),
        "figures": {key: render(figure, "svg") for key, figure in figures.items()},
        "methods": methods(manifest),
        "mistakes": _worst_mistakes(scored),
        "wrong": int((~scored.correct).sum()),
        "predictions": predictions_csv(answers),
    }


def _worst_mistakes(answers: Answers) -> list[dict[str, Any]]:
    """The wrong answers that gave some label the least probability."""
    present, chances = answers.labels.present, answers.probabilities.classes
    for_truth = np.where(present == 1, chances, np.where(present == 0, 1 - chances, 1)).min(axis=1)
    wrong, confidence = np.flatnonzero(~answers.correct), answers.confidence
    return [
        {
            "path": answers.samples[row].path,
            "picture": thumbnail(answers.samples[row].path),
            "truth": " + ".join(answers.names(present[row]))
            or "without "
            + " or ".join(answers.names((present[row] == 0) & answers.calls.named[row])),
            "predicted": " + ".join(answers.names(answers.calls.named[row])),
            "confidence": float(confidence[row]),
            "status": answers.verdicts.status[row],
        }
        for row in wrong[for_truth[wrong].argsort()][:_GALLERY]
    ]
