from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from support import answers_for, labels_for, readings_for

from swinecat import SwinecatError
from swinecat.data.samples import Sample
from swinecat.data.tasks import with_healthy
from swinecat.decision.drift import Tally
from swinecat.decision.prediction import Prediction
from swinecat.decision.thresholds import doubt_threshold, referral_threshold, with_settings
from swinecat.decision.verdicts import CAUTIONS, Judge
from swinecat.evaluation.fitting.adapting import adapt
from swinecat.evaluation.fitting.fairness import check_sample
from swinecat.evaluation.fitting.gate import fit_gate_offset, fit_limits, widen
from swinecat.evaluation.fitting.scaling import fit_scaling
from swinecat.evaluation.fitting.trust import Aims, Evidence, fit_thresholds, untrusted_classes
from swinecat.folder.trust import Trust
from swinecat.images.quality import CHECKS, GATE
from swinecat.labels.kinds import Findings, OneClass

TASK = OneClass(tuple("ABCD"), ("A",))


def clinic(random, images, noise=1):
    """A network that is twice too sure of itself."""
    logits = random.normal(0, 2.5, (images, 4))
    truth = (logits + noise * random.gumbel(size=logits.shape)).argmax(axis=1)
    return 2 * logits, labels_for(np.eye(4)[truth])


def fitted(logits, labels, *aims, sources=None):
    ones = np.ones(len(logits))
    temperature, _ = fit_scaling(TASK, logits, TASK.targets(labels), ones)
    evidence = Evidence(
        readings_for(logits), logits / temperature, labels, sources or [0] * len(logits), ones
    )
    return fit_thresholds(TASK, Trust(temperature), [], evidence, Aims(*aims))


def judged(trust, logits):
    return Judge(TASK, trust, []).verdicts(readings_for(logits))


def test_calibration_finds_the_true_temperature_and_a_new_clinics_odds_of_health():
    logits, labels = clinic(np.random.default_rng(0), 4000)
    assert fitted(logits, labels).temperature == pytest.approx(2, rel=0.06)
    suspicious = logits - [4, 0, 0, 0]
    temperature, offsets = fit_scaling(
        TASK, suspicious, TASK.targets(labels), np.ones(4000), elsewhere=True
    )
    ours, true = (
        TASK.probabilities(x).classes for x in (suspicious / temperature + offsets, logits / 2)
    )
    np.testing.assert_allclose(ours, true, atol=0.05)


def test_findings_get_their_true_slope_and_offsets_from_the_images_assessed():
    random, task = np.random.default_rng(0), Findings(tuple("ABC"))
    logits = random.normal(0, 2, (8000, 3))
    present = np.where(
        random.random(logits.shape) < 0.3, np.nan, random.random(logits.shape) < expit(logits)
    )
    skewed = 1.5 * (logits + np.array([1, 0, -1]))
    temperature, offsets = fit_scaling(task, skewed, present, np.ones(8000))
    np.testing.assert_allclose(expit(skewed / temperature + offsets), expit(logits), atol=0.03)
    assert all(0.3 < cut < 0.5 for cut in task.best_thresholds(expit(logits), labels_for(present)))


@pytest.mark.parametrize(
    ("error_rate", "sensitivity"), [(0.1, 0.95), (0.2, 0.98), (0.1, 0.7), (0.1, 0.8)]
)
def test_the_settings_hold_on_new_eyes(error_rate, sensitivity):
    random, errors, caught = np.random.default_rng(0), [], []
    logits, labels = clinic(random, 3000)
    for _ in range(30):
        verdicts = judged(
            with_settings(TASK, fitted(*clinic(random, 300)), error_rate, sensitivity), logits
        )
        ok, opinions = verdicts.status == "ok", verdicts.opinions
        errors.append(TASK.contradicted(labels, opinions.calls)[ok].mean())
        caught.append(verdicts.refer[labels.present[:, 0] == 0].mean())
        assert np.array_equal(opinions.named[ok], verdicts.refer[ok])
    assert np.mean(errors) == pytest.approx(error_rate, abs=0.02)
    assert np.mean(caught) == pytest.approx(sensitivity, abs=0.015)


def test_by_default_a_named_disease_is_referred_however_easy_validation_was():
    truth = np.arange(200) % 4
    trust = fitted(20 * np.eye(4)[truth], labels_for(np.eye(4)[truth]))
    assert judged(replace(trust, temperature=1), [[0, 0.5, -9, -9]]).refer[0]


