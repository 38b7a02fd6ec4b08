"""`swinecat predict`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

import swinecat
from swinecat.cli import options as o
from swinecat.cli.inputs import Images, Inputs, finish
from swinecat.errors import SwinecatError
from swinecat.files import remove_drafts, replacing
from swinecat.images.find import is_image_name
from swinecat.inference.formats import WRITERS
from swinecat.inference.patients import RollUp
from swinecat.parallel import ordered_map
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
    resume: Annotated[
        bool, Option("--resume", help="Continue an unfinished --output (the default).")
    ] = False,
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
    if resume and not output:
        raise SwinecatError("--resume continues a file. Name it with --output.")
    if by_patient and not any(map(inputs.patient, inputs)):
        raise SwinecatError("--by-patient needs DICOM files, or a table with a patient column.")
    loaded = swinecat.load(model, device=device, error_rate=error_rate, sensitivity=sensitivity)
    statuses: Counter[str] = Counter()
    patients = RollUp([loaded.classes[index] for index in loaded.trust.healthy])

    def counted(answers: Iterator[swinecat.Prediction]) -> Iterator[swinecat.Prediction]:
        for answer in answers:
            statuses[answer.status] += 1
            if by_patient:
                patients.add(inputs.patient(answer.image) or answer.image, answer)
            yield answer

    with ExitStack() as stack:
        stream, answers = sys.stdout, loaded.stream(inputs)
        if output:
            if output.is_file() or not output.exists():  # not a pipe or a device
                from swinecat.inference.journal import Journal

                output.parent.mkdir(parents=True, exist_ok=True)
                remove_drafts(output)
                journal = stack.enter_context(Journal(output.resolve(), loaded))
                work = ordered_map(journal.answer, inputs, loaded.workers)
                answers = stack.enter_context(closing(work))
            draft = stack.enter_context(replacing(output))
            stream = draft.open("w", encoding="utf-8", errors="backslashreplace", newline="")
            stack.enter_context(stream)
        if not stream.isatty():  # on a terminal the rows are their own progress
            answers = track(answers, "Predicting", inputs.total)
        write(counted(answers), loaded.classes, stream)
    if output:
        log.info("Wrote %s from %s to %s", count(statuses.total(), "answer"), loaded.name, output)
    if by_patient:
        patients.write(by_patient)
        log.info("Wrote %s to %s", count(len(patients), "patient"), by_patient)
    finish(statuses)
