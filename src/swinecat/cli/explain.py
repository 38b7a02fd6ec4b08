"""`swinecat explain`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option

import swinecat
from swinecat.cli import options as o
from swinecat.cli.inputs import Images, Inputs, finish
from swinecat.progress import log, track
from swinecat.text import printable


@o.reads_tables
def explain(
    images: Images,
    out: Annotated[Path, Option(metavar="DIR", help="Where STEM.png and STEM.npy go.")],
    model: o.ModelFolder = None,
    finding: Annotated[
        str | None,
        Option("--class", metavar="NAME", help="What to map.  [default: the likeliest disease]"),
    ] = None,
    full_size: Annotated[
        bool, Option("--full-size", help="Draw on the photograph at its own size, which is slow.")
    ] = False,
    *,
    table: o.TableOptions,
) -> None:
    """Draw a heat map of the evidence over each photograph."""
    from swinecat.inference.heat import SHORT_SIDE, class_index
    from swinecat.inference.overlays import write_overlays

    inputs, loaded = Inputs(images, table), swinecat.load(model)
    index = class_index(loaded, finding)
    # Listed beforehand, and without --out's own files, so that no overlay is taken for an input.
    paths = [path for path in inputs if not _is_overlay(Path(path), out) or path in images]
    out.mkdir(parents=True, exist_ok=True)
    drawn = write_overlays(loaded, paths, out, index, 2**16 if full_size else SHORT_SIDE)
    statuses: Counter[str] = Counter()
    for answer, mapped, file in drawn if sys.stdout.isatty() else track(drawn, "Maps", len(paths)):
        statuses[answer.status] += 1
        if file:
            said = f"{answer.label}, {answer.status}" if answer.label else answer.status
            print(printable(f"{file}: evidence for {mapped} in {answer.image} ({said})"))
        else:
            log.warning("Left out %s: %s", answer.image, answer.reason)
    finish(statuses)


def _is_overlay(path: Path, out: Path) -> bool:
    return (
        path.suffix == ".png"
        and path.with_suffix(".npy").exists()
        and (path.parent.resolve() == out.resolve())
    )
