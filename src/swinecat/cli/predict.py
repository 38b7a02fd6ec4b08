"""`swinecat predict`."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import swinecat
from swinecat.cli.options import ModelFolder
from swinecat.errors import SwinecatError
from swinecat.files import replacing
from swinecat.images.find import find_images, is_image_name
from swinecat.inference.formats import WRITERS
from swinecat.progress import log, track
from swinecat.text import count


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def predict(
    images: Annotated[list[str], Argument(metavar="IMAGES...", help="Files or folders.")],
    model: ModelFolder = None,
    format: Annotated[
        Format | None, Option(help="[default: table, or the extension of --output]")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Name the disease in each photograph."""
    if output and (is_image_name(output.name) or output.suffix.lower() == ".xlsx"):
        raise SwinecatError(f"--output {output} is no name for results. End it in .csv or .json.")
    write = WRITERS.get(format or (output.suffix[1:].lower() if output else ""), WRITERS["table"])
    total = _count(images)
    loaded = swinecat.load(model)
    statuses: Counter[str] = Counter()

    def answers() -> Iterator[swinecat.Prediction]:
        for answer in loaded.stream(images):
            statuses[answer.status] += 1
            yield answer

    with ExitStack() as stack:
        stream = sys.stdout
        if output:
            draft = stack.enter_context(replacing(output))
            stream = draft.open("w", encoding="utf-8", errors="backslashreplace", newline="")
            stack.enter_context(stream)
        # On a terminal the rows are their own progress.
        write(
            answers() if stream.isatty() else track(answers(), "Predicting", total),
            loaded.classes,
            stream,
        )
    if output:
        log.info("Wrote %s to %s", count(statuses.total(), "answer"), output)
    if statuses["error"]:
        log.warning("%s could not be read.", count(statuses["error"], "file"))
        raise Exit(1)


def _count(images: list[str]) -> int:
    total = 0
    for path in images:
        found = sum(1 for _ in find_images(path)) if os.path.isdir(path) else 1
        if not found:
            log.warning("There are no images in %s.", path)
        total += found
    if not total:
        raise SwinecatError("Give photographs (JPEG, PNG, TIFF, BMP, WebP) or a folder of them.")
    return total
