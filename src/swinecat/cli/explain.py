"""`swinecat explain`."""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Exit, Option

from swinecat.cli import options as o
from swinecat.common.progress import log
from swinecat.common.text import printable
from swinecat.data.readers.options import DataOptions


@o.reads_tables(labels=False)
def explain(
    photographs: o.Images,
    out: Annotated[Path, o.text("Where STEM.png and STEM.npy go.", metavar="DIR")],
    model: o.ModelFolder = None,
    finding: Annotated[
        str | None, o.text("What to map.  [default: the likeliest disease]", "--class")
    ] = None,
    full_size: Annotated[
        bool, Option("--full-size", help="Draw on the photograph at its own size, which is slow.")
    ] = False,
    **options: Any,
) -> None:
    """Draw a heat map of the evidence over each photograph."""
    from swinecat.api.explain import overlays

    failed = False
    for answer, mapped, file in overlays(
        photographs, out, model, finding, full_size, cast(DataOptions, options)
    ):
        failed |= answer.status == "error"
        if file:
            said = f"{answer.label}, {answer.status}" if answer.label else answer.status
            print(printable(f"{file}: evidence for {mapped} in {answer.image} ({said})"))
        else:
            log.warning("Left out %s: %s", answer.image, answer.reason)
    raise Exit(int(failed))
