"""`swinecat screen`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit

import swinecat
from swinecat.cli import options as o


@o.reads_tables(labels=False)
def screen(
    data: o.Images,
    out: Annotated[Path, o.text("The programme's folder. A later run adds to it.", metavar="DIR")],
    model: o.ModelFolder = None,
    refer_for: o.ReferFor = None,
    urgent_for: Annotated[
        list[str] | None,
        o.text(
            "What threatens sight. May be repeated.  "
            "[default: 'dr_grade>=3', Retinal Detachment, Disc Edema]",
            metavar="RULE",
        ),
    ] = None,
    sample_share: Annotated[
        float | None,
        o.text(
            "The share of cleared visits to grade too.  [default: the folder's, or 0.1]",
            metavar="FRACTION",
        ),
    ] = None,
    device: o.Device = None,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    format: o.OutputFormat = o.Format.table,
    **options: Any,
) -> None:
    """Give each patient's visit an outcome, and keep the record for graders."""
    screening = swinecat.screen(**o.keywords(locals(), "format"))
    o.show(screening, format)
    raise Exit(1 if screening.errors else 0)
