import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from support import labels_for

from swinecat import SwinecatError
from swinecat.labels.kinds import Findings, GradesAlone, OneClass
from swinecat.labels.records import Grade
from swinecat.labels.rules import Rule

FINDINGS = Findings(("DR", "Glaucoma", "Healthy"), ("Healthy",), (Grade("dr_grade", 0, 4, "DR"),))
TASKS = [
    FINDINGS,
    OneClass(("A", "B", "Healthy"), ("Healthy",), (Grade("level", 1, 3),)),
    GradesAlone(tuple("012"), ("0",), (Grade("level", 0, 2),)),
    Findings(("A", "B", "No finding"), ("No finding",)),
]
seeds = st.integers(0, 10**6)


def logits_for(task, seed):
    return np.random.default_rng(seed).normal(0, 4, (50, len(task.outputs)))


@given(st.sampled_from(TASKS), seeds)
def test_numpy_and_torch_agree_and_a_scale_sums_to_one(task, seed):
    logits = logits_for(task, seed)
    ours, theirs = task.probabilities(logits), task.probabilities(torch.tensor(logits))
    np.testing.assert_allclose(ours.classes, theirs.classes)
    assert ((ours.classes >= 0) & (ours.classes <= 1)).all()
    for index in range(len(task.grades)):
        np.testing.assert_allclose(ours.of_levels(index).sum(axis=1), 1)


@given(seeds)
def test_an_answer_never_contradicts_itself(seed):
    probabilities = FINDINGS.probabilities(logits_for(FINDINGS, seed))
    top, named, grades = FINDINGS.calls(probabilities, [0.2, 0.4, 0.5])
    assert named[np.arange(50), top].all() and not (named[:, 2] & named[:, :2].any(axis=1)).any()
    assert np.array_equal(named[:, 0], grades[:, 0] > 0)
    assert (
        probabilities.classes[:, 2] <= 1 - probabilities.classes[:, :2].max(axis=1) + 1e-12
    ).all()


@given(seeds)
def test_the_loss_is_the_likelihood_of_what_is_known_and_a_blank_has_no_gradient(seed):
    random, logits = (
        np.random.default_rng(seed),
        torch.tensor(logits_for(FINDINGS, seed), requires_grad=True),
    )
    grades, glaucoma = random.integers(5, size=50), random.choice([0, 1, np.nan], 50)
    labels = labels_for(
        np.column_stack([grades > 0, glaucoma, np.full(50, np.nan)]), grades[:, None]
    )
    losses = FINDINGS.losses(logits, torch.tensor(FINDINGS.targets(labels)))
    of_grade = FINDINGS.probabilities(logits.detach().numpy()).of_levels(0)[np.arange(50), grades]
    of_glaucoma = F.binary_cross_entropy_with_logits(
        logits[:, 1], torch.tensor(glaucoma), reduction="none"
    )
    np.testing.assert_allclose(
        losses.detach(), of_glaucoma.detach().nan_to_num() - np.log(of_grade), atol=1e-4
    )
    (gradient,) = torch.autograd.grad(losses.sum(), logits)
    assert not gradient[:, 2].any() and np.array_equal(gradient[:, 1] == 0, np.isnan(glaucoma))


def test_one_class_has_pytorchs_cross_entropy():
    task, truth = OneClass(tuple("ABC")), np.arange(50) % 3
    logits = logits_for(task, 0)
    theirs = F.cross_entropy(torch.tensor(logits), torch.tensor(truth), reduction="none")
    np.testing.assert_allclose(
        task.losses(logits, task.targets(labels_for(np.eye(3)[truth]))), theirs
    )


def test_a_rule_is_true_false_or_unknown():
    nan = np.nan
    labels = labels_for(
        [[1, 0, 0], [1, nan, 0], [0, nan, nan], [nan, 1, 0], [1, 0, 0]],
        [[1], [2], [0], [nan], [nan]],
    )
    truths = {
        (): [1, 1, nan, 1, 1],
        ("DR grade > 1",): [0, 1, 0, nan, nan],
        ("dr_grade>=1",): [1, 1, 0, nan, 1],
        ("dr_grade>=2", "glaucoma"): [0, 1, nan, 1, nan],
    }
    for terms, truth in truths.items():
        np.testing.assert_equal(Rule.parse(FINDINGS, terms).truth(labels), truth)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("Healthy", "healthy class"),
        ("dr_grade>=0", "every eye"),
        ("dr_grade>4", "none"),
        ("dr_grade", "in quotes"),
    ],
)
def test_a_rule_that_fits_nothing_says_what_would(term, message):
    with pytest.raises(SwinecatError, match=message):
        Rule.parse(FINDINGS, term)
