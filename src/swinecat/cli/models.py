"""`swinecat models` and `swinecat export`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swinecat.architectures import ARCHITECTURES
from swinecat.cli import options as o
from swinecat.cli.tables import print_table
from swinecat.errors import SwinecatError, require_training
from swinecat.progress import log


def models(format: o.OutputFormat = o.Format.table) -> None:
    """List the architectures, with their parameters at nine classes."""
    listed = ARCHITECTURES.items()
    if format == "json":
        print(json.dumps([{"name": n, "parameters": a.parameters} for n, a in listed], indent=2))
    else:
        rows = [[name, f"{a.parameters:,}", a.description] for name, a in listed]
        print_table([["name", "parameters", "description"], *rows], left=(0, 2))


def export(
    model: Annotated[str, Argument(metavar="MODEL", help="A model folder, or `starter`.")],
    output: Annotated[Path, Option(metavar="FILE", help="The ONNX file to write.")],
) -> None:
    """Write a model as a float ONNX graph, for other runtimes."""
    from swinecat.inference.manifest import FOLDER_FILES, MANIFEST, model_folder

    if output.name in FOLDER_FILES and (output.parent / MANIFEST).exists():
        raise SwinecatError(f"{output} is part of a model folder. Choose another --output.")
    require_training()
    from swinecat.training import export

    export.export(model_folder(model), output)
    log.info("Wrote %s", output)
