"""`swinecat train`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from swinecat.cli import options as o
from swinecat.cli.tables import print_scores
from swinecat.errors import require_training
from swinecat.progress import log


@o.reads_tables
def train(
    data: o.Data,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    recipe: Annotated[
        o.Recipe | None,
        Option(
            help="best is the most accurate; quick fits a head on a frozen trunk, in minutes; "
            "paper is the paper's.  [default: best]"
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
    depths: Annotated[
        str | None,
        Option(
            metavar="N,N,...",
            help="Each stage's blocks, for a smaller SwinECAT. A --from model teaches it.",
        ),
    ] = None,
    no_pretrained: o.NoPretrained = False,
    single_label: o.SingleLabel = False,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    prevalence: o.Prevalence = None,
    healthy: o.Healthy = None,
    int8: Annotated[
        bool | None, Option("--int8/--no-int8", help="Try for an int8 graph.  [default: int8]")
    ] = None,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
    *,
    table: o.TableOptions,
) -> None:
    """Train a model, and score it on held-out images."""
    require_training()
    from swinecat.data.dataset import read_samples
    from swinecat.training.recipes import given

    samples = read_samples(data, table)
    chosen = given(
        recipe=recipe,
        arch=arch,
        source=source,
        split=split,
        seed=seed,
        epochs=epochs,
        image_size=image_size,
        depths=depths,
        single_label=single_label or None,
        error_rate=error_rate,
        sensitivity=sensitivity,
        prevalence=prevalence,
        healthy=healthy or None,
        int8=int8,
        pretrained=False if no_pretrained else None,
    )
    from swinecat.training import run
    from swinecat.training.publish import private_folder

    manifest, unreadable = run.train(samples, out, chosen, resume=resume, overwrite=overwrite)
    if manifest is None:
        return
    for part, scores in manifest.metrics.items():
        print_scores(scores, "test image" if part == "test" else "validation image")
    log.info("The model is in %s, and its report and split in %s", out, private_folder(out))
    raise Exit(1 if unreadable else 0)
