from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from support import single_label_answers

from swinecat.data.samples import Sample
from swinecat.evaluation.screening import with_trust
from swinecat.evaluation.summary import summarise
from swinecat.images.quality import CHECKS
from swinecat.inference.trust import Trust


@pytest.fixture(scope="module")
def scored():
    random = np.random.default_rng(0)
    raw = random.dirichlet([0.5] * 3, 400)
    truth = np.array([random.choice(3, p=row) for row in raw])
    strains = np.zeros((400, len(CHECKS)))
    strains[:10, CHECKS.index("dark")] = 2
    trust = Trust(healthy=[0], limits={"dark": 1}, most_doubt=0.3, refer_above=0.2)
    verdicts = trust.judge(raw, strains)
    answers = replace(
        single_label_answers(truth, raw.argmax(axis=1), "ABC", np.arange(400) // 2),
        probabilities=raw,
        samples=[Sample("a.jpg", ("x",), str(index // 2)) for index in range(400)],
    )
    return with_trust(summarise(answers), answers, verdicts, trust, 0.05), truth, raw, verdicts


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
