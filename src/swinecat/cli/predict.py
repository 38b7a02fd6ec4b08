"""`swinecat predict`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

import swinecat
from swinecat.cli import options as o
from swinecat.cli.inputs import Images, Inputs, finish
from swinecat.errors import SwinecatError
from swinecat.files import replacing
from swinecat.images.find import is_image_name
from swinecat.inference.formats import WRITERS
from swinecat.inference.patients import RollUp
from swinecat.progress import log, track
from swinecat.text import count


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@o.reads_tables
def predict(
    images: Images,
    model: o.ModelFolder = None,
    format: Annotated[
        Format | None, Option(help="[default: table, or the extension of --output]")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    by_patient: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a CSV with a row for each patient.")
    ] = None,
    device: o.DeviceName = o.Device.cpu,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    *,
    table: o.TableOptions,
) -> None:
    """Name the disease in each photograph, and say whether to refer."""
    for target in filter(None, (output, by_patient)):
        if is_image_name(target.name) or target.suffix.lower() == ".xlsx":
            raise SwinecatError(f"{target} is no name for results. End it in .csv or .json.")
    write = WRITERS.get(format or (output.suffix[1:].lower() if output else ""), WRITERS["table"])
    inputs = Inputs(images, table)
    inputs.protect(output, by_patient)
    if by_patient and not inputs.patients:
        raise SwinecatError("--by-patient needs a table of the images with a patient column.")
    loaded = swinecat.load(model, device=device, error_rate=error_rate, sensitivity=sensitivity)
    statuses: Counter[str] = Counter()
    patients = RollUp([loaded.classes[index] for index in loaded.trust.healthy])

    def answers() -> Iterator[swinecat.Prediction]:
        for answer in loaded.stream(inputs):
            statuses[answer.status] += 1
            if by_patient:
                patients.add(inputs.patients.get(answer.image) or answer.image, answer)
            yield answer

    with ExitStack() as stack:
        stream = sys.stdout
        if output:
            draft = stack.enter_context(replacing(output))
            stream = draft.open("w", encoding="utf-8", errors="backslashreplace", newline="")
            stack.enter_context(stream)
        # On a terminal the rows are their own progress.
        write(
            answers() if stream.isatty() else track(answers(), "Predicting", inputs.total),
            loaded.classes,
            stream,
        )
    if output:
        log.info("Wrote %s to %s", count(statuses.total(), "answer"), output)
    if by_patient:
        patients.write(by_patient)
        log.info("Wrote %s to %s", count(len(patients), "patient"), by_patient)
    finish(statuses)
