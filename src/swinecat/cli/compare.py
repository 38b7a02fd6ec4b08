"""`swinecat compare`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

import swinecat
from swinecat.cli import options as o


@o.reads_tables()
def compare(
    data: o.Data,
    out: Annotated[Path, o.text("Where the runs and the report go.", metavar="DIR")],
    arch: Annotated[
        list[str] | None,
        o.text("A model, as for train. May be repeated.  [default: the paper's nine]"),
    ] = None,
    seeds: Annotated[int, o.text("Runs of each model.", metavar="N")] = 3,
    folds: Annotated[int | None, o.text("Cross-validate, with K folds.", metavar="K")] = None,
    leave_out: Annotated[
        str | None,
        o.text(
            "Train without each of a column's values in turn, and score on it.", metavar="COLUMN"
        ),
    ] = None,
    recipe: Annotated[str, o.text("How to train.", metavar=o.RECIPES)] = "paper",
    from_model: o.FromModel = None,
    weights: Annotated[
        list[str] | None,
        o.text("Start a model from a safetensors file. May be repeated.", metavar="[ARCH=]FILE"),
    ] = None,
    no_pretrained: o.NoPretrained = False,
    split: o.Split = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    learning_rate: o.LearningRate = None,
    batch_size: o.BatchSize = None,
    image_size: o.ImageSize = None,
    device: o.TrainingDevice = None,
    single_label: o.SingleLabel = None,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    refer_for: o.ReferFor = None,
    healthy: o.Healthy = None,
    int8: Annotated[bool, Option(help="Keep and score int8 graphs, not float ones.")] = False,
    overwrite: o.Overwrite = False,
    format: o.OutputFormat = o.Format.table,
    **options: Any,
) -> None:
    """Run the paper's experiment: train models on one split, and test their differences."""
    if result := swinecat.compare(**o.keywords(locals(), "format")):
        o.show(result, format)
        raise Exit(1 if result.failures or result.unreadable else 0)
