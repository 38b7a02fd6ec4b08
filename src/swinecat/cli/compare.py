"""`swinecat compare`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from swinecat.architectures import ARCHITECTURES
from swinecat.cli import options as o
from swinecat.cli.tables import print_notes, print_table, span
from swinecat.errors import SwinecatError, require_training
from swinecat.progress import log


@o.reads_tables
def compare(
    data: o.Data,
    out: Annotated[Path, Option(metavar="DIR", help="Where the runs and the report go.")],
    arch: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A model, or timm/NAME. May be repeated.  [default: all nine]"),
    ] = None,
    seeds: Annotated[int, Option(min=1, max=100, metavar="N", help="Runs of each model.")] = 3,
    folds: Annotated[
        int | None, Option(min=2, max=100, metavar="K", help="Cross-validate, with K folds.")
    ] = None,
    recipe: Annotated[o.Recipe, Option(help="How to train.")] = o.Recipe.paper,
    source: o.Source = None,
    split: o.SplitProtocol = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    image_size: o.ImageSize = None,
    no_pretrained: o.NoPretrained = False,
    single_label: o.SingleLabel = False,
    int8: Annotated[bool, Option(help="Keep and score int8 graphs, not float ones.")] = False,
    resume: Annotated[bool, Option("--resume", help="Continue in --out (the default).")] = False,
    overwrite: o.Overwrite = False,
    *,
    table: o.TableOptions,
) -> None:
    """Run the paper's experiment: train models on one split, and test their differences."""
    require_training()
    from swinecat.data.dataset import labelled, read_samples
    from swinecat.training.recipes import Settings, given

    samples = labelled(read_samples(data, table), single=single_label)
    chosen = given(recipe=recipe, source=source, split=split, seed=seed, epochs=epochs)
    settings = Settings(**chosen, image_size=image_size, pretrained=not no_pretrained, int8=int8)
    names: list[str | None] = [None] if source and not arch else [*(arch or ARCHITECTURES)]

    from swinecat.report.comparison import write_comparison
    from swinecat.training.earlier import check_output
    from swinecat.training.experiment import run_experiment

    check_output(out, resume, overwrite)
    done = run_experiment(samples, out, settings, names, seeds, folds, overwrite=overwrite)
    if done is None:
        return
    if not done.entrants:
        raise SwinecatError("No model finished. Put the cause right and run the command again.")
    results, contests, cautions = write_comparison(
        out, done.entrants, done.facts, done.failures, with_paper=done.is_papers
    )
    rows: list[list[object]] = [["model", "seeds", "accuracy", "sd", "95% interval", "macro F1"]]
    for s in results.standings:
        accuracy = [s.mean["accuracy"], s.spread["accuracy"], span(s.intervals["accuracy"])]
        rows.append([s.entrant.name, len(s.entrant.answers), *accuracy, s.mean["macro_f1"]])
    print_table(rows)
    print_notes([contest.verdict for contest in contests] + cautions)
    log.info("The report is %s", out / "report.html")
    if done.failures:
        log.warning(
            "These runs failed: %s. The same command retries them.", ", ".join(done.failures)
        )
    raise Exit(1 if done.failures or done.unreadable else 0)
