"""`swinecat predict`."""

import sys
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Exit

import swinecat
from swinecat.cli import options as o
from swinecat.data.readers.options import DataOptions


@o.reads_tables(labels=False)
def predict(
    photographs: o.Images,
    model: o.ModelFolder = None,
    format: Annotated[
        str | None,
        o.text("[default: table, or the extension of --output]", metavar="table|csv|json"),
    ] = None,
    output: Annotated[
        Path | None,
        o.text("Write here, not to standard output. An unfinished one is resumed.", metavar="FILE"),
    ] = None,
    by_patient: Annotated[
        Path | None,
        o.text("Also write a CSV with a row for each patient and visit.", metavar="FILE"),
    ] = None,
    device: o.Device = None,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    refer_for: o.ReferFor = None,
    **options: Any,
) -> None:
    """Name the disease in each photograph, and say whether to refer."""
    from swinecat.api.predict import PredictionJob

    loaded = swinecat.load(
        model, device=device, error_rate=error_rate, sensitivity=sensitivity, refer_for=refer_for
    )
    job = PredictionJob(photographs, loaded, output, format, by_patient, cast(DataOptions, options))
    job.run(sys.stdout)
    raise Exit(1 if job.tally.counts["error"] else 0)
