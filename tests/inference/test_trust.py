import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax

from swinecat import SwinecatError
from swinecat.evaluation.fitting import fit_trust, healthy_classes
from swinecat.images.quality import CHECKS
from swinecat.inference.trust import doubt_threshold, referral_threshold


def clinic(random, images):
    """A network that is twice too sure of itself. Class 0 is healthy."""
    logits = random.normal(0, 2.5, (images, 4))
    truth = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    return (
        softmax(2 * logits, axis=1),
        np.eye(4, dtype=bool)[truth],
        np.zeros((images, len(CHECKS))),
    )


def test_calibration_finds_the_true_temperature():
    trust = fit_trust(*clinic(np.random.default_rng(0), 4000), [0], multi_label=False)
    assert trust.temperature == pytest.approx(2, rel=0.06)


def test_at_another_clinic_the_odds_of_health_are_refitted_too():
    raw, present, strains = clinic(np.random.default_rng(0), 4000)
    suspicious = softmax(np.log(raw) - [4, 0, 0, 0], axis=1)
    trust = fit_trust(suspicious, present, strains, [0], False, elsewhere=True)
    np.testing.assert_allclose(trust.calibrated(suspicious), softmax(np.log(raw) / 2, 1), atol=0.05)


def test_multi_label_calibration_finds_the_true_slope_and_offsets():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 3))
    present, strains = random.random(logits.shape) < expit(logits), np.zeros((5000, len(CHECKS)))
    raw = expit(1.5 * (logits + np.array([1, 0, -1])))
    trust = fit_trust(raw, present, strains, [], multi_label=True)
    np.testing.assert_allclose(trust.calibrated(raw), expit(logits), atol=0.03)
    assert all(0.3 < threshold < 0.5 for threshold in trust.thresholds)


@pytest.mark.parametrize(("error_rate", "sensitivity"), [(0.1, 0.95), (0.2, 0.98)])
def test_the_settings_hold_on_new_eyes(error_rate, sensitivity):
    random, errors, caught = np.random.default_rng(0), [], []
    raw, present, strains = clinic(random, 3000)
    for _ in range(30):
        trust = fit_trust(*clinic(random, 300), [0], False).at(error_rate, sensitivity)
        verdicts = trust.judge(raw, strains)
        ok = verdicts.status == "ok"
        errors.append((verdicts.called != present).any(axis=1)[ok].mean())
        caught.append(verdicts.refer[~present[:, 0]].mean())
        assert not (ok & verdicts.called[:, 0] & verdicts.refer).any()
    assert np.mean(errors) == pytest.approx(error_rate, abs=0.02)
    assert np.mean(caught) == pytest.approx(sensitivity, abs=0.01)


def test_healthy_needs_more_confidence_than_a_disease():
    raw, present, strains = clinic(np.random.default_rng(0), 2000)
    verdicts = fit_trust(raw, present, strains, [0], False, 0.15, 0.6).judge(raw, strains)
    ok, confidence = verdicts.status == "ok", verdicts.probabilities.max(axis=1)
    least = [confidence[ok & verdicts.called[:, index]].min() for index in (0, 1)]
    assert 1 - least[0] == pytest.approx((1 - least[1]) / 3, abs=0.02)


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), max_size=60), st.floats(0.05, 0.5))
def test_the_answers_under_the_threshold_keep_to_the_rate(rows, rate):
    doubt, wrong = np.array(rows, float).reshape(-1, 2).T
    taken = doubt <= doubt_threshold(doubt, wrong, rate)
    assert wrong[taken].sum() <= rate * taken.sum()


@given(st.lists(st.floats(0, 1), max_size=60), st.floats(0.01, 0.99))
def test_the_threshold_refers_at_least_the_share_that_was_asked(scores, sensitivity):
    referred = np.array(scores) >= referral_threshold(np.array(scores), sensitivity)
    assert referred.sum() >= sensitivity * len(scores) - 1e-6


def test_a_check_is_eased_for_a_kind_of_photograph_but_not_for_a_stray():
    raw, present, strains = clinic(np.random.default_rng(0), 100)
    strains[:30, CHECKS.index("dark")], strains[40, CHECKS.index("clutter")] = 2, 5
    verdicts = fit_trust(raw, present, strains, [0], False).judge(raw, strains)
    assert np.flatnonzero(verdicts.status == "rejected").tolist() == [40]
    assert verdicts.refer[40]


def test_healthy_classes_are_the_obvious_or_the_named():
    assert healthy_classes(["Abnormal", "0.0.Normal", "No_DR", "0"], None) == [1, 2]
    assert healthy_classes(["0", "1", "2"], ["1", "0"]) == [0, 1]
    for named in (["3"], ["0", "1"]):
        with pytest.raises(SwinecatError, match="--healthy"):
            healthy_classes(["0", "1"], named)
