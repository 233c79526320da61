import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import LinearConstraint, minimize

from graphshift.kernel.spectrum import fit_spectrum, nystrom


def problem(seed, n=12, k=5):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(n, n))
    return rng.normal(size=(n, k)), root @ root.T


@given(st.integers(0, 1000), st.floats(1, 5), st.integers(1, 30))
def test_the_constraints_hold(seed, xi, k):
    spectrum = fit_spectrum(*problem(seed, k=k), xi)
    assert (spectrum >= 0).all()
    assert (spectrum[:-1] >= xi * spectrum[1:] * (1 - 1e-9)).all()


@pytest.mark.parametrize("xi", [1.0, 1.1, 2.0])
@pytest.mark.parametrize("seed", range(3))
def test_against_a_general_solver(seed, xi):
    P, matrix = problem(seed)
    damping = LinearConstraint(np.eye(5) - xi * np.eye(5, k=1), lb=0)
    general = minimize(
        lambda spectrum: (((P * spectrum) @ P.T - matrix) ** 2).sum() / 1000,
        np.zeros(5),
        method="SLSQP",
        constraints=damping,
        tol=1e-13,
    )
    assert_allclose(fit_spectrum(P, matrix, xi), general.x, atol=1e-5)


def test_nystrom_reproduces_the_eigenvectors_on_their_own_domain():
    _, matrix = problem(0)
    values, vectors = np.linalg.eigh(matrix)
    assert_allclose(nystrom(matrix, values, vectors), vectors, atol=1e-7)
