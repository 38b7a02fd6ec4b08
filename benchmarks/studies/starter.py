"""The model card's scores: on the run's test part, and at clinics that it never saw.

Usage: python -m benchmarks.studies.starter DATA SPLIT [MODEL]

DATA holds `idrid`, `jsiec` and `edid`. SPLIT is the run's split.csv.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas
from PIL import Image

import swinecat
from benchmarks.measure import show_share, show_table, with_interval
from swinecat.data.readers.dataset import read_data
from swinecat.evaluation.scoring.subgroups import EMPTY
from swinecat.images.decode import decode
from swinecat.images.field import lit_pixels
from swinecat.metrics.intervals import percentile_interval

REFERABLE = "dr_grade>=2"
UNSEEN = ("11.", "15.1.", "16.", "20.", "22.", "25.", "26.", "27.", "28.")


def figures(scores, *names, digits=2):
    return [with_interval(scores[name], scores["intervals"][name], digits) for name in names]


def by_finding(scores):
    for name, own in scores["per_class"].items():
        if own["images"]:
            yield name, own["images"], *figures(own, "auroc", "recall", "specificity")


def test_part(model, split):
    table = pandas.read_csv(split).query("split == 'test'")
    findings = [name for name in model.classes if name in table]
    options = {"findings": findings, "images": split.parent, "by": ["source", "sex", "age:50,65"]}
    scores = swinecat.evaluate(table, model, **options).as_json()
    header = ["Finding", "Images", "AUROC", "Sensitivity", "Specificity"]
    show_table(header, by_finding(scores))
    groups = {"All": scores} | {
        f"{column}: {name}": own
        for column, values in scores["by"].items()
        for name, own in values.items()
        if name != EMPTY
    }
    rows = (
        (
            name,
            own["images"],
            *figures(own["screening"]["images"], "auroc", "sensitivity", "specificity"),
            *figures(own["trust"], "coverage", "ok_accuracy"),
        )
        for name, own in groups.items()
    )
    show_table(["Any disease", *header[1:], "`ok`", "Right, of those"], rows)
    rows = (
        (name, *row)
        for name, own in list(groups.items())[1:]
        for row in by_finding(own)
        if row[1] >= 10
    )
    show_table(["Group", *header], rows)


def idrid_tables(data):
    """Its training part, and its testing part."""
    for table in sorted(data.glob("idrid/B*/2*/*.csv")):
        rows = [(s.path, int(s.labels[0])) for s in read_data(table).samples]
        yield pandas.DataFrame(rows, columns=["image", "dr_grade"])


def grade_figures(scores):
    """The AUROC for grade 2 or more, and kappa."""
    grade = scores["grades"]["dr_grade"]
    cut = list(grade["auroc"])[1]
    area = with_interval(grade["auroc"][cut], grade["intervals"]["auroc"][cut], 3)
    return area, *figures(grade, "kappa")


def other_clinic(model, training, testing):
    both = pandas.concat([training, testing])
    scores = swinecat.evaluate(both, model, grade="dr_grade").as_json()
    answers, (area, kappa) = model.predict(both), grade_figures(scores)
    print(f"\nIDRiD: AUROC for grade 2 or more {area}; kappa {kappa}")
    print("ok, and right of those:", *figures(scores["trust"], "coverage", "ok_accuracy"))
    print("Unfamiliar:", *figures(scores["trust"], "unfamiliar"))
    referred, levels = np.array([a.refer for a in answers]), both.dr_grade.to_numpy()
    show_share("Grade 2 or more, referred", referred[levels >= 2])
    show_share("Grade 0, not referred", ~referred[levels == 0])
    with tempfile.TemporaryDirectory() as out:
        aims = {"refer_for": REFERABLE, "sensitivity": 0.9}
        models = {
            "As it is": swinecat.load(model, **aims),
            "Calibrated": swinecat.calibrate(testing, out, model, grade="dr_grade", **aims),
        }
        for name, own in models.items():
            found = swinecat.evaluate(training, own, grade="dr_grade").screening["images"]
            print(name, "on the 413:", *figures(found, "sensitivity", "specificity", digits=3))


def other_diseases(model, data):
    answers = model.predict([f for f in (data / "jsiec").iterdir() if f.name.startswith(UNSEEN)])
    show_share("Diseases that it never saw, not referred", [not a.refer for a in answers])
    answers = model.predict(sorted(data.glob("edid/*/Myopia")))
    named = np.array(["Myopia" in (a.labels or ()) for a in answers])
    ok = np.array([a.status == "ok" for a in answers])
    show_share("EDID's myopia, named", named)
    show_share("EDID's myopia, referred", [a.refer for a in answers])
    print(f"EDID's myopia: {ok.sum()} ok, of which {(ok & named).sum()} name it")


def heat(model, idrid):
    gains = []
    for path in sorted(idrid.glob("A*/1*/*/*.jpg")):
        masks = [m for m in idrid.glob(f"A*/2*/*/*/{path.stem}_*") if not m.stem.endswith("_OD")]
        lesions = np.any([np.asarray(Image.open(m).convert("RGB")).any(axis=2) for m in masks], 0)
        (found,), lit = model.explain(path), lit_pixels(np.asarray(decode(path, 400)))
        hottest = found[lit] >= np.quantile(found[lit], 0.9)
        gains.append(lesions[lit][hottest].mean() / lesions[lit].mean())
    drawn = np.median(np.random.default_rng(0).choice(gains, (2000, len(gains))), axis=1)
    gain = with_interval(np.median(gains), percentile_interval(drawn), 1)
    print(f"Lesions in the hottest tenth of the retina, over their share, in {len(gains)}: {gain}")


if __name__ == "__main__":
    data, loaded = Path(sys.argv[1]), swinecat.load(*sys.argv[3:])
    test_part(loaded, Path(sys.argv[2]))
    other_clinic(loaded, *idrid_tables(data))
    other_diseases(loaded, data)
    heat(loaded, data / "idrid")
