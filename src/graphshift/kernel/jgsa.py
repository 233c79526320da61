"""Joint geometrical and statistical alignment (Zhang et al. 2017)."""

import numpy as np
from scipy import linalg

from graphshift.core.params import Count, Positive, Seed
from graphshift.core.progress import track
from graphshift.features.scaling import Scaling
from graphshift.kernel.linalg import psd_factor, scatter, top_eigenpairs, unit_columns
from graphshift.kernel.subspace import SubspaceAdapter, class_differences, marginal_difference, nearest_labels


def class_scatter(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The within-class scatter Sw, and F with F F' the between-class scatter Sb."""
    counts = np.bincount(y)
    means = np.eye(len(counts))[y].T @ X / counts[:, None]
    return scatter(X - means[y]), ((means - X.mean(axis=0)) * np.sqrt(counts)[:, None]).T


class CoupledProjections:
    """Solves Smax w = phi (S + V V') w for the largest phi, where only the thin V changes between rounds.

    S = [[I + beta Sw, -I], [-I, 2 I]] is inverted through its Schur complement, and
    Smax = blockdiag(beta Sb, St) is kept as F F'.
    """

    def __init__(self, source: np.ndarray, y: np.ndarray, target: np.ndarray, beta: float) -> None:
        within, between = class_scatter(source, y)
        self._schur = linalg.cho_factor(np.eye(len(within)) / 2 + beta * within)
        self._F = linalg.block_diag(np.sqrt(beta) * between, psd_factor(scatter(target))[0])
        self._solved_F = self._solve_fixed(self._F)
        self._base = self._F.T @ self._solved_F

    def _solve_fixed(self, right: np.ndarray) -> np.ndarray:
        top, bottom = np.split(right, 2)
        first = linalg.cho_solve(self._schur, top + bottom / 2)
        return np.vstack([first, (bottom + first) / 2])

    def solve(self, V: np.ndarray, count: int) -> np.ndarray:
        solved_V = self._solve_fixed(V)
        cross = solved_V.T @ self._F
        correction = linalg.solve(np.eye(V.shape[1]) + V.T @ solved_V, cross)
        _, U = top_eigenpairs(self._base - cross.T @ correction, count)
        return unit_columns(self._solved_F @ U - solved_V @ (correction @ U))


class JGSA(SubspaceAdapter):
    """Learns two nearby projections: a discriminative one for the source, a spread-out one for the target.

    Parameters
    ----------
    n_components : int
    beta : float
        The weight of the source's within- and between-class scatter.
    iterations : int
        At most this many rounds of relabelling.
    """

    def __init__(
        self,
        n_components: Count = 30,
        beta: Positive = 0.1,
        iterations: Count = 10,
        scaling: Scaling = "auto",
        random_state: Seed | None = 0,
    ) -> None:
        self.n_components = n_components
        self.beta = beta
        self.iterations = iterations
        self.scaling = scaling
        self.random_state = random_state

    def _directions(
        self, source: np.ndarray, y: np.ndarray, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        problem = CoupledProjections(source[y >= 0], y[y >= 0], target, self.beta)
        marginal = np.sqrt(len(self.classes_)) * marginal_difference(len(source), len(target))
        pseudo = nearest_labels(target, source, y)
        for _ in track(range(self.iterations), "JGSA"):
            E = np.hstack([marginal, class_differences(y, pseudo)]) / np.linalg.norm(marginal)
            V = np.vstack([source.T @ E[: len(source)], target.T @ E[len(source) :]])
            A, B = np.split(problem.solve(V, self.n_components), 2)
            previous, pseudo = pseudo, nearest_labels(target @ B, source @ A, y)
            if np.array_equal(previous, pseudo):
                break
        return A, B
