"""DGL's domain-invariant graph Laplacian L*."""

from typing import Literal

import numpy as np

from graphshift.core.data import Matrix
from graphshift.features.vectors import stack
from graphshift.kernel.linalg import gaussian, squared_distances, top_eigenpairs
from graphshift.kernel.spectrum import fit_spectrum, nystrom

CrossBlock = Literal["separate", "joint"]


def affinities(X: Matrix, gamma: float, neighbours: int | None) -> np.ndarray:
    """W: Gaussian weights between all rows, or only where one is among the other's nearest."""
    W = gaussian(X, X, gamma)
    np.fill_diagonal(W, 0)
    if neighbours is not None and neighbours + 1 < len(W):
        distances = squared_distances(X, X)
        near = distances <= np.partition(distances, neighbours, axis=1)[:, [neighbours]]
        W *= near | near.T
    return W


def laplacian(W: np.ndarray) -> np.ndarray:
    return np.diag(W.sum(axis=1)) - W


def invariant_laplacian(
    source: Matrix, target: Matrix, gamma: float, xi: float, cross_block: CrossBlock, neighbours: int | None
) -> np.ndarray:
    """F with L* = F F': the Laplacian with the target's eigenvectors that is nearest to the source's.

    With "separate", each domain has its own Laplacian and the target's zero eigenvalue is dropped; with
    "joint", all three blocks are cut from the Laplacian of one graph over both.
    """
    n = source.shape[0]
    W = affinities(stack([source, target]), gamma, neighbours)
    if cross_block == "joint":
        L = laplacian(W)
        ours, theirs = L[:n, :n], L[n:, n:]
    else:
        ours, theirs = laplacian(W[:n, :n]), laplacian(W[n:, n:])
    P = nystrom(-W[:n, n:], *top_eigenpairs(theirs, len(theirs)))
    return P * np.sqrt(fit_spectrum(P, ours, xi))
