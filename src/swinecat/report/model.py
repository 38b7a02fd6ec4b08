"""The report on one model."""

from pathlib import Path
from typing import Any

import numpy as np

from swinecat.evaluation.answers import Answers
from swinecat.evaluation.metrics import HEADLINE
from swinecat.evaluation.screening import SCREENING_FIGURES, TRUST_FIGURES
from swinecat.inference.manifest import Manifest
from swinecat.inference.trust import Verdicts
from swinecat.report import plots
from swinecat.report.page import data_url, thumbnail, write_page
from swinecat.text import count, some

_GALLERY = 24


def write_report(
    target: Path,
    title: str,
    manifest: Manifest,
    answers: Answers,
    verdicts: Verdicts,
    scores: dict[str, Any],
    predictions: Path,
) -> None:
    """Write the page for `answers`, whose summary is `scores`, and whose rows are `predictions`."""
    name = manifest.architecture["name"]
    figures = {
        "confusion": plots.confusion_matrices(
            {name: np.array(scores["confusion"])}, answers.classes
        ),
        "roc": plots.roc_curves({name: [answers]}),
        "trust": plots.trust_curves(answers, verdicts, scores["trust"]["error_rate"]),
    }
    if manifest.history:
        figures["curves"] = plots.learning_curves({name: [manifest.history]})
    write_page(
        target,
        "model.html",
        title=title,
        manifest=manifest,
        scores=scores,
        left_out=_left_out(scores),
        headline=HEADLINE,
        trust_titles=TRUST_FIGURES,
        screening_titles=SCREENING_FIGURES,
        figures={k: data_url(plots.render(v, "svg"), "image/svg+xml") for k, v in figures.items()},
        mistakes=_worst_mistakes(answers, verdicts),
        wrong=int((~answers.correct).sum()),
        predictions=data_url(predictions.read_bytes(), "text/csv"),
    )


def _left_out(scores: dict[str, Any]) -> list[str]:
    lines = [
        f"{count(images, 'image')} of {name}, a class that the model lacks"
        for name, images in scores.get("unknown_classes", {}).items()
    ]
    if images := scores.get("not_single_label"):
        lines.append(
            f"{count(images, 'image')} with no label, or with more than the model can give"
        )
    if files := [entry["image"] for entry in scores.get("unreadable", ())]:
        lines.append(f"{count(len(files), 'unreadable file')}: {some(files)}")
    return lines


def _worst_mistakes(answers: Answers, verdicts: Verdicts) -> list[dict[str, Any]]:
    """The wrong answers that gave a true class the least probability."""
    for_truth = np.where(answers.present, answers.probabilities, 1).min(axis=1)
    wrong = np.flatnonzero(~answers.correct)
    return [
        {
            "path": answers.samples[index].path,
            "name": Path(answers.samples[index].path).name,
            "picture": thumbnail(answers.samples[index].path),
            "truth": " + ".join(answers.names(answers.present[index])),
            "predicted": " + ".join(answers.names(answers.called[index])),
            "confidence": float(answers.probabilities[index].max()),
            "status": verdicts.status[index],
        }
        for index in wrong[for_truth[wrong].argsort()][:_GALLERY]
    ]
