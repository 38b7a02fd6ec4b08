from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from support import single_label_answers

from swinecat.evaluation.metrics import score

CLASSES = list("ABCDE")
pairs = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=40)


def same(ours, theirs):
    return (np.nan if ours is None else ours) == pytest.approx(theirs, nan_ok=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(pairs)
def test_every_figure_is_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    ours = score(single_label_answers(truth, predicted, CLASSES))
    assert same(ours["accuracy"], metrics.accuracy_score(truth, predicted))
    assert ours["confusion"] == metrics.confusion_matrix(truth, predicted, labels=range(5)).tolist()
    for average in ("macro", "weighted", None):
        *figures, _ = metrics.precision_recall_fscore_support(
            truth, predicted, labels=range(5), average=average, zero_division=np.nan
        )
        for name, theirs in zip(("precision", "recall", "f1"), figures, strict=True):
            if average is None:
                assert all(map(same, [ours["per_class"][c][name] for c in CLASSES], theirs))
            elif set(truth) & set(predicted):  # else every weight is 0, and we give no figure
                assert same(ours[f"{average}_{name}"], theirs)
    for index, name in enumerate(CLASSES):
        row = ours["per_class"][name]
        assert bool(row.pop("undefined")) == (None in row.values())
        theirs = metrics.recall_score(truth != index, predicted != index, zero_division=np.nan)
        assert same(ours["per_class"][name]["specificity"], theirs)


@given(st.integers(0, 10**6))
def test_multi_label_figures_are_scikit_learns(seed):
    present, called = np.random.default_rng(seed).random((2, 40, 5)) < 0.5
    answers = single_label_answers([0] * 40, [0] * 40, CLASSES)
    ours = score(replace(answers, present=present, called=called, multi_label=True))
    assert same(ours["accuracy"], metrics.accuracy_score(present, called))
    for average in ("macro", "weighted"):
        assert same(ours[f"{average}_f1"], metrics.f1_score(present, called, average=average))
        assert same(
            ours[f"{average}_recall"], metrics.recall_score(present, called, average=average)
        )
