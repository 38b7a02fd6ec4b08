"""`swinecat calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import swinecat
from swinecat.cli import options as o
from swinecat.cli.tables import print_table
from swinecat.progress import log


@o.reads_tables
def calibrate(
    data: o.Data,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    model: o.ModelFolder = None,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    healthy: o.Healthy = None,
    *,
    table: o.TableOptions,
) -> None:
    """Refit a model's calibration and thresholds to your own labelled photographs."""
    from swinecat.data.dataset import read_samples
    from swinecat.evaluation import calibrate

    samples, loaded = read_samples(data, table), swinecat.load(model)
    trust, result = calibrate.calibrate(loaded, samples, out, error_rate, sensitivity, healthy)
    fitted = ("temperature", "error_rate", "most_doubt", "sensitivity", "refer_above")
    rows = [[name, getattr(loaded.trust, name), getattr(trust, name)] for name in fitted]
    print_table([["", "before", "after"], *rows])
    log.info("The model is in %s. Score it with `swinecat evaluate` on other patients.", out)
    raise Exit(1 if result.unreadable else 0)
