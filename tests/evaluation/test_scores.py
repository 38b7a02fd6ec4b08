import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from support import answers_for, labels_for, single_label_answers

from swinecat.data.samples import Sample
from swinecat.evaluation.scoring.subgroups import groupings
from swinecat.evaluation.scoring.summary import score, summarise
from swinecat.folder.trust import Trust
from swinecat.labels.kinds import Findings, OneClass

CLASSES = list("ABCDE")
pairs = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=40)


def same(ours, theirs):
    return (np.nan if ours is None else ours) == pytest.approx(theirs, nan_ok=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=25)
@given(pairs)
def test_every_figure_is_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    ours = score(single_label_answers(truth, predicted, CLASSES))
    assert same(ours["accuracy"], metrics.accuracy_score(truth, predicted))
    assert ours["confusion"] == metrics.confusion_matrix(truth, predicted, labels=range(5)).tolist()
    for average in ("macro", "weighted", None):
        *figures, _ = metrics.precision_recall_fscore_support(
            truth,
            predicted,
            labels=sorted(set(truth)) if average else range(5),
            average=average,
            zero_division=np.nan,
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


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_each_findings_figures_are_scikit_learns_on_the_images_assessed_for_it(seed):
    random = np.random.default_rng(seed)
    present, logits = random.choice([0, 1, np.nan], (60, 5)), random.normal(size=(60, 5))
    present[:, 0] = np.nan_to_num(present[:, 0])
    answers = answers_for(Findings(tuple(CLASSES)), logits, labels_for(present))
    ours, f1 = score(answers), []
    for index, row in enumerate(ours["per_class"].values()):
        known = ~np.isnan(present[:, index])
        truth, named = present[known, index], answers.calls.named[known, index]
        f1.append(metrics.f1_score(truth, named))
        assert same(row["f1"], f1[-1]) and row["assessed"] == known.sum()
        assert same(row["specificity"], metrics.recall_score(truth, named, pos_label=0))
        assert same(row["auroc"], metrics.roc_auc_score(truth, logits[known, index]))
    assert same(ours["macro_f1"], np.mean(f1))


def test_numbers_are_banded_and_a_group_that_is_served_worse_is_named():
    random = np.random.default_rng(0)
    ill, ages = np.arange(450) % 2, random.integers(20, 90, 450)
    logits = random.normal(np.where(ages >= 65, 0.3, 2.5) * (ill - 0.5))
    ill, ages, logits = (np.tile(values, 2) for values in (ill, ages, logits))  # two equal sites
    samples = [
        Sample("", columns={"age": str(age), "site": "ab"[n // 450], "id": str(n)})
        for n, age in enumerate(ages)
    ]
    task, trust = OneClass(("Healthy", "DR"), ("Healthy",)), Trust(refer_above=0.5)
    answers = answers_for(
        task, np.outer(logits, [0, 1]), labels_for(np.eye(2)[ill]), None, trust, samples
    )
    assert {name: len(cut(samples)) for name, cut in groupings(samples).items()} == {
        "age": 3,
        "site": 2,
    }
    summary = summarise(answers, groupings(samples, ["age:50,65", "site"]))
    old = summary["by"]["age"]["65 or more"]["screening"]["images"]
    assert old["auroc"] == pytest.approx(metrics.roc_auc_score(ill[ages >= 65], logits[ages >= 65]))
    assert {(gap["column"], gap["lowest"]) for gap in summary["gaps"]} == {("age", "65 or more")}
