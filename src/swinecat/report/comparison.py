"""Everything that `compare` writes about its runs."""

from pathlib import Path

from swinecat.evaluation.comparison import Contest, Entrant, compare
from swinecat.evaluation.metrics import HEADLINE
from swinecat.evaluation.summary import cautions, unpredicted
from swinecat.files import replacing, write_text
from swinecat.report import plots
from swinecat.report.page import data_url, write_page
from swinecat.report.table3 import HEADER, Table3
from swinecat.text import write_csv


def write_comparison(
    out: Path,
    entrants: list[Entrant],
    facts: dict[str, str],
    failures: dict[str, str],
    *,
    with_paper: bool,
) -> tuple[Table3, list[Contest], list[str]]:
    """Write the tables, the figures and the page. Returns the table, the tests and the cautions.

    Args:
        facts: How the experiment was set up, for the top of the page.
        failures: The reason for each run that did not finish.
    """
    standings, contests = compare(entrants)
    table = Table3(standings, with_paper)
    write_csv(out / "table3.csv", table.csv_rows())
    write_text(out / "table3.md", table.markdown())
    write_text(out / "table3.tex", table.latex())
    write_csv(out / "tests.csv", _contest_rows(contests))

    images = next(iter(entrants[0].answers.values()))
    figures = {
        "confusion": plots.confusion_matrices(
            {standing.entrant.name: standing.confusion for standing in standings}, images.classes
        ),
        "roc": plots.roc_curves({e.name: list(e.answers.values()) for e in entrants}),
    }
    if histories := {e.name: e.histories for e in entrants if all(e.histories)}:
        figures["figure3"] = plots.learning_curves(histories)
    for name in ("confusion", "roc", "figure3"):
        for format in ("pdf", "png"):
            if name in figures:
                with replacing(out / f"{name}.{format}") as draft:
                    draft.write_bytes(plots.render(figures[name], format))
            else:  # an earlier comparison's figure must not pass for this one's
                (out / f"{name}.{format}").unlink(missing_ok=True)
    warnings = cautions(images)
    for entrant in entrants:
        warnings += unpredicted(f"In one run or more, {entrant.name}", entrant.answers.values())
    write_page(
        out / "report.html",
        "comparison.html",
        title="Model comparison",
        facts=facts,
        failures=failures,
        cautions=warnings,
        header=HEADER,
        headline=HEADLINE,
        table=table,
        contests=contests,
        figures={k: data_url(plots.render(v, "svg"), "image/svg+xml") for k, v in figures.items()},
    )
    return table, contests, warnings


def _contest_rows(contests: list[Contest]) -> list[list[object]]:
    gains = [
        f"{name}_gain{end}" for name in ("accuracy", "macro_f1") for end in ("", "_low", "_high")
    ]
    rows: list[list[object]] = [["reference", "model", "seeds", *gains, "p", "p_holm", "verdict"]]
    for c in contests:
        accuracy = [c.accuracy.estimate, *(c.accuracy.interval or (None, None))]
        f1 = [c.macro_f1, *(c.macro_f1_interval or (None, None))]
        rows.append(
            [c.reference, c.other, c.seeds, *accuracy, *f1, c.accuracy.p, c.corrected_p, c.verdict]
        )
    return rows
