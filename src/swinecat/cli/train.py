"""`swinecat train`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from swinecat.cli import options as o
from swinecat.cli.tables import print_scores
from swinecat.errors import require_training
from swinecat.progress import log


def train(
    data: o.Data,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    recipe: Annotated[
        o.Recipe | None,
        Option(
            help="quick fits a head on a frozen trunk; paper is the paper's; "
            "best trains every weight, with augmentation.  [default: quick]"
        ),
    ] = None,
    arch: Annotated[
        str | None,
        Option(metavar="NAME", help="See `swinecat models`, or timm/NAME.  [default: swinecat]"),
    ] = None,
    source: o.Source = None,
    split: o.SplitProtocol = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    image_size: o.ImageSize = None,
    no_pretrained: o.NoPretrained = False,
    int8: Annotated[
        bool | None, Option("--int8/--no-int8", help="Try for an int8 graph.  [default: int8]")
    ] = None,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
    image_column: o.ImageColumn = None,
    label_column: o.LabelColumn = None,
    patient_column: o.PatientColumn = None,
    split_column: o.SplitColumn = None,
    images: o.ImageFolder = None,
    sheet: o.Sheet = None,
) -> None:
    """Train a model, and score it on held-out images."""
    require_training()
    from swinecat.data.columns import TableOptions
    from swinecat.data.dataset import read_samples, singly_labelled
    from swinecat.training.recipes import given

    table = TableOptions(image_column, label_column, patient_column, split_column, images, sheet)
    samples = singly_labelled(read_samples(data, table))
    chosen = given(
        recipe=recipe,
        arch=arch,
        source=source,
        split=split,
        seed=seed,
        epochs=epochs,
        image_size=image_size,
        int8=int8,
        pretrained=False if no_pretrained else None,
    )
    from swinecat.training import run

    manifest, unreadable = run.train(samples, out, chosen, resume=resume, overwrite=overwrite)
    for part, scores in manifest.metrics.items():
        print_scores(scores, "test image" if part == "test" else "validation image")
    log.info("The model is in %s, and its report and split in %s", out, run.private_folder(out))
    raise Exit(1 if unreadable else 0)
