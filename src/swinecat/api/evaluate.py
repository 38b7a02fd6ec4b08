"""`swinecat.evaluate`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from swinecat.api.model import Model, ModelLike, load
from swinecat.api.results import Result
from swinecat.common.errors import check_shares
from swinecat.common.files import write_text
from swinecat.common.progress import log
from swinecat.common.text import count
from swinecat.data import outputs
from swinecat.data.readers.dataset import Data, read_data
from swinecat.data.readers.options import DataOptions, as_list
from swinecat.data.samples import Dataset
from swinecat.evaluation.running import Trial, run_models
from swinecat.evaluation.scoring.comparison import PairedTest, paired_tests
from swinecat.evaluation.scoring.records import Omitted, Summary
from swinecat.evaluation.scoring.subgroups import Grouping, groupings
from swinecat.evaluation.scoring.summary import summarise
from swinecat.images.find import Omission
from swinecat.report.score_tables import class_table, paired_table, score_tables
from swinecat.report.study import cohort_table, flow_table
from swinecat.report.table import Table

_PARTS = {
    "test": "test image",
    "val": "validation image",
    "cross-validation": "cross-validated image",
}


class Evaluation(Result):
    """One model's scores. `to_frame` has a row for each class."""

    def __init__(self, scores: Summary, part: str = "", study: Sequence[Table] = ()) -> None:
        self.scores, self._part, self.study = scores, part, study

    @property
    def fields(self) -> Summary:
        return self.scores

    @property
    def tables(self) -> dict[str, Table]:
        first, *rest = score_tables(self.scores)
        title = f"Scores on {count(self.scores['images'], _PARTS.get(self._part, 'image'))}"
        return {table.key: table for table in (replace(first, title=title), *rest)}

    @property
    def notes(self) -> list[str]:
        return self.scores["cautions"]

    def to_frame(self) -> Any:
        return class_table(self.scores, marked=False).to_frame()


class Evaluations(Result):
    """Several models on the same images. `to_frame` has the tests of their differences."""

    def __init__(self, models: dict[str, Evaluation], tests: list[PairedTest]) -> None:
        self.models, self.tests = models, tests
        self.unreadable = next(iter(models.values())).unreadable

    @property
    def fields(self) -> Mapping[str, Any]:
        return {
            "models": {name: own.scores for name, own in self.models.items()},
            "tests": self.tests,
        }

    @property
    def tables(self) -> dict[str, Table]:
        found = {
            f"{name}: {key}": replace(table, title=f"{name}: {table.title}")
            for name, own in self.models.items()
            for key, table in own.tables.items()
        }
        return found | {"tests": paired_table(self.tests)}

    @property
    def notes(self) -> list[str]:
        return [f"{name}: {note}" for name, own in self.models.items() for note in own.notes]

    def to_frame(self) -> Any:
        return paired_table(self.tests).to_frame()


def evaluate(
    data: Data,
    model: "ModelLike | Sequence[ModelLike]" = None,
    *,
    report: str | os.PathLike[str] | None = None,
    by: str | Sequence[str] | None = None,
    device: str | None = None,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    refer_for: str | Sequence[str] | None = None,
    prevalence: float | None = None,
    **options: Unpack[DataOptions],
) -> Evaluation | Evaluations:
    """Score a model on all of `data`; or several, with paired tests of the first against the rest.

    Args:
        report: An HTML file to write, with each image's prediction beside it.
        by: Columns to score apart, such as `camera` or `age:50,65`; by default, all that suit.
        prevalence: The share with disease, for the predictive values; by default, the data's.
    """
    check_shares(prevalence=prevalence)
    found = read_data(data, options)
    files, cuts = outputs.Outputs(found.files), groupings(found.samples, as_list(by))
    page = files.named(report, outputs.REPORT, "--report") if report else None
    given = [*model] or [None] if isinstance(model, list | tuple) else [model]
    settings = {"error_rate": error_rate, "sensitivity": sensitivity, "refer_for": refer_for}
    models = _by_name([load(own, device=device, **settings) for own in given])  # type: ignore[arg-type]
    known = [own.manifest.seen for own in models.values()]
    trials = dict(zip(models, run_models(list(models.values()), found, known), strict=True))
    results = {
        name: _scored(trials[name], own, found, cuts, prevalence) for name, own in models.items()
    }
    tests = paired_tests({name: trial.answers for name, trial in trials.items()})
    if page:
        from swinecat.report.model import Scored, write_report
        from swinecat.report.predictions import predictions_csv

        for number, trial in enumerate(trials.values(), 1):
            ending = f".{number}.predictions.csv" if len(trials) > 1 else ".predictions.csv"
            rows = files.beside(page.with_suffix(ending), outputs.PREDICTIONS)
            write_text(rows, predictions_csv(trial.answers))
            log.info("Wrote %s", rows)
        parts = [
            Scored(n, models[n].manifest, trials[n].answers, r.scores, r.study)
            for n, r in results.items()
        ]
        write_report(
            page,
            f"{' and '.join(models)} on {found.name}",
            parts,
            paired_table(tests) if tests else None,
        )
        log.info("Wrote %s", page)
    return Evaluations(results, tests) if len(results) > 1 else next(iter(results.values()))


def _by_name(models: list[Model]) -> dict[str, Model]:
    """By its folder's name, with as many of the folders above as tell it from the others."""
    paths = [Path(os.path.abspath(model.folder)).parts for model in models]  # noqa: PTH100
    for depth in range(1, max(map(len, paths))):
        if len(set(names := ["/".join(path[-depth:]) for path in paths])) == len(paths):
            return dict(zip(names, models, strict=True))
    return {
        f"{path[-1]} ({n})": model
        for n, (path, model) in enumerate(zip(paths, models, strict=True), 1)
    }


def _scored(
    trial: Trial,
    model: Model,
    data: Dataset,
    cuts: Mapping[str, Grouping],
    prevalence: float | None,
) -> Evaluation:
    answers = trial.answers
    scores = summarise(answers, cuts, prevalence, trial.unanswered)
    scores["model"] = model.name
    scores["unknown_classes"], scores["not_single_label"] = (
        trial.unknown_classes,
        trial.not_single_label,
    )
    scores["unreadable"] = [Omitted(image=name, reason=why) for name, why in trial.unreadable]
    scores["passed_over"] = [Omitted(image=name, reason=why) for name, why in trial.passed_over]
    scores["cautions"] += [
        f"{name} ({count(images, 'image')}) is a class that the model lacks. "
        "It counts only as a reason to refer."
        for name, images in trial.unknown_classes.items()
    ][:5]

    used, reasons = (
        {s.path for s in answers.scored.samples},
        dict([*trial.unreadable, *trial.passed_over]),
    )
    left_out = [
        Omission(
            s.path,
            reasons.get(s.path)
            or ("labels that the model can't give" if s.is_labelled else "no label"),
        )
        for s in data.samples
        if s.path not in used
    ]
    kept = {"Scored": answers.scored.samples}
    flow = flow_table(data.samples, data.passed_over, left_out, kept)
    return Evaluation(scores, study=[cohort_table(kept, cuts), flow] if used else [flow])
