"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from swinecat.data.table_options import TableOptions
from swinecat.errors import SwinecatError


class Format(StrEnum):
    table = "table"
    json = "json"


class Recipe(StrEnum):
    best = "best"
    quick = "quick"
    paper = "paper"


class Device(StrEnum):
    cpu = "cpu"
    cuda = "cuda"


class Split(StrEnum):
    grouped = "grouped"
    random = "random"


Data = Annotated[
    Path, Argument(metavar="DATA", help="A folder of class folders, or a table (CSV, TSV, xlsx).")
]
ModelFolder = Annotated[
    str | None, Option("--model", metavar="DIR", help="A model folder.  [default: the starter]")
]
DeviceName = Annotated[Device, Option("--device", help="cuda needs the train extra.")]
OutputFormat = Annotated[Format, Option("--format", help="How to print the result.")]

# In the order of TableOptions' fields.
_TABLE_OPTIONS = {
    "image_column": Option(metavar="NAME", help="The table's column of images."),
    "label_column": Option(metavar="NAME", help="Its column of labels."),
    "patient_column": Option(metavar="NAME", help="Its column of patients."),
    "split_column": Option(metavar="NAME", help="Its column of train, val, test."),
    "image_folder": Option("--images", metavar="DIR", help="The folder that holds its images."),
    "sheet": Option(metavar="NAME", help="The workbook's sheet."),
    "label_map": Option(metavar="FILE", help="A table of `label` and `class` that renames labels."),
}


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for a table, which reach it as `table`."""

    @functools.wraps(command)
    def gathering(**options: Any) -> None:
        command(table=TableOptions(*map(options.pop, _TABLE_OPTIONS)), **options)

    added = {name: Annotated[str | None, option] for name, option in _TABLE_OPTIONS.items()}
    parameters = [p for p in inspect.signature(command).parameters.values() if p.name != "table"]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in added.items()
    ]
    vars(gathering)["__signature__"] = inspect.Signature(parameters)
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathering


def _share(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise BadParameter("give a fraction between 0 and 1, such as 0.05 for 5%.")
    return value


def _share_option(text: str) -> Any:
    return Option(metavar="FRACTION", callback=_share, help=text)


ErrorRate = Annotated[
    float | None,
    _share_option("The share of ok answers that may be wrong.  [default: the model's, or 0.1]"),
]
Sensitivity = Annotated[
    float | None,
    _share_option("The share of diseased eyes to refer.  [default: the model's, or 0.95]"),
]
Prevalence = Annotated[
    float | None,
    _share_option("The share with disease, for predictive values.  [default: the data's]"),
]
Healthy = Annotated[
    list[str] | None,
    Option(metavar="CLASS", help="A class not to refer. May be repeated.  [default: Healthy]"),
]
SingleLabel = Annotated[
    bool, Option("--single-label", help="Leave out images that have several labels.")
]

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
