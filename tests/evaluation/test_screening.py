import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from support import labels_for, readings_for

from swinecat.data.samples import Patient, Sample
from swinecat.decision.verdicts import Judge
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.summary import summarise
from swinecat.folder.trust import Trust
from swinecat.images.quality import CHECKS
from swinecat.labels.kinds import OneClass
from swinecat.metrics.calibration import net_benefit


@pytest.fixture(scope="module")
def scored():
    random = np.random.default_rng(0)
    raw = random.dirichlet([0.5] * 3, 400)
    truth, readings = np.array([random.choice(3, p=row) for row in raw]), readings_for(np.log(raw))
    readings.severities[:10, CHECKS.index("dark")] = 2
    judge = Judge(
        OneClass(tuple("ABC"), ("A",)),
        Trust(limits={"dark": 1}, most_doubt=0.3, refer_above=0.2),
        [],
    )
    groups, verdicts = np.arange(400) // 2, judge.verdicts(readings)
    samples = [Sample("a.jpg", patient=Patient(str(group), "", "table")) for group in groups]
    answers = Answers(judge, samples, labels_for(np.eye(3)[truth]), verdicts, groups, groups < 0)
    return summarise(answers, {}, 0.05), truth, raw, verdicts


def test_net_benefit_is_by_vickers_counts(scored):
    _, truth, raw, _ = scored
    ill, risk = truth > 0, 1 - raw[:, 0]
    (_, alarms), (_, caught) = metrics.confusion_matrix(ill, risk >= 0.2)
    assert net_benefit(ill, risk, np.array([0.2]), ill.mean()) == pytest.approx(
        (caught - alarms / 4) / 400
    )


def test_every_image_is_counted_and_scored(scored):
    scores, truth, raw, _ = scored
    right = raw.argmax(axis=1) == truth
    assert (scores["ok"] + scores["uncertain"], scores["rejected"]) == (390, 10)
    assert scores["accuracy"] == right.mean()
    assert scores["trust"]["accuracy_if_rejected_are_wrong"] == right[10:].sum() / 400
    assert any("10 rejected images" in caution for caution in scores["cautions"])


def test_the_calibration_error_is_from_scikit_learns_curve(scored):
    scores, truth, raw, _ = scored
    right = raw.argmax(axis=1) == truth
    curve = calibration_curve(right, raw.max(axis=1), n_bins=8, strategy="quantile")
    assert scores["trust"]["ece"] == pytest.approx(np.abs(np.subtract(*curve)).mean())


def test_predictive_values_are_those_of_a_population_reweighted_to_the_prevalence(scored):
    scores, truth, _, verdicts = scored
    for unit, eyes in (("images", 1), ("patients", 2)):
        ill, referred = (
            flags.reshape(-1, eyes).any(axis=1) for flags in (truth > 0, verdicts.refer)
        )
        weights = np.where(ill, 0.05 / ill.sum(), 0.95 / (~ill).sum())
        precision, recall, *_ = metrics.precision_recall_fscore_support(
            ill, referred, sample_weight=weights
        )
        found = scores["screening"][unit]
        for name, theirs in zip(
            ("npv", "ppv", "specificity", "sensitivity"), [*precision, *recall], strict=True
        ):
            assert found[name] == pytest.approx(theirs)
            assert found["intervals"][name][0] <= found[name] <= found["intervals"][name][1]
