import numpy as np
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from support import labels_for

from swinecat.evaluation.fitting.linear import fit_linear
from swinecat.labels.kinds import Findings, OneClass


def probabilities(task, x, layer):
    return task.probabilities(x @ layer[:-1] + layer[-1]).classes


def test_the_fit_is_scikit_learns():
    x, y = make_classification(
        300, n_informative=6, n_classes=3, weights=[0.7, 0.2], random_state=0
    )
    task, labels = OneClass(tuple("ABC")), labels_for(np.eye(3)[y])
    weights = task.image_weights(labels, np.bincount(y))
    ours = fit_linear(task, x, task.targets(labels), 10, weights=weights)
    theirs = LogisticRegression(C=0.1, tol=1e-8).fit(x, y, weights)
    np.testing.assert_allclose(probabilities(task, x, ours), theirs.predict_proba(x), atol=2e-3)


def test_each_finding_is_fitted_as_scikit_learn_would_on_the_images_assessed_for_it():
    x, y = make_multilabel_classification(200, 8, n_classes=3, random_state=0)
    x, known, task = (
        x - x.mean(0),
        np.random.default_rng(0).random(y.shape) < 0.7,
        Findings(tuple("ABC")),
    )
    ours = probabilities(task, x, fit_linear(task, x, np.where(known, y, np.nan), 10))
    for column, rows in enumerate(known.T):
        theirs = LogisticRegression(C=0.1, tol=1e-8).fit(x[rows], y[rows, column])
        np.testing.assert_allclose(ours[:, column], theirs.predict_proba(x)[:, 1], atol=5e-3)
