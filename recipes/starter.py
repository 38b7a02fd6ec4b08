"""Trains the starter in three stages, and puts it into the package. Run it again to resume.

Usage: python recipes/starter.py DATA

DATA holds corpus.csv, and JSIEC's folders in jsiec/. The runs are kept in runs/.
"""

import logging
import shutil
import sys
from pathlib import Path

import pandas as pd

import swinecat
from swinecat.folder.layout import GRAPH, MANIFEST, STARTER, private_folder

RUNS, RECIPES = Path("runs"), Path(__file__).parent
RETINOPATHY = ["Diabetic Retinopathy", "dr_grade"]


def shared_options(data: Path) -> dict[str, object]:
    blurred = RUNS / "blurred"
    blurred.mkdir(parents=True, exist_ok=True)
    for photograph in sorted(map(str, data.glob("jsiec/29.*/*")))[::2]:  # the rest test the gate
        shutil.copy(photograph, blurred)
    columns = pd.read_csv(data / "corpus.csv", nrows=0)
    return {
        "findings": list(columns.loc[:, "Healthy":"Other"]),
        "grade": "dr_grade",
        "ungradable": blurred,
        "sensitivity": 0.9,
        "resume": True,
    }


def refine(first: Path, options: dict[str, object]) -> swinecat.Model:
    table = pd.read_csv(private_folder(first) / "split.csv", dtype=str)
    # Many of RFMiD's eyes with "another disease" show the exudates and haemorrhages of retinopathy.
    doubted = table.eval(
        "source == 'rfmid2' and split == 'train' and Other == '1' and `Diabetic Retinopathy` == '0'"
    )
    table.loc[doubted, RETINOPATHY] = None
    recipe = RECIPES / "refine.toml"
    return swinecat.train(table, RUNS / "refined", from_model=first, recipe=recipe, **options)


def narrow(refined: Path, options: dict[str, object]) -> swinecat.Model:
    table, recipe = private_folder(refined) / "split.csv", RECIPES / "narrow.toml"
    return swinecat.train(
        table, RUNS / "starter", from_model=refined, narrow=0.45, recipe=recipe, **options
    )


def main(data: Path) -> None:
    options = shared_options(data)
    first = swinecat.train(data / "corpus.csv", RUNS / "first", epochs=16, **options)
    starter = narrow(refine(first.folder, options).folder, options)
    for name in (MANIFEST, GRAPH):
        shutil.copy(starter.folder / name, STARTER)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]))
