"""`swinecat evaluate`."""

import json

from typer import Exit

import swinecat
from swinecat.cli import options as o
from swinecat.cli.tables import print_scores


def evaluate(
    data: o.Data,
    model: o.ModelFolder = None,
    format: o.OutputFormat = o.Format.table,
    image_column: o.ImageColumn = None,
    label_column: o.LabelColumn = None,
    patient_column: o.PatientColumn = None,
    split_column: o.SplitColumn = None,
    images: o.ImageFolder = None,
    sheet: o.Sheet = None,
) -> None:
    """Score a model on all of DATA."""
    from swinecat.data.columns import TableOptions
    from swinecat.data.dataset import read_samples
    from swinecat.evaluation import evaluate

    table = TableOptions(image_column, label_column, patient_column, split_column, images, sheet)
    samples = read_samples(data, table)
    result = evaluate.evaluate(swinecat.load(model), samples)
    if format == "json":
        print(json.dumps(result.scores(), indent=2))
    else:
        print_scores(result.scores())
    raise Exit(1 if result.unreadable else 0)
