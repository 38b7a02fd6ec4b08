"""Options that several commands share. The Python API checks their values."""

import functools
import inspect
import json
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class Format(StrEnum):
    table = "table"
    json = "json"


def show(result: Any, format: Format) -> None:
    print(json.dumps(result.as_json(), indent=2) if format == "json" else result)


def text(help: str, *names: str, metavar: str = "NAME") -> Any:
    return Option(*names, metavar=metavar, help=help)


Data = Annotated[
    Path, Argument(metavar="DATA", help="A folder of class folders, or a table (CSV, xlsx, JSON).")
]
Images = Annotated[
    list[str], Argument(metavar="IMAGES...", help="Files, folders, or tables that list files.")
]
ModelFolder = Annotated[
    str | None, text("A model folder.  [default: the starter]", "--model", metavar="DIR")
]
Device = Annotated[
    str | None, text("cuda needs the train extra.  [default: cpu]", metavar="cpu|cuda")
]
OutputFormat = Annotated[Format, Option("--format", help="How to print the result.")]

_TABLE_OPTIONS = {
    "image_column": Annotated[str | None, text("The table's column of images.")],
    "label_column": Annotated[str | None, text("Its column of labels.")],
    "findings": Annotated[
        list[str] | None, text("Its columns of 1, 0 or nothing.", metavar="A,B,...")
    ],
    "grade": Annotated[list[str] | None, text("A column of grades. May be repeated.")],
    "patient_column": Annotated[str | None, text("Its column of patients.")],
    "split_column": Annotated[str | None, text("Its column of train, val, test.")],
    "source_column": Annotated[str | None, text("Its column of clinics or data sets.")],
    "images": Annotated[str | None, text("The folder that holds its images.", metavar="DIR")],
    "sheet": Annotated[str | None, text("The workbook's sheet.")],
    "label_map": Annotated[
        str | None, text("A table of `label` and `class` that renames labels.", metavar="FILE")
    ],
}
_OF_LABELS = ("label_column", "findings", "grade", "split_column", "source_column", "label_map")


def reads_tables(*, labels: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options for a table, which reach it in `**options`."""
    added = {
        name: kind for name, kind in _TABLE_OPTIONS.items() if labels or name not in _OF_LABELS
    }

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        wrapper = functools.wraps(command)(lambda **options: command(**options))
        parameters = [
            p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD
        ]
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in added.items()
        ]
        vars(wrapper)["__signature__"] = inspect.Signature(parameters)
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def keywords(given: dict[str, Any], *kept_back: str) -> dict[str, Any]:
    """A command's `locals()`, as the keywords of the function that it calls."""
    own = {name: value for name, value in given.items() if name not in ("options", *kept_back)}
    if "no_pretrained" in own:
        own["pretrained"] = False if own.pop("no_pretrained") else None
    return own | given.get("options", {})


ErrorRate = Annotated[
    float | None,
    text(
        "The share of ok answers that may be wrong.  [default: the model's, or 0.1]",
        metavar="FRACTION",
    ),
]
Sensitivity = Annotated[
    float | None,
    text(
        "The share of diseased eyes to refer.  [default: the model's, or 0.95]", metavar="FRACTION"
    ),
]
ReferFor = Annotated[
    list[str] | None,
    text(
        "A class, or a floor such as 'dr_grade>=2'. May be repeated.  [default: any disease]",
        metavar="RULE",
    ),
]
Prevalence = Annotated[
    float | None,
    text(
        "The share with disease, for predictive values.  [default: the data's]", metavar="FRACTION"
    ),
]
Healthy = Annotated[
    list[str] | None,
    text("A class not to refer. May be repeated.  [default: Healthy]", metavar="CLASS"),
]
SingleLabel = Annotated[
    bool | None, Option("--single-label", help="Leave out images that have several labels.")
]

RECIPES = "best|quick|paper|FILE.toml"
FromModel = Annotated[
    str | None, text("Start from a model folder, or from `starter`.", "--from", metavar="MODEL")
]
Split = Annotated[
    str | None,
    text(
        "grouped keeps each patient and eye on one side, and keeps the data's own split; "
        "random is the paper's protocol.  [default: grouped]",
        metavar="grouped|random",
    ),
]
Seed = Annotated[int | None, text("Seeds the split and the training.  [default: 0]", metavar="N")]
Epochs = Annotated[int | None, text("The most epochs.  [default: the recipe's]", metavar="N")]
LearningRate = Annotated[
    float | None, text("The peak rate.  [default: the recipe's]", metavar="RATE")
]
BatchSize = Annotated[int | None, text("Images in a step.  [default: the recipe's]", metavar="N")]
ImageSize = Annotated[
    int | None, text("The input's side.  [default: the architecture's]", metavar="N")
]
TrainingDevice = Annotated[
    str | None, text("[default: the first that there is]", metavar="cuda|mps|cpu")
]
NoPretrained = Annotated[bool, Option("--no-pretrained", help="Start from random weights.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the run in --out.")]
