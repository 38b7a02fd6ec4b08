import numpy as np
import torch
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LogisticRegression

from swinecat.training.loss import class_weights
from swinecat.training.probe import logistic_regression


def test_the_fit_is_scikit_learns():
    x, y = make_classification(
        300, n_informative=6, n_classes=3, weights=[0.7, 0.2], random_state=0
    )
    features, targets = torch.tensor(x).float(), torch.eye(3)[y]
    weights = class_weights(targets)
    weight, bias = logistic_regression(features, targets, weights[y], 10, multi_label=False)
    theirs = LogisticRegression(C=0.1, class_weight=dict(enumerate(weights.tolist())), tol=1e-8)
    ours = (features @ weight.T + bias).softmax(dim=1)
    np.testing.assert_allclose(ours, theirs.fit(x, y).predict_proba(x), atol=2e-3)


def test_the_multi_label_fit_is_scikit_learns_for_each_class():
    x, y = make_multilabel_classification(200, 8, n_classes=3, random_state=0)
    features, targets = torch.tensor(x - x.mean(0)).float(), torch.tensor(y).float()
    weight, bias = logistic_regression(features, targets, torch.ones(200), 10, multi_label=True)
    for ours, column in zip((features @ weight.T + bias).sigmoid().T, y.T, strict=True):
        theirs = LogisticRegression(C=0.1, tol=1e-8).fit(features, column)
        np.testing.assert_allclose(ours, theirs.predict_proba(features)[:, 1], atol=5e-3)
