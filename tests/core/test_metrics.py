import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from graphshift.core.metrics import constant_scores, scores


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=30))
def test_macro_f1_agrees_with_scikit_learn_even_for_unknown_classes(pairs):
    truth, predicted = np.array(pairs).T
    found = scores(truth, np.eye(3)[predicted])
    assert found["macro_f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert found["accuracy"] == pytest.approx(np.mean(truth == predicted))


def test_the_constant_is_the_best_one_for_each_score():
    found = constant_scores(np.array([0, 0, 0, 1]), 2)
    assert found == pytest.approx({"accuracy": 0.75, "macro_f1": 3 / 7, "auc": 0.5, "binary_f1": 0.4})
