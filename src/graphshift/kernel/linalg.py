"""Linear algebra shared by the vector methods. Examples are rows."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from graphshift.core.data import Matrix
from graphshift.features.scaling import squared_lengths
from graphshift.features.vectors import dense

_NEGLIGIBLE = 1e-10
_SETTLED = 1e-2
_MOST_REFINEMENTS = 50


def gram(A: Matrix, B: Matrix) -> np.ndarray:
    """A B', as a dense array."""
    if sparse.issparse(A) and sparse.issparse(B):
        # The few well-filled columns make most of the products, and BLAS does those far faster.
        full = np.bincount(B.indices, minlength=B.shape[1]) > max(B.shape[0] // 16, 8)  # type: ignore[union-attr]
        if 0 < full.sum() <= 2000:
            return dense(A[:, full]) @ dense(B[:, full]).T + dense(A[:, ~full] @ B[:, ~full].T)
    return dense(A @ B.T)


def squared_distances(A: Matrix, B: Matrix) -> np.ndarray:
    distances = gram(A, B)
    distances *= -2
    distances += squared_lengths(A)[:, None]
    distances += squared_lengths(B)
    return np.maximum(distances, 0, out=distances)


def gaussian(A: Matrix, B: Matrix, gamma: float) -> np.ndarray:
    """exp(-gamma |a - b|^2) for all pairs of rows."""
    values = squared_distances(A, B)
    values *= -gamma
    return np.exp(values, out=values)


def mean_squared_distance(X: Matrix) -> float:
    """Over all ordered pairs of rows, each row with itself included; 1 if the rows are all equal."""
    centre = np.asarray(X.mean(axis=0)).ravel()
    spread = 2 * float(squared_lengths(X).mean() - centre @ centre)
    return spread if spread > 1e-12 else 1.0


def top_eigenpairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` largest eigenpairs of a symmetric matrix, in descending order, without its null space."""
    n = len(matrix)
    if count < n // 4:
        values, vectors = linalg.eigh(matrix, subset_by_index=(n - count, n - 1), check_finite=False)
    if count >= n // 4 or len(values) < count:  # the subset driver can come back short on repeated values
        values, vectors = linalg.eigh(matrix, driver="evd", check_finite=False)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    kept = values > _NEGLIGIBLE * values[0]
    if not kept.any():
        return np.ones(1), np.zeros((n, 1))
    return values[kept], np.ascontiguousarray(vectors[:, kept])


def refine_eigenvectors(
    times: Callable[[np.ndarray], np.ndarray], guess: np.ndarray, count: int
) -> np.ndarray:
    """Subspace iteration on a positive semidefinite operator, until the first `count` columns have settled.

    The other columns of `guess` only speed it up. They come back too, in descending order, as the next guess.
    """
    for _ in range(_MOST_REFINEMENTS):
        basis = np.linalg.qr(guess).Q
        image = times(basis)
        values, rotation = np.linalg.eigh(basis.T @ image)
        values, rotation = values[::-1], rotation[:, ::-1]
        guess = image @ rotation
        residuals = np.linalg.norm(guess[:, :count] - basis @ rotation[:, :count] * values[:count], axis=0)
        if (residuals <= _SETTLED * values[:count]).all():
            break
    return unit_columns(guess)


def psd_factor(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """F with F F' = matrix and as many columns as its rank, and the rows in which F is lower triangular."""
    largest = float(matrix.diagonal().max())
    if largest <= 0:
        return np.full((len(matrix), 1), 1e-12), np.zeros(1, int)
    packed, pivots, rank, _ = linalg.lapack.dpstrf(matrix, tol=_NEGLIGIBLE * largest, lower=1)
    factor = np.empty((len(matrix), rank))
    factor[pivots - 1] = np.tril(packed[:, :rank])
    return factor, pivots[:rank] - 1


def span(X: Matrix) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """Dense coordinates of the rows in an orthonormal basis, and the map from directions there to columns.

    Linear methods lose nothing by this, and never handle more dimensions than there are examples.
    """
    if X.shape[1] <= X.shape[0]:
        return dense(X), lambda directions: directions
    coordinates, rows = psd_factor(gram(X, X))

    def lift(directions: np.ndarray) -> np.ndarray:
        return X[rows].T @ linalg.solve_triangular(coordinates[rows], directions, lower=True, trans="T")

    return coordinates, lift


def scatter(X: np.ndarray) -> np.ndarray:
    """X' H X: the sum of squares and products about the mean."""
    centred = X - X.mean(axis=0)
    return centred.T @ centred


def principal_axes(X: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` principal directions, as columns."""
    if X.shape[1] <= X.shape[0]:
        return top_eigenpairs(scatter(X), count)[1]
    centred = X - X.mean(axis=0)
    return unit_columns(centred.T @ top_eigenpairs(centred @ centred.T, count)[1])


def unit_columns(A: np.ndarray) -> np.ndarray:
    return A / np.maximum(np.linalg.norm(A, axis=0), 1e-300)
