import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from swinecat.metrics.roc import auroc, roc_curve


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), min_size=1, max_size=30))
def test_curve_and_area_are_scikit_learns_also_with_ties(pairs):
    positive, scores = np.array(pairs).T
    if len(set(positive)) == 1:
        assert np.isnan(auroc(positive, scores))
        return
    assert auroc(positive, scores) == pytest.approx(metrics.roc_auc_score(positive, scores))
    theirs = metrics.roc_curve(positive, scores, drop_intermediate=False)[:2]
    ours, rates = roc_curve(positive, scores), np.linspace(0.001, 0.999, 97)
    np.testing.assert_allclose(np.interp(rates, *ours), np.interp(rates, *theirs), atol=1e-9)
