from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphshift as gs
from graphshift.auto.signals import Signals, estimate

NEAR = Signals(
    10, 500, 500, source_accuracy=0.9, agreement=0.8, confidence=0.92, separability=0.9, overlap=0.8
)
FAR = replace(NEAR, separability=1.0, overlap=0.0)
share = st.floats(0, 1)


@given(st.builds(Signals, *[st.integers(2, 1000)] * 3, st.none() | share, share, share, share, share))
def test_the_value_lies_in_its_range_and_is_no_worse_than_guessing(signals):
    value, low, high = estimate(signals)
    assert 0 <= low <= value <= high <= 1 and value >= signals.chance


@pytest.mark.parametrize(
    ("signals", "hopeless"),
    [(NEAR, False), (FAR, False), (replace(FAR, agreement=0.5), True), (replace(FAR, n_classes=2), True)],
)
def test_a_distant_target_is_trusted_only_if_candidates_agree_among_many_classes(signals, hopeless):
    assert (estimate(signals)[1] < signals.chance) == hopeless


def test_fewer_labels_widen_the_range():
    (_, low, high), (_, lower, higher) = estimate(NEAR), estimate(replace(NEAR, n_labelled=10))
    assert lower < low and higher > high


def test_the_verdict_admits_that_films_say_nothing_of_forums(data):
    source, target = (gs.read(data / f"tu/{name}-BINARY.zip") for name in ("IMDB", "REDDIT"))
    rows = np.arange(0, 1000, 5)
    X, y, target = source.X.take(rows), source.y[rows], target.X.take(2 * rows)
    found = gs.estimate_accuracy(gs.Auto().fit(X, y, target), X, y, target)
    assert "barely overlap" in found.verdict and found.low <= 0.5
