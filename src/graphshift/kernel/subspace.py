"""Shared by the methods that project both domains and then take the nearest labelled neighbour."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

from graphshift.core.data import Matrix, blocks
from graphshift.core.estimator import Domain
from graphshift.features.scaling import unit_rows
from graphshift.features.vectors import dense, stack
from graphshift.kernel.base import VectorAdapter
from graphshift.kernel.linalg import (
    psd_factor,
    refine_eigenvectors,
    scatter,
    span,
    squared_distances,
    top_eigenpairs,
    unit_columns,
)

_SMALL_WORK = 2e9


def class_distances(queries: np.ndarray, points: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The distance from each query to the nearest point of each class. Unlabelled points are left out."""
    order = np.flatnonzero(y >= 0)[np.argsort(y[y >= 0], kind="stable")]
    starts = np.flatnonzero(np.diff(y[order], prepend=-1))
    nearest = [
        np.minimum.reduceat(squared_distances(queries[rows], points[order]), starts, axis=1)
        for rows in blocks(len(queries), 1024)
    ]
    return np.sqrt(np.concatenate(nearest))


def nearest_labels(queries: np.ndarray, points: np.ndarray, y: np.ndarray) -> np.ndarray:
    return class_distances(queries, points, y).argmin(axis=1)


def mean_difference(in_source: np.ndarray, in_target: np.ndarray) -> np.ndarray:
    """The vector e with e'X = (mean of the marked source rows) - (mean of the marked target rows)."""
    return np.concatenate([in_source / in_source.sum(), in_target / -in_target.sum()])


def marginal_difference(n_source: int, n_target: int) -> np.ndarray:
    """e0, as a column."""
    return mean_difference(np.ones(n_source), np.ones(n_target))[:, None]


def class_differences(y: np.ndarray, pseudo: np.ndarray) -> np.ndarray:
    """ec for each class that has been predicted in the target, as columns."""
    return np.column_stack([mean_difference(y == c, pseudo == c) for c in np.unique(pseudo)])


class TransferComponents:
    """Solves (K M K + G) a = phi K H K a for the smallest phi, with K = X X', M = E E' and G diagonal.

    K H K = F F' has the rank of X, and K M K that of E. So the problem shrinks to an ordinary
    eigenproblem in F' (K M K + G)^-1 F, with the inverse from the Woodbury identity; K is never formed.
    """

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self.F = X @ psd_factor(scatter(X))[0]
        self._guess: np.ndarray | None = None

    @cached_property
    def _FF(self) -> np.ndarray:
        return self.F.T @ self.F

    def solve(self, E: np.ndarray, inverse_g: float | np.ndarray, count: int) -> np.ndarray:
        """Unit-length eigenvectors, as columns, with M scaled to unit Frobenius norm.

        A G that differs from row to row would need F' G^-1 F anew on each call, so on wide data the
        previous call's eigenvectors are refined instead.
        """
        V = self.X @ (self.X.T @ E) / np.sqrt(np.linalg.norm(E.T @ E))
        weights = np.broadcast_to(inverse_g, len(V))[:, None]
        cross = (weights * V).T @ self.F
        correction = linalg.solve(np.eye(V.shape[1]) + V.T @ (weights * V), cross, assume_a="pos")
        if np.ndim(inverse_g) and self.F.shape[1] > 10 * count:
            U = self._refine(weights, cross, correction, count)
        else:
            base = self.F.T @ (weights * self.F) if np.ndim(inverse_g) else inverse_g * self._FF
            U = top_eigenpairs(base - cross.T @ correction, count)[1]
        return unit_columns(weights * (self.F @ U - V @ (correction @ U)))

    def _refine(
        self, weights: np.ndarray, cross: np.ndarray, correction: np.ndarray, count: int
    ) -> np.ndarray:
        rooted = np.multiply(self.F, np.sqrt(weights), dtype=np.float32)

        def times(U: np.ndarray) -> np.ndarray:
            return rooted.T @ (rooted @ U.astype(np.float32)) - cross.T @ (correction @ U)

        if self._guess is None:
            self._guess = np.random.default_rng(0).normal(size=(self.F.shape[1], 2 * count))
        self._guess = refine_eigenvectors(times, self._guess, count)
        return self._guess[:, :count]


class SubspaceAdapter(VectorAdapter):
    """Learns a linear map for each domain, then classifies by the nearest labelled source example."""

    unit_embedding: ClassVar[bool] = False

    @abstractmethod
    def _directions(
        self, source: np.ndarray, y: np.ndarray, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The source's and the target's projection matrices."""

    def _solve(self, source: Matrix, y: np.ndarray, target: Matrix) -> None:
        n = source.shape[0] + target.shape[0]
        # numpy and scipy each keep BLAS threads spinning, and on a small problem they starve one another.
        with threadpool_limits(1 if n * min(n, source.shape[1]) ** 2 < _SMALL_WORK else None, "blas"):
            ours, theirs, lift = joint_span(source, target)
            directions = map(lift, self._directions(ours, y, theirs))
            self.projections_ = dict(zip(("source", "target"), directions, strict=True))
        self.points_, self.point_classes_ = self._project(source[y >= 0], "source"), y[y >= 0]

    def _project(self, X: Matrix, domain: Domain) -> np.ndarray:
        return self._finish(X @ self.projections_[domain])

    def _finish(self, embedded: np.ndarray) -> np.ndarray:
        return dense(unit_rows(embedded)) if self.unit_embedding else embedded

    def _scores(self, X: Matrix) -> np.ndarray:
        return -class_distances(self._project(X, "target"), self.points_, self.point_classes_)


def joint_span(
    source: Matrix, target: Matrix
) -> tuple[np.ndarray, np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """Both domains in the coordinates of `span`, and its map back."""
    X, lift = span(stack([source, target]))
    return X[: source.shape[0]], X[source.shape[0] :], lift