def test_a_small_hard_source_is_not_drowned_by_a_large_easy_one():
    random = np.random.default_rng(0)
    (easy, first), (hard, second) = clinic(random, 2500, 0.5), clinic(random, 400, 2)
    labels = labels_for(np.vstack([first.present, second.present]))
    logits, labels_there = clinic(random, 5000, 2)
    errors = []
    for sources in (None, [0] * 2500 + [1] * 400):
        verdicts = judged(fitted(np.vstack([easy, hard]), labels, sources=sources), logits)
        errors.append(
            TASK.contradicted(labels_there, verdicts.opinions.calls)[verdicts.status == "ok"].mean()
        )
    assert errors[0] > 0.25 and errors[1] < 0.19


def test_healthy_needs_more_confidence_than_a_disease():
    logits, labels = clinic(np.random.default_rng(0), 2000)
    verdicts = judged(fitted(logits, labels, 0.15), logits)
    ok, (probabilities, calls) = verdicts.status == "ok", verdicts.opinions[:2]
    least = [probabilities.classes[ok & (calls.top == index), index].min() for index in (0, 1)]
    assert 1 - least[0] == pytest.approx((1 - least[1]) / 1.5, abs=0.02)


def test_easy_eyes_let_through_no_long_shots_that_would_fail_a_harder_clinic():
    random = np.random.default_rng(0)

    def eyes(images, ease):
        logits = ease * random.normal(size=(images, 4))
        truth = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
        return logits, labels_for(np.eye(4)[truth])

    trust, (logits, labels) = fitted(*eyes(3000, ease=10)), eyes(5000, ease=2.5)
    verdicts = judged(trust, logits)
    ok = verdicts.status == "ok"
    assert ok.mean() > 0.4 and TASK.contradicted(labels, verdicts.opinions.calls)[ok].mean() < 0.15


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), max_size=60), st.floats(0.05, 0.5))
def test_the_answers_under_the_threshold_keep_to_the_rate(rows, rate):
    doubt, wrong = np.array(rows, float).reshape(-1, 2).T
    taken = doubt <= doubt_threshold(doubt, wrong, rate, np.ones(len(rows)))
    assert wrong[taken].sum() <= rate * taken.sum()


@given(st.lists(st.floats(0, 1), max_size=60), st.floats(0.01, 0.99))
def test_the_threshold_refers_at_least_the_share_that_was_asked(scores, sensitivity):
    referred = np.array(scores) >= referral_threshold(
        np.array(scores), sensitivity, np.ones(len(scores))
    )
    assert referred.sum() >= sensitivity * len(scores) - 1e-6


def test_a_check_is_eased_for_a_kind_of_photograph_but_not_for_a_stray():
    readings = readings_for(np.zeros((100, 4)))
    (
        readings.severities[:30, CHECKS.index("dark")],
        readings.severities[40, CHECKS.index("clutter")],
    ) = 2, 5
    trust = Trust(
        limits=fit_limits(readings.severities, gated=False), refer_above=1, refer_named=False
    )
    verdicts = Judge(TASK, trust, []).verdicts(readings)
    for flags in (verdicts.status == "rejected", verdicts.refer, verdicts.quality < 0.5):
        assert np.flatnonzero(flags).tolist() == [40]


def test_the_gate_names_the_fault_and_passes_nearly_all_of_each_source():
    gate = np.zeros((1100, len(GATE)))
    gate[:, GATE.index("shadow")] = 9
    gate[:, 0] = np.random.default_rng(0).normal([15] * 1000 + [10] * 100)
    trust = Trust(gate_offset=fit_gate_offset(gate, [0] * 1000 + [1] * 100))
    verdicts = Judge(TASK, trust, list(GATE)).verdicts(
        readings_for(np.zeros((1100, 4)))._replace(gate=gate)
    )
    (rejected,) = np.nonzero(verdicts.status == "rejected")
    assert len(rejected) == 2 and "pupil" in verdicts.why(rejected[0])


def test_a_finding_from_few_images_or_one_source_is_never_ok():
    truth, sources = (
        np.repeat([0, 1, 2, 3], [500, 300, 195, 5]),
        [n % 2 * (n < 800) for n in range(1000)],
    )
    untrusted = untrusted_classes(TASK, labels_for(np.eye(4)[truth]), sources)
    assert judged(Trust(untrusted=untrusted), 9 * np.eye(4)).status.tolist() == [
        "ok",
        "ok",
        "uncertain",
        "uncertain",
    ]


