"""`swinecat train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

import swinecat
from swinecat.cli import options as o
from swinecat.common.progress import speaks


@o.reads_tables()
def train(
    data: o.Data,
    out: Annotated[Path, o.text("The model folder to write.", metavar="DIR")],
    recipe: Annotated[
        str | None,
        o.text(
            "best is the most accurate; quick fits a head on a frozen trunk, in minutes; "
            "paper is the paper's.  [default: best]",
            metavar=o.RECIPES,
        ),
    ] = None,
    arch: Annotated[
        str | None,
        o.text("See `swinecat models`; or timm/NAME, or hf-hub:NAME.  [default: the recipe's]"),
    ] = None,
    from_model: o.FromModel = None,
    weights: Annotated[
        str | None, o.text("Start --arch from a safetensors file.", metavar="FILE")
    ] = None,
    no_pretrained: o.NoPretrained = False,
    split: o.Split = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    learning_rate: o.LearningRate = None,
    batch_size: o.BatchSize = None,
    image_size: o.ImageSize = None,
    depths: Annotated[
        str | None,
        o.text(
            "Each stage's blocks, for a smaller SwinECAT. A --from model teaches it.",
            metavar="N,N,...",
        ),
    ] = None,
    narrow: Annotated[
        float | None,
        o.text("Speed up the --from model by dropping this share of its work.", metavar="SHARE"),
    ] = None,
    device: o.TrainingDevice = None,
    single_label: o.SingleLabel = None,
    ungradable: Annotated[
        str | None, o.text("Photographs that can't be graded, to teach the gate.", metavar="IMAGES")
    ] = None,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    refer_for: o.ReferFor = None,
    prevalence: o.Prevalence = None,
    healthy: o.Healthy = None,
    int8: Annotated[
        bool | None, Option("--int8/--no-int8", help="Try for an int8 graph.  [default: int8]")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out.")] = False,
    overwrite: o.Overwrite = False,
    format: o.OutputFormat = o.Format.table,
    **options: Any,
) -> None:
    """Train a model, and score it on held-out images."""
    model = swinecat.train(**o.keywords(locals(), "format"))
    if speaks():
        o.show(model if format == "json" else model.scores, format)
    raise Exit(1 if model.unreadable else 0)
