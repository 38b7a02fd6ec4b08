import numpy as np
import torch
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from swinecat.training.probe import class_weights, logistic_regression


def test_the_fit_is_scikit_learns():
    x, y = make_classification(
        300, n_informative=6, n_classes=3, weights=[0.7, 0.2], random_state=0
    )
    features, targets = torch.tensor(x).float(), torch.tensor(y)
    weights = class_weights(targets, 3)
    weight, bias = logistic_regression(features, targets, weights, penalty=10)
    theirs = LogisticRegression(C=0.1, class_weight=dict(enumerate(weights.tolist())), tol=1e-8)
    ours = (features @ weight.T + bias).softmax(dim=1)
    np.testing.assert_allclose(ours, theirs.fit(x, y).predict_proba(x), atol=2e-3)
