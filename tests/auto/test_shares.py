import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import graphshift as gs
from graphshift.auto import shares
from graphshift.auto.shift import Shift
from graphshift.auto.trials import Trial
from graphshift.auto.weighing import expected_shares
from tests.examples import blobs


@given(st.lists(st.floats(0.05, 1), min_size=2, max_size=6), st.integers(0, 100))
def test_balanced_labels_have_the_wanted_shares(sizes, seed):
    wanted = np.array(sizes) / sum(sizes)
    scores = shares.standardised(np.random.default_rng(seed).normal(size=(200, len(sizes))))
    assert_allclose(shares.balanced(scores, wanted).mean(axis=0), wanted, atol=0.01)


def drift(target_shares, displaced):
    rng = np.random.default_rng(0)
    y, truth = np.arange(1000) % 2, (rng.random(1000) < target_shares).astype(int)
    source, target = (rng.normal(size=(1000, 40)) + 0.5 * labels[:, None] for labels in (y, truth))
    target[:, :6] += displaced
    return shares.from_drift(source, np.eye(2)[y], target, np.eye(2)[truth])[1]


def test_a_change_of_shares_is_told_from_columns_that_moved():
    assert abs(drift(0.5, displaced=3)) < 0.03
    assert drift(0.2, displaced=3) == pytest.approx(-0.3, abs=0.1)
    assert drift(0.8, displaced=0) == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("wanted", [[0.85, 0.15], [0.1, 0.45, 0.45]])
def test_auto_estimates_skewed_shares(wanted):
    X, y = blobs(300, len(wanted), width=20)
    target, truth = blobs(300, len(wanted), width=20, shares=wanted, seed=1)
    model = gs.Auto().fit(X, y, target)
    assert_allclose(model.target_shares_, wanted, atol=0.1)
    assert model.score(target, truth) > 0.9


@pytest.mark.parametrize("stated", [{"b": 1, "a": 4}, [0.8, 0.2]])
def test_stated_shares_are_followed(stated):
    X, y = blobs(200, 2, spread=4)
    model = gs.Auto(class_shares=stated).fit(X, np.array(["a", "b"])[y], X)
    assert_allclose(model.target_shares_, [0.8, 0.2])
    assert np.mean(model.predict(X) == "a") == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("stated", [[1.0], [-1, 2], [0, 0], {0: 0.5, 7: 0.5}, "even", [np.nan, 1], 0.5])
def test_impossible_shares_are_refused(stated):
    X, y = blobs(20, 2)
    with pytest.raises(gs.InputError, match="class_shares"):
        gs.Auto(class_shares=stated).fit(X, y, X)


def test_a_target_that_scores_like_the_source_is_given_the_sources_shares():
    y = (np.arange(1000) % 5 == 0).astype(int)
    scores = np.eye(2)[y] + np.random.default_rng(0).normal(0, 0.5, (1000, 2))
    trial = Trial("any", "", None, scores, scores, pooled=True)
    found = expected_shares([trial], y, np.array([0.8, 0.2]), Shift(separability=0.5, overlap=1.0))
    assert found == pytest.approx([0.8, 0.2], abs=0.005)


@pytest.mark.parametrize(
    ("estimate", "witness", "result"),
    [(0.4, 0.3, 0.35), (0.4, 0.0, 0.3), (0.4, 0.45, 0.4), (0.4, 0.9, 0.4), (0.5, 0.1, 0.5)],
)
def test_a_witness_can_enlarge_a_change_of_shares_but_not_start_or_undo_one(estimate, witness, result):
    found = shares.corroborated(*(np.array([first, 1 - first]) for first in (0.5, estimate, witness)))
    assert_allclose(found, [result, 1 - result])


def test_a_witness_that_collapsed_onto_one_class_is_all_but_ignored():
    even, estimate = np.full(6, 1 / 6), np.array([3, 3, 3, 2, 2, 2]) / 15
    assert_allclose(shares.corroborated(even, estimate, np.eye(6)[0]), estimate, atol=0.002)
