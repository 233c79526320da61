from functools import cache

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from graphshift.workflows import spot_check
from graphshift.workflows.spot_check import LEVEL, draw, exact_interval, interval


def mask(count, rows):
    return np.isin(np.arange(count), rows)


def test_the_sample_is_seeded_distinct_and_uniform_at_every_place():
    assert draw(1000, 3).tolist() == draw(1000, 3).tolist() != draw(1000, 4).tolist()
    assert sorted(draw(7, 0)) == list(range(7))
    samples = np.array([draw(200, seed) for seed in range(1000)])
    assert all(len(set(sample)) == 50 for sample in samples)
    assert np.abs(samples.mean(axis=0) - 99.5).max() < 8


@pytest.mark.parametrize(("population", "drawn"), [(60, 50), (300, 50), (300, 7)])
def test_coverage_is_at_least_the_level_for_every_true_accuracy(population, drawn):
    outcomes, truths = np.arange(drawn + 1), np.arange(population + 1)[:, None]
    low, high = np.array([exact_interval(right, 0, drawn, population) for right in outcomes]).T
    covers = (low <= truths / population) & (truths / population <= high)
    coverage = (hypergeom.pmf(outcomes, population, truths, drawn) * covers).sum(axis=1)
    assert LEVEL <= coverage.min() < 0.98


def test_a_huge_population_gives_the_clopper_pearson_interval():
    expected = binomtest(37, 50).proportion_ci(LEVEL)
    assert exact_interval(37, 0, 50, 10**6) == pytest.approx(tuple(expected), abs=1e-4)


HABITS = {
    "labels the whole sample": lambda sample, correct, rng: sample,
    "stops early": lambda sample, correct, rng: sample[:20],
    "passes over hard examples": lambda sample, correct, rng: sample[
        correct[sample] | (rng.random(50) < 0.4)
    ],
    "adds known mistakes": lambda sample, correct, rng: np.append(sample, np.flatnonzero(~correct)[:40]),
    "picks only successes": lambda sample, correct, rng: np.flatnonzero(correct)[:60],
}


@pytest.mark.parametrize("habit", HABITS)
def test_simulated_coverage_survives_how_people_label(habit, monkeypatch):
    monkeypatch.setattr(spot_check, "exact_interval", cache(exact_interval))
    rng, correct, covered = np.random.default_rng(0), np.arange(500) % 10 < 7, []
    for seed in range(600):
        sample = draw(500, seed)
        labelled = mask(500, HABITS[habit](sample, correct, rng))
        found = interval(labelled, correct & labelled, sample)
        covered.append(found.low <= 0.7 <= found.high)
    assert np.mean(covered) >= LEVEL - 0.015


def test_a_full_sample_gives_a_useful_width():
    sample = draw(500, 0)
    found = interval(mask(500, sample), mask(500, sample[:35]), sample)
    assert (found.basis, found.level) == ("sample", LEVEL)
    assert found.low < 0.7 < found.high < found.low + 0.27


def test_hand_picked_labels_get_only_what_is_certain():
    found = interval(mask(500, range(100)), mask(500, range(90)), draw(500, 0))
    assert (found.basis, found.low, found.high) == ("unknown", 90 / 500, 490 / 500)
    assert found.if_random == exact_interval(90, 0, 100, 500)


def test_complete_labels_leave_no_doubt():
    found = interval(np.ones(80, bool), mask(80, range(60)), draw(80, 0))
    assert (found.basis, found.low, found.high) == ("all", 0.75, 0.75)
