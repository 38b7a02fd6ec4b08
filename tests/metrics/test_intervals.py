import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn.metrics import cohen_kappa_score, f1_score, roc_auc_score
from statsmodels.stats.proportion import proportion_confint
from support import single_label_answers

from swinecat.metrics.classes import headline
from swinecat.metrics.intervals import (
    Bootstrap,
    percentile_interval,
    share_interval,
    wilson_interval,
)


def clinic(random, patients, eyes=2):
    """Three classes, and a model that errs alike on all of a patient's eyes, a quarter of them."""
    truth = random.choice(3, patients, p=[0.5, 0.3, 0.2])
    predicted = (truth + (random.random(patients) < 0.25)) % 3
    return (np.repeat(column, eyes) for column in (truth, predicted, np.arange(patients)))


def intervals(truth, predicted, groups, resamples=400):
    bootstrap = Bootstrap(groups, resamples)
    tallies = bootstrap.sums(single_label_answers(truth, predicted, "ABC").marks)
    return {
        "accuracy": bootstrap.share(truth == predicted, truth >= 0).interval,
        "macro_f1": percentile_interval(headline(tallies)["macro_f1"]),
    }


@given(st.integers(0, 50), st.integers(1, 50))
def test_wilson_is_statsmodels(right, wrong):
    theirs = proportion_confint(right, right + wrong, method="wilson")
    assert wilson_interval(right / (right + wrong), right + wrong) == pytest.approx(
        theirs, abs=1e-9
    )


def test_the_bootstrap_is_scipys():
    truth, predicted, groups = clinic(np.random.default_rng(0), 300, eyes=1)
    theirs = stats.bootstrap(
        (truth, predicted),
        lambda *pair: f1_score(*pair, average="macro"),
        paired=True,
        n_resamples=1000,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    assert intervals(truth, predicted, groups, 2000)["macro_f1"] == pytest.approx(theirs, abs=0.008)


def test_intervals_cover_where_eyes_come_in_pairs_and_would_not_if_that_were_ignored():
    random = np.random.default_rng(0)
    *population, _ = clinic(random, 400_000, eyes=1)
    true = {"accuracy": 0.75, "macro_f1": f1_score(*population, average="macro")}
    covered = {(name, grouped): 0 for name in true for grouped in (True, False)}
    for _ in range(400):
        truth, predicted, patients = clinic(random, 150)
        for grouped, groups in ((True, patients), (False, np.arange(300))):
            found = intervals(truth, predicted, groups)
            for name, value in true.items():
                covered[name, grouped] += (found[name][0] <= value <= found[name][1]) / 400
    for name in true:
        assert 0.92 <= covered[name, True] <= 0.98
        assert covered[name, False] < 0.89


def test_the_auroc_interval_covers():
    random, positive, covered = np.random.default_rng(0), np.arange(200) < 60, 0
    for _ in range(300):
        scores = random.normal(positive)
        low, high = Bootstrap(np.arange(200), 400).auroc(positive, scores).interval
        covered += low <= special.ndtr(0.5**0.5) <= high
    assert 0.91 <= covered / 300 <= 0.98


def test_three_right_of_three_is_not_certainty():
    assert share_interval(1, 3, np.ones(100)) == pytest.approx((0.4385, 1), abs=1e-4)
    assert percentile_interval(np.ones(100)) is None


def graded(random, images):
    truth = random.choice(5, images, p=[0.4, 0.1, 0.3, 0.1, 0.1])
    return truth * 1.0, (truth + random.normal(0, 1, images)).round().clip(0, 4).astype(int)


def test_the_kappa_interval_covers():
    random, covered = np.random.default_rng(0), 0
    true = cohen_kappa_score(*graded(random, 200_000), weights="quadratic")
    for _ in range(300):
        low, high = Bootstrap(np.arange(150), 400).kappa(*graded(random, 150), 5)[0].interval
        covered += low <= true <= high
    assert 0.91 <= covered / 300 <= 0.98


@given(st.integers(0, 10**6))
def test_weighted_figures_with_blanks_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    (truth, said), weights = graded(random, 60), random.choice([1, 10], 60)
    known = random.random(60) < 0.8
    bootstrap, given = Bootstrap(np.arange(60), 100, weights), np.where(known, truth, np.nan)
    own = truth[known], said[known]
    theirs = cohen_kappa_score(
        *own, labels=range(5), weights="quadratic", sample_weight=weights[known]
    )
    assert bootstrap.kappa(given, said, 5)[0].value == pytest.approx(theirs)
    area = roc_auc_score(own[0] > 0, own[1], sample_weight=weights[known])
    assert bootstrap.auroc(given.clip(max=1), said).value == pytest.approx(area)
