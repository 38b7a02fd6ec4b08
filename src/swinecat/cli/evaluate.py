"""`swinecat evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import swinecat
from swinecat.cli import options as o
from swinecat.cli.tables import print_scores
from swinecat.progress import log


@o.reads_tables
def evaluate(
    data: o.Data,
    model: o.ModelFolder = None,
    format: o.OutputFormat = o.Format.table,
    report: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write an HTML report, and each image's prediction beside it."),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Score each value of a column apart. May be repeated."),
    ] = None,
    device: o.DeviceName = o.Device.cpu,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    prevalence: o.Prevalence = None,
    *,
    table: o.TableOptions,
) -> None:
    """Score a model on all of DATA."""
    from swinecat.data.dataset import read_samples
    from swinecat.evaluation import evaluate
    from swinecat.evaluation.screening import with_trust
    from swinecat.evaluation.summary import find_columns, summarise

    o.check_report(report)
    samples = read_samples(data, table)
    columns = find_columns(samples, by or [])
    loaded = swinecat.load(model, device=device, error_rate=error_rate, sensitivity=sensitivity)
    result = evaluate.evaluate(loaded, samples, loaded.manifest.seen)
    answers, verdicts = result.answers, result.verdicts
    scores = summarise(answers, columns) | result.left_out()
    scores = with_trust(scores, answers, verdicts, loaded.trust, prevalence)
    if report:
        from swinecat.evaluation.predictions import write_predictions
        from swinecat.report.model import write_report

        rows = report.with_suffix(".predictions.csv")
        write_predictions(answers, verdicts, rows)
        title = f"{loaded.folder.resolve().name} on {data.resolve().name}"
        write_report(report, title, loaded.manifest, answers, verdicts, scores, rows)
        log.info("Wrote %s and %s", report, rows)
    # Last, so that a closed pipe can't cost the user the files.
    if format == "json":
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores)
    raise Exit(1 if result.unreadable else 0)
