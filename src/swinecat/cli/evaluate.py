"""`swinecat evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit

import swinecat
from swinecat.cli import options as o


@o.reads_tables()
def evaluate(
    data: o.Data,
    model: Annotated[
        list[str] | None,
        o.text(
            "A model folder. Repeat it to compare models.  [default: the starter]", metavar="DIR"
        ),
    ] = None,
    format: o.OutputFormat = o.Format.table,
    report: Annotated[
        Path | None,
        o.text("Write an HTML report, and each image's prediction beside it.", metavar="FILE"),
    ] = None,
    by: Annotated[
        list[str] | None,
        o.text(
            "Score a column's values, or bands such as age:50,65, apart. May be repeated.",
            metavar="COLUMN",
        ),
    ] = None,
    device: o.Device = None,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    refer_for: o.ReferFor = None,
    prevalence: o.Prevalence = None,
    **options: Any,
) -> None:
    """Score a model on all of DATA, or compare several."""
    result = swinecat.evaluate(**o.keywords(locals(), "format"))
    o.show(result, format)
    raise Exit(1 if result.unreadable else 0)
