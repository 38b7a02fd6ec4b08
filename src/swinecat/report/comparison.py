"""Everything that `compare` writes about its runs."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from swinecat.common.files import replacing, write_text
from swinecat.common.groups import members
from swinecat.common.text import write_csv
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.comparison import Contest, Entrant, Standing, compare, standing
from swinecat.evaluation.scoring.summary import cautions, unpredicted
from swinecat.metrics.significance import Difference
from swinecat.report.page import write_page
from swinecat.report.plots import classes, learning
from swinecat.report.plots.style import render
from swinecat.report.score_tables import TITLES
from swinecat.report.table import Cell, Estimate, Table, p_value
from swinecat.report.table3 import Table3

_FIGURES = ("confusion", "roc", "figure3")
_FORMATS = ("pdf", "png", "svg")
_KEY_FIGURES = (
    "accuracy",
    "macro_f1",
    "macro_auroc",
    "kappa",
    "auroc",
    "sensitivity",
    "specificity",
)

FILES = (
    *("report.html", "table3.csv", "table3.md", "table3.tex", "tests.csv", "sources.csv"),
    *(f"{name}.{format}" for name in _FIGURES for format in _FORMATS),
)


@dataclass(frozen=True)
class Experiment:
    """What came of the runs.

    Attributes:
        facts: The set-up, in words.
        failures: The reason for each run that did not finish.
        is_papers: Whether the data and the protocol are the paper's.
        left_out: The column whose values were each left out of training in turn, if any.
        study: The tables of the cohort and the flow.
    """

    entrants: list[Entrant]
    facts: dict[str, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    is_papers: bool = False
    left_out: str | None = None
    study: tuple[Table, ...] = ()
    methods: str = ""

    @cached_property
    def results(self) -> tuple[list[Standing], list[Contest]]:
        return compare(self.entrants)

    @property
    def images(self) -> Answers:
        return next(iter(self.entrants[0].answers.values()))

    @cached_property
    def by_source(self) -> dict[str, list[Standing]]:
        """Each entrant on each source that it was not trained on."""
        if not self.left_out:
            return {}
        cells = [sample.columns[self.left_out] for sample in self.images.samples]

        def among(entrant: Entrant, rows: list[int]) -> Standing:
            own = {seed: run.where(np.array(rows)) for seed, run in entrant.answers.items()}
            return standing(replace(entrant, answers=own))

        groups = members(cell.casefold() for cell in cells)
        return {cells[rows[0]]: [among(e, rows) for e in self.entrants] for rows in groups}

    @property
    def cautions(self) -> list[str]:
        found = cautions(self.images)
        for entrant in self.entrants:
            found += unpredicted(f"In one run or more, {entrant.name}", entrant.answers.values())
        return found

    @property
    def tables(self) -> list[Table]:
        standings, contests = self.results
        keys = [key for key in _KEY_FIGURES if key in standings[0].mean]
        titles, leaky = [TITLES[key] for key in keys], standings[0].seen_accuracy is not None

        def cells(own: Standing) -> list[Cell]:
            return [Estimate(own.mean[key], own.intervals[key]) for key in keys]

        rows: list[list[Cell]] = [
            [
                s.entrant.name,
                len(s.by_seed),
                *cells(s),
                *[s.seen_accuracy, s.unseen_accuracy] * leaky,
            ]
            for s in standings
        ]
        header = ["Model", "Seeds", *titles, *["Accuracy, leaked", "Accuracy, clean"] * leaky]
        note = "The mean over seeds, with 95% intervals from resampling whole patients."
        found = [Table("models", "Each model", header, rows, note)]
        if self.by_source:
            rows = [
                [name, s.entrant.name, *cells(s)]
                for name, own in self.by_source.items()
                for s in own
            ]
            header = [str(self.left_out), "Model", *titles]
            found.append(
                Table("sources", f"On each {self.left_out} that was left out", header, rows)
            )
        return found + ([_contest_table(contests, keys)] if contests else [])


def write_comparison(out: Path, experiment: Experiment) -> None:
    """Write the tables, the figures and the page."""
    (standings, contests), entrants = experiment.results, experiment.entrants
    table3, tables = Table3(standings, experiment.is_papers), experiment.tables
    write_csv(out / "table3.csv", table3.csv_rows())
    write_text(out / "table3.md", table3.markdown())
    write_text(out / "table3.tex", table3.table().latex())
    write_csv(out / "tests.csv", _contest_rows(contests))
    # An earlier comparison's files must not pass for this one's.
    for name in ("sources.csv", *(f"figure3.{format}" for format in _FORMATS)):
        (out / name).unlink(missing_ok=True)
    if experiment.by_source:
        write_text(out / "sources.csv", tables[1].csv())

    confusions = {own.entrant.name: own.confusion for own in standings}
    figures = {
        "confusion": classes.confusion_matrices(confusions, experiment.images.task.classes),
        "roc": classes.roc_curves({e.name: list(e.answers.values()) for e in entrants}),
    }
    if histories := {e.name: e.histories for e in entrants if all(e.histories)}:
        figures["figure3"] = learning.learning_curves(histories)
    drawn = {
        (name, format): render(own, format) for name, own in figures.items() for format in _FORMATS
    }
    for (name, format), content in drawn.items():
        with replacing(out / f"{name}.{format}") as draft:
            draft.write_bytes(content)
    write_page(
        out / "report.html",
        "comparison.html",
        title="Model comparison",
        experiment=experiment,
        tables=[table3.table(), *tables],
        contests=contests,
        figures={name: drawn[name, "svg"] for name in figures},
    )


def _estimate(gain: Difference | None) -> Estimate:
    return Estimate(gain.estimate, gain.interval) if gain else Estimate(None, None)


def _contest_table(contests: list[Contest], keys: list[str]) -> Table:
    reference = contests[0].reference
    rows: list[list[Cell]] = [
        [
            c.other,
            _estimate(c.accuracy),
            *(_estimate(c.gains.get(k)) for k in keys[1:]),
            p_value(c.corrected_p),
        ]
        for c in contests
    ]
    note = (
        f"A gain is {reference}'s score minus the other's. It counts the luck of the patients and "
        "of the seeds. Holm's method corrects the p of accuracy for the number of models; the "
        "intervals are not corrected. A difference that is not shown may still lie anywhere in one."
    )
    header = ["Model", *(TITLES[key] for key in keys), "Corrected p"]
    return Table("gains", f"Gains of {reference}", header, rows, note)


def _contest_rows(contests: list[Contest]) -> list[list[object]]:
    def headings(keys: tuple[str, ...]) -> list[str]:
        return [f"{key}_gain{end}" for key in keys for end in ("", "_low", "_high")]

    def cells(contest: Contest, keys: tuple[str, ...]) -> list[object]:
        gains = [
            _estimate((contest.gains | {"accuracy": contest.accuracy}).get(key)) for key in keys
        ]
        return [cell for gain in gains for cell in (gain.value, *(gain.interval or (None, None)))]

    first, rest = _KEY_FIGURES[:2], _KEY_FIGURES[2:]
    return [
        [
            "reference",
            "model",
            "seeds",
            *headings(first),
            "p",
            "p_holm",
            "verdict",
            *headings(rest),
        ],
        *(
            [
                c.reference,
                c.other,
                c.seeds,
                *cells(c, first),
                c.accuracy.p,
                c.corrected_p,
                c.verdict,
                *cells(c, rest),
            ]
            for c in contests
        ),
    ]
