import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

import graphshift as gs
from graphshift.auto.learners import DESIGNS, Learner
from graphshift.auto.subtree_kernel import subtree_kernel
from graphshift.auto.trials import Sample
from graphshift.core.data import as_examples
from graphshift.core.estimator import Task
from tests.examples import blobs, hide, shapes


def test_it_undoes_a_shift_that_defeats_the_yardstick():
    (X, y), (target, truth) = blobs(300, width=20), blobs(300, width=20, shift=6, seed=1)
    assert gs.SourceOnly().fit(X, hide(y, 0.05), target).score(target, truth) < 0.7
    assert gs.Auto().fit(X, hide(y, 0.05), target).score(target, truth) > 0.95


def test_the_verdict_does_not_praise_noise_with_a_dominant_class():
    X, target = np.random.default_rng(0).normal(size=(2, 300, 4))
    y = np.arange(300) % 10 == 0
    verdict = gs.estimate_accuracy(gs.Auto().fit(X, y, target), X, y, target).verdict
    assert "commonest class" in verdict and "check some by hand" in verdict


def test_the_weight_goes_to_the_family_that_fits():
    (X, y), (target, truth) = (make_moons(400, noise=0.15, random_state=seed) for seed in (0, 1))
    model = gs.Auto().fit(X, y, target)
    weights = {candidate["name"]: candidate["weight"] for candidate in model.candidates_}
    assert sum(weights.values()) == pytest.approx(1)
    assert weights["source-only"] + weights["linear"] < 0.05
    assert model.score(target, truth) > 0.95


@pytest.mark.parametrize("make", [blobs, shapes])
def test_source_only_is_among_the_candidates(make):
    (X, y), (target, _) = make(), make(seed=1)
    ours = gs.Auto(random_state=4).fit(X, y, target).predict_proba_unadapted(target)
    assert_array_equal(ours, gs.SourceOnly(4).fit(X, y, target).predict_proba(target))


def test_self_training_learns_from_the_unlabelled_examples():
    (X, y), (target, truth) = (blobs(400, 2, width=60, spread=1.5, seed=seed) for seed in (0, 1))
    idle, taught = (gs.SelfTraining(n, n, pull=0.0).fit(X, hide(y, 0.02), target) for n in (0, 5))
    assert taught.score(target, truth) > idle.score(target, truth) + 0.05


def test_a_small_budget_samples_but_keeps_every_class():
    X, y = blobs(2000, shares=[0.6, 0.3995, 0.0005])
    sample = Sample(Task(X, y, X, 3, 0), budget=0.05)
    assert (len(sample.y), len(sample.target.X), set(sample.y)) == (400, 200, {0, 1, 2})


def test_leaving_one_out_equals_refitting():
    X, y = blobs(30)
    learner = Learner(DESIGNS[1], Sample(Task(X, y, X, 3, 0), 1.0))
    F, goals = learner.source, learner.goals
    assert_allclose(
        learner.held_out[0], F[0] @ np.linalg.solve(F[1:].T @ F[1:] + learner.ridge, F[1:].T @ goals[1:])
    )


def test_the_subtree_kernel_is_ridge_regression_on_tanimoto_plus_totals():
    graphs, y = shapes()
    sample = Sample(Task(as_examples(graphs), y, as_examples(graphs), 3, 0), 1.0)
    trial, roots = (
        subtree_kernel(sample),
        np.sqrt(sample.source.rich[:, : sample.vectoriser.n_counts].toarray()),
    )
    dots, goals = roots @ roots.T, sample.goals(y)
    K = dots / (dots.diagonal() + dots.diagonal()[:, None] - dots)
    totals = [(len(g), g.size() - len(g), sum(charge for _, charge in g.nodes("charge"))) for g in graphs]
    K += 0.3 * rbf_kernel(scale(totals), gamma=0.3 / 3)
    assert_allclose(trial.target, K @ np.linalg.solve(K + 0.3 * np.eye(30), goals), atol=1e-4)
    assert_allclose(
        trial.held_out[0], K[0, 1:] @ np.linalg.solve(K[1:, 1:] + 0.3 * np.eye(29), goals[1:]), atol=1e-4
    )


def test_on_real_photographs_with_few_labels(data):
    source, target = (gs.read(data / f"office-caltech/{name}_SURF_L10.mat") for name in ("amazon", "webcam"))
    auto, plain = (
        model.fit(source.X, hide(source.y, 0.05), target) for model in (gs.Auto(), gs.SourceOnly())
    )
    assert np.mean(auto.predict(target) == target.y) > np.mean(plain.predict(target) == target.y) + 0.03
