"""How well `audit --model` finds labels that were changed at random, beside cleanlab.

Usage: python -m benchmarks.studies.label_errors TABLE [MODEL]

TABLE has one label for each image. A MODEL that was trained on it has an unfair start.
"""

import sys

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import swinecat
from benchmarks.measure import show_table
from swinecat.data.encoding import encode
from swinecat.data.readers.dataset import read_data
from swinecat.data.tasks import task_of
from swinecat.evaluation.auditing.label_errors import crossed_logits, label_chances

SHARE, SEEDS = 0.05, 3


def trial(task, data, features, seed):
    """For each method: its average precision, and the share of flips that it ranks first."""
    random, labels = np.random.default_rng(seed), encode(data, task).labels
    given, count = labels.present.argmax(axis=1), len(task.classes)
    flipped = random.permutation(len(given)) < SHARE * len(given)
    given[flipped] = (given[flipped] + random.integers(1, count, flipped.sum())) % count
    labels.present[:] = np.eye(count)[given]
    patients = [s.patient.key if s.patient else s.path for s in data.samples]
    logits = crossed_logits(task, features, labels, np.array(patients))
    scores = {"swinecat": label_chances(task, logits, labels)}
    for strength in (1, 0.01):
        probe = make_pipeline(StandardScaler(), LogisticRegression(C=strength, max_iter=300))
        chances = cross_val_predict(probe, features, given, method="predict_proba")
        scores[f"cleanlab, C = {strength}"] = get_label_quality_scores(given, chances)
    return {
        name: (average_precision_score(flipped, -s), flipped[s.argsort()[: flipped.sum()]].mean())
        for name, s in scores.items()
    }


if __name__ == "__main__":
    found = read_data(sys.argv[1])
    embedded = swinecat.load(*sys.argv[2:]).embed(found.paths)
    trials = [trial(task_of(found), found, embedded, seed) for seed in range(SEEDS)]
    rows = ((n, *np.mean([own[n] for own in trials], axis=0).round(3)) for n in trials[0])
    show_table(["Method", "Average precision", f"Flips among the first {SHARE:.0%}"], rows)
