"""`swinecat models` and `swinecat export`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

import swinecat
from swinecat.cli import options as o
from swinecat.folder.architectures import ARCHITECTURES
from swinecat.report.table import Cell, Table


def models(format: o.OutputFormat = o.Format.table) -> None:
    """List the architectures, with their parameters at nine classes."""
    listed = ARCHITECTURES.items()
    if format == "json":
        print(json.dumps([{"name": n, "parameters": a.parameters} for n, a in listed], indent=2))
    else:
        rows: list[list[Cell]] = [[name, a.parameters, a.description] for name, a in listed]
        print(Table("models", "", ["name", "parameters", "description"], rows).text())


def export(
    model: Annotated[str, Argument(metavar="MODEL", help="A model folder, or `starter`.")],
    output: Annotated[Path, o.text("The ONNX file to write.", metavar="FILE")],
) -> None:
    """Write a model as a float ONNX graph, for other runtimes."""
    swinecat.export(model, output)
