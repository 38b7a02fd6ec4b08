"""`swinecat audit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit

import swinecat
from swinecat.cli import options as o


@o.reads_tables()
def audit(
    data: o.Data,
    format: o.OutputFormat = o.Format.table,
    model: Annotated[
        str | None,
        o.text("Rank likely wrong labels by a model's features, or by `starter`'s.", metavar="DIR"),
    ] = None,
    report: Annotated[
        Path | None, o.text("Write an HTML report that shows the images.", metavar="FILE")
    ] = None,
    write_split: Annotated[
        Path | None, o.text("Write a CSV table with a clean split, for train.", metavar="FILE")
    ] = None,
    seed: Annotated[int, o.text("Seeds that split.", metavar="N")] = 0,
    **options: Any,
) -> None:
    """Find repeated eyes, conflicting labels and leaks. DATA may be any folder of images."""
    result = swinecat.audit(**o.keywords(locals(), "format"))
    o.show(result, format)
    raise Exit(1 if result.unreadable else 0)
