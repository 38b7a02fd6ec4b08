import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from swinecat.metrics.intervals import Bootstrap, wilson_interval
from swinecat.metrics.significance import heterogeneity, holm, paired_test, resampled_test


def test_one_seed_and_no_patients_is_scipys_paired_t_test():
    first, second = np.random.default_rng(0).random((2, 1, 200)) < 0.7
    ours, theirs = (
        paired_test(first, second, np.arange(200)),
        stats.ttest_rel(first[0] * 1, second[0] * 1),
    )
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.interval == pytest.approx(theirs.confidence_interval())


def test_patients_are_statsmodels_clusters():
    random = np.random.default_rng(1)
    (first, second), patients = random.random((2, 1, 200)) < 0.7, random.integers(0, 60, 200)
    model = sm.OLS(first[0] * 1.0 - second[0], np.ones(200))
    theirs = model.fit(cov_type="cluster", cov_kwds={"groups": patients}, use_t=True)
    assert paired_test(first, second, patients).p == pytest.approx(theirs.pvalues[0])


@pytest.mark.parametrize(("gain", "least", "most"), [(0, 0, 0.07), (0.2, 0.8, 1)])
def test_lucky_seeds_are_not_taken_for_a_better_model(gain, least, most):
    random, called = np.random.default_rng(0), 0
    for _ in range(500):
        skill = 0.65 + random.normal(0, 0.02, (2, 3, 1)) + np.reshape([gain, 0], (2, 1, 1))
        first, second = (random.random((2, 3, 300)) < skill).repeat(2, axis=2)
        called += paired_test(first, second, np.arange(600) // 2).p < 0.05
    assert least <= called / 500 <= most


def test_models_that_answer_alike_do_not_differ():
    right = np.array([[True, False, True]] * 2)
    assert paired_test(right, right, np.arange(3)).p == 1


@settings(max_examples=12)  # statsmodels collects garbage on each call
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_is_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize(("gain", "least", "most"), [(0, 0.02, 0.08), (0.7, 0.8, 1)])
def test_the_paired_test_of_auroc_keeps_its_level_with_two_eyes(gain, least, most):
    random, called = np.random.default_rng(0), 0
    ill, bootstrap = np.arange(120) < 50, Bootstrap(np.arange(240) // 2, 300)
    for _ in range(300):
        shared = random.normal(ill)
        first, second = (
            bootstrap.auroc(ill.repeat(2), random.normal(shared + own * ill, 0.7).repeat(2))
            for own in (gain, 0)
        )
        gap = np.array([first.value - second.value])
        called += resampled_test(gap, first.resampled - second.resampled).p < 0.05
    assert least <= called / 300 <= most


@pytest.mark.parametrize(("lowest", "least", "most"), [(0.9, 0.01, 0.07), (0.7, 0.8, 1)])
def test_unequal_groups_are_pointed_out_and_equal_ones_are_not(lowest, least, most):
    random, sizes = np.random.default_rng(0), np.array([80, 150, 300])
    shares = random.binomial(sizes, [lowest, 0.9, 0.9], (1000, 3)) / sizes
    p = [heterogeneity(np.array([*map(wilson_interval, own, sizes)])) for own in shares]
    assert least <= np.mean(np.array(p) < 0.05) <= most