@pytest.mark.parametrize(("unfamiliar", "rejected", "lines"), [(4, 3, 0), (30, 3, 1), (30, 30, 2)])
def test_drift_is_a_share_far_above_the_usual(unfamiliar, rejected, lines):
    tally = Tally()
    for n in range(100):
        tally.add(
            Prediction(
                "",
                "rejected" if n >= 100 - rejected else "uncertain",
                caution=CAUTIONS["unfamiliar"] * (n < unfamiliar),
            )
        )
    assert len(tally.drift(Trust(usual_shares={"unfamiliar": 0.02, "rejected": 0.02}))) == lines


@pytest.mark.parametrize("useful", [True, False])
def test_the_last_layer_is_refitted_only_where_that_gains(useful):
    random, task = np.random.default_rng(1), OneClass(("Healthy", "DR"), ("Healthy",))
    ill, features = np.arange(1200) % 2, random.normal(size=(1200, 20))
    features[:, :5] += useful * 1.5 * ill[:, None]
    logits, labels = np.outer(random.normal(ill - 0.5), [0, 1]), labels_for(np.eye(2)[ill])
    answers, readings = answers_for(task, logits, labels), readings_for(logits, features)
    first = np.arange(200)
    adapted = adapt(answers.where(first), readings.where(first), [], Aims(sensitivity=0.9))
    refer, expected = (
        Judge(task, adapted.trust, []).verdicts(readings).refer[200:],
        adapted.expected,
    )
    assert adapted.refitted == useful and refer[ill[200:] == 1].mean() == pytest.approx(
        0.9, abs=0.05
    )
    specificity = (~refer[ill[200:] == 0]).mean()
    assert (specificity > 0.85) == useful
    assert (~expected.verdicts.refer[expected.to_refer == 0]).mean() == pytest.approx(
        specificity, abs=0.12
    )


def test_a_collection_of_mistakes_is_refused_and_chances_of_selection_undo_a_skew():
    logits, labels = clinic(np.random.default_rng(0), 6000)
    trust = fitted(logits, labels, None, 0.9)
    answers = answers_for(TASK, logits, labels, trust=trust)
    for mistakes in (answers.contradicted == 1, answers.verdicts.refer != answers.to_refer):
        with pytest.raises(SwinecatError, match="its mistakes"):
            check_sample(answers.where(np.flatnonzero(mistakes)[:30]))

    picked = np.flatnonzero(answers.verdicts.refer | (np.arange(6000) % 10 == 0))
    samples = [
        Sample("", weight=1 if referred else 10) for referred in answers.verdicts.refer[picked]
    ]
    graded = replace(answers.where(picked), samples=samples)
    adapted = adapt(graded, readings_for(logits[picked]), [], Aims(sensitivity=0.9))
    assert judged(adapted.trust, logits).refer[answers.to_refer == 1].mean() == pytest.approx(
        0.9, abs=0.02
    )


def test_healthy_classes_are_the_named():
    task = OneClass(tuple("012"))
    assert with_healthy(task, ["1", "0"]).healthy == ("0", "1")
    for named in (["3"], ["0", "1", "2"]):
        with pytest.raises(SwinecatError, match="--healthy"):
            with_healthy(task, named)


@pytest.mark.parametrize("check", ["clutter", "colour", "dark"])
def test_an_eased_gate_lets_a_poor_photograph_through_and_no_other_picture(check):
    task, trust = OneClass(("A", "Healthy"), ("Healthy",)), Trust(gate_offset=2.0)
    readings = readings_for([[0, 5]] * 3)._replace(gate=np.array([[0, 1.0], [0, 1], [6, 0]]))
    readings.severities[1:, CHECKS.index(check)] = 1.7
    verdicts = Judge(task, trust, ["gradable", "clutter"]).verdicts(readings)
    assert verdicts.status.tolist() == ["ok", "rejected", "ok"]
    at_this_camera = Trust(
        gate_offset=2.0, eased_up_to=widen(trust.eased_up_to, readings.severities)
    )
    verdicts = Judge(task, at_this_camera, ["gradable", "clutter"]).verdicts(readings)
    assert verdicts.status.tolist() == ["ok"] * 3
