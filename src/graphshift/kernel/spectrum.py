"""The core of DGL and TKL: carry the target's eigenvectors to the source, and fit them new eigenvalues."""

import numpy as np
from scipy import linalg, optimize

from graphshift.kernel.linalg import psd_factor


def nystrom(cross: np.ndarray, values: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """P = Mst Phi Lambda^-1: the target's eigenvectors, extended to the rows of `cross`."""
    return cross @ (vectors / values)


def fit_spectrum(P: np.ndarray, matrix: np.ndarray, xi: float) -> np.ndarray:
    """The l that minimises |P diag(l) P' - matrix|_F^2 subject to l_i >= xi l_(i+1) and l >= 0.

    This is the quadratic program l'Ql - 2 b'l with Q = (P'P)^2 elementwise and b = diag(P' matrix P).
    Writing l = T u, with T_ij = xi^-i for i <= j, turns the constraints into u >= 0, and an active-set
    method for non-negative least squares then solves it exactly.
    """
    decay = xi ** -np.arange(P.shape[1], dtype=float)
    Q = (P.T @ P) ** 2 * np.outer(decay, decay)
    b = np.einsum("ij,ij->j", P, matrix @ P) * decay
    # Multiplying by T is a running sum.
    Q, b = Q.cumsum(axis=0).cumsum(axis=1), b.cumsum()
    scale = np.sqrt(Q.diagonal())
    scale = np.where(scale > 0, scale, 1.0)
    factor, rows = psd_factor(Q / np.outer(scale, scale))
    goal = linalg.solve_triangular(factor[rows], (b / scale)[rows], lower=True)
    u = optimize.nnls(factor.T, goal, maxiter=50 * len(b) + 100)[0] / scale
    return decay * u[::-1].cumsum()[::-1]
