import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

import graphshift as gs
from graphshift.kernel import manifold
from graphshift.kernel.invariant_graph import affinities, invariant_laplacian, laplacian
from graphshift.kernel.linalg import gaussian
from tests.examples import blobs, hide

X, Y = blobs(45, spread=2)
X /= 4
K, SHOWN = gaussian(X, X, 0.5), np.where(np.arange(45) < 20, Y, -1)
F = invariant_laplacian(X, blobs(30, seed=1)[0] / 4, 0.5, 1.0, "separate", None)


def test_laplacian_rls_minimises_its_objective():
    goals = np.eye(3)[Y[:20]]
    alpha = manifold.laplacian_rls(K, F, SHOWN, goals, 0.3, 0.2)
    gradient = K[:, :20] @ (K[:20] @ alpha - goals) + 0.3 * K @ alpha + 0.2 * K @ F @ F.T @ K @ alpha
    assert_allclose(gradient, 0, atol=1e-8)


def test_without_the_graph_term_they_are_ordinary_kernel_machines():
    goals = np.eye(3)[Y[:20]]
    ridge = KernelRidge(alpha=0.3, kernel="precomputed").fit(K[:20, :20], goals)
    assert_allclose(
        K @ manifold.laplacian_rls(K, F, SHOWN, goals, 0.3, 0), ridge.predict(K[:, :20]), atol=1e-8
    )
    alpha, bias = manifold.laplacian_svm(K, F, SHOWN, 0.05, 0)
    machine = SVC(kernel="precomputed", C=10, tol=1e-6).fit(K[:20, :20], Y[:20] == 1)
    assert_allclose((K @ alpha + bias)[:, 1], machine.decision_function(K[:, :20]), atol=1e-3)


def test_the_graph_term_smooths_the_svm():
    plain, smooth = (
        np.linalg.norm(F.T @ K @ manifold.laplacian_svm(K, F, SHOWN, 0.05, l2)[0]) for l2 in (0, 1)
    )
    assert smooth < plain / 2


def test_the_learned_laplacian_depends_on_the_target_and_fits_the_source():
    L = laplacian(affinities(X, 0.5, None))
    same = invariant_laplacian(X, X, 0.5, 1.0, "separate", None)
    assert not np.allclose(same @ same.T, F @ F.T, atol=1e-2)
    assert np.linalg.norm(F @ F.T - L) < np.linalg.norm(L)


@pytest.mark.parametrize("loss", ["rls", "svm"])
def test_the_landmark_form_stays_within_a_point_of_the_exact_one(loss):
    (source, y), (target, truth) = blobs(900, spread=2), blobs(900, spread=2, shift=0.5, seed=1)
    exact, quick = (gs.DGL(loss, landmarks=m).fit(source, hide(y, 0.5), target) for m in (None, 100))
    assert len(quick.points_) == 100
    assert abs(exact.score(target, truth) - quick.score(target, truth)) <= 0.01


def test_landmarks_take_over_on_large_data():
    (source, y), (target, truth) = blobs(3300), blobs(300, seed=1)
    model = gs.make("rls").fit(source, y, target)
    assert len(model.points_) == 1000
    assert model.score(target, truth) > 0.95
