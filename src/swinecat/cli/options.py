"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swinecat.errors import SwinecatError


class Format(StrEnum):
    table = "table"
    json = "json"


class Recipe(StrEnum):
    quick = "quick"
    paper = "paper"
    best = "best"


class Split(StrEnum):
    grouped = "grouped"
    random = "random"


Data = Annotated[
    Path, Argument(metavar="DATA", help="A folder of class folders, or a table (CSV, TSV, xlsx).")
]
ModelFolder = Annotated[
    str | None, Option("--model", metavar="DIR", help="A model folder.  [default: the starter]")
]
OutputFormat = Annotated[Format, Option("--format", help="How to print the result.")]

ImageColumn = Annotated[str | None, Option(metavar="NAME", help="The table's column of images.")]
LabelColumn = Annotated[str | None, Option(metavar="NAME", help="Its column of labels.")]
PatientColumn = Annotated[str | None, Option(metavar="NAME", help="Its column of patients.")]
SplitColumn = Annotated[str | None, Option(metavar="NAME", help="Its column of train, val, test.")]
ImageFolder = Annotated[
    str | None, Option("--images", metavar="DIR", help="The folder that holds its images.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")]

Source = Annotated[
    str | None,
    Option("--from", metavar="MODEL", help="Start from a model folder, or from `starter`."),
]
SplitProtocol = Annotated[
    Split | None,
    Option(
        help="grouped keeps each patient and eye on one side, and keeps the data's own split; "
        "random is the paper's protocol.  [default: grouped]"
    ),
]
Seed = Annotated[
    int | None,
    Option(min=0, max=2**32, metavar="N", help="Seeds the split and the training.  [default: 0]"),
]
Epochs = Annotated[
    int | None, Option(min=1, metavar="N", help="The most epochs.  [default: the recipe's]")
]
ImageSize = Annotated[
    int | None, Option(min=32, max=2048, metavar="N", help="The input's side.  [default: 224]")
]
NoPretrained = Annotated[bool, Option("--no-pretrained", help="Start from random weights.")]
Resume = Annotated[bool, Option("--resume", help="Continue the run in --out.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the run in --out.")]


def check_report(report: Path | None) -> None:
    """A slip of the hand must not put a report in place of a table or a photograph."""
    if report and report.exists() and report.suffix.lower() not in (".html", ".htm"):
        raise SwinecatError(f"--report {report} exists and is no report. End the name in .html.")
