"""`swinecat calibrate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit

import swinecat
from swinecat.cli import options as o


@o.reads_tables()
def calibrate(
    data: o.Data,
    out: Annotated[Path, o.text("The model folder to write.", metavar="DIR")],
    model: o.ModelFolder = None,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    refer_for: o.ReferFor = None,
    healthy: o.Healthy = None,
    format: o.OutputFormat = o.Format.table,
    **options: Any,
) -> None:
    """Adapt a model to your own camera and patients, and say what to expect of it."""
    calibrated = swinecat.calibrate(**o.keywords(locals(), "format"))
    o.show(calibrated if format == "json" else calibrated.scores, format)
    raise Exit(1 if calibrated.unreadable else 0)
