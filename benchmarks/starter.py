"""A model's held-out figures that `train` does not print: the model card's.

Usage: python benchmarks/starter.py MODEL SPLIT IDRID JSIEC

SPLIT is the run's split.csv, and the last two are those data sets' folders.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import show_share
from PIL import Image

import swinecat
from swinecat.data.readers.dataset import read_samples
from swinecat.evaluation.evaluate import evaluate
from swinecat.evaluation.fitting import fit_trust
from swinecat.metrics.intervals import Bootstrap, percentile_interval, resampled_auroc
from swinecat.metrics.roc import auroc
from swinecat.evaluation.screening import with_trust
from swinecat.images.decode import decode
from swinecat.images.field import lit_pixels
from swinecat.inference.heat import heat_map

RETINOPATHY = "Diabetic Retinopathy"
UNSEEN = ("11.", "15.1.", "16.", "20.", "22.", "25.", "26.", "27.", "28.")


def calibration(model, split):
    """On the test part and the validation part, each fifth of which is judged by the rest."""
    samples = [sample for sample in read_samples(split) if sample.part != "train"]
    found = evaluate(model, samples, set())
    answers, val = found.answers, np.array([s.part == "val" for s in found.answers.samples])
    probabilities, status = answers.probabilities.copy(), found.verdicts.status.astype(object)
    for fold in range(5):
        held = val & (answers.groups % 5 == fold)
        rest = (found.raw[val & ~held], answers.present[val & ~held], found.severities)
        trust = replace(fit_trust(*rest, model.trust.healthy, False), limits=model.trust.limits)
        verdicts = trust.judge(found.raw[held], found.severities[held])
        probabilities[held], status[held] = verdicts.probabilities, verdicts.status
    pair = replace(answers, probabilities=probabilities), found.verdicts._replace(status=status)
    figures = with_trust({"cautions": [], "per_class": {}}, *pair, model.trust, None)["trust"]
    for name in ("ece", "coverage", "ok_accuracy", "missed"):
        print(
            f"{name}, {len(samples)} images: {figures[name]:.3f}",
            np.round(figures["intervals"][name], 3),
        )


def other_clinic(model, idrid):
    samples = [s for table in sorted(idrid.glob("B*/2*/*.csv")) for s in read_samples(table)]
    answers = model.predict([sample.path for sample in samples])
    scores = np.array([(answer.probabilities or {}).get(RETINOPATHY, 0) for answer in answers])
    grades = np.array([int(sample.labels[0]) for sample in samples])
    interval = percentile_interval(
        resampled_auroc(Bootstrap(np.arange(len(scores))), grades >= 2, scores)
    )
    print(
        f"IDRiD AUROC, {len(scores)} images: {auroc(grades >= 2, scores):.3f}",
        np.round(interval, 3),
    )
    referred = np.array([answer.refer for answer in answers])
    show_share("IDRiD rejected", [answer.status == "rejected" for answer in answers])
    show_share("IDRiD grade 2 or more, referred", referred[grades >= 2])
    show_share("IDRiD grade 0, not referred", ~referred[grades == 0])


def unseen_diseases(model, jsiec):
    answers = model.predict(
        [folder for folder in jsiec.iterdir() if folder.name.startswith(UNSEEN)]
    )
    show_share(
        "Unseen diseases called Healthy and ok",
        [(a.label, a.status) == ("Healthy", "ok") for a in answers],
    )


def heat(model, idrid):
    gains = []
    for path in sorted(idrid.glob("A*/1*/*/*.jpg")):
        photograph = decode(path, 400)
        masks = [m for m in idrid.glob(f"A*/2*/*/*/{path.stem}_*") if not m.stem.endswith("_OD")]
        lesions = np.any(
            [np.asarray(Image.open(mask).convert("RGB")).any(axis=2) for mask in masks], axis=0
        )
        found = heat_map(model, *model.look(path), None, photograph).heat
        areas = (np.ones_like(lesions), lit_pixels(np.asarray(photograph)))
        gains.append(
            [
                lesions[a][found[a] >= np.quantile(found[a], 0.9)].mean() / lesions[a].mean()
                for a in areas
            ]
        )
    resampled = np.median(np.random.default_rng(0).choice(gains, (2000, len(gains))), axis=1)
    for area, median, draws in zip(
        ("photograph", "retina"), np.median(gains, 0), resampled.T, strict=True
    ):
        print(
            f"Lesions in the hottest tenth of the {area}, {len(gains)} images: {median:.1f}x",
            np.round(percentile_interval(draws), 1),
        )


if __name__ == "__main__":
    loaded, (split, idrid, jsiec) = swinecat.load(sys.argv[1]), map(Path, sys.argv[2:])
    calibration(loaded, split)
    other_clinic(loaded, idrid)
    unseen_diseases(loaded, jsiec)
    heat(loaded, idrid)
