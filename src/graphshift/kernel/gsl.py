"""Guide subspace learning (Zhang et al. 2019)."""

import numpy as np
from scipy import linalg

from graphshift.core.data import Matrix
from graphshift.core.estimator import Domain
from graphshift.core.params import Count, Positive, Seed, Weight
from graphshift.core.progress import track
from graphshift.features.scaling import Scaling
from graphshift.kernel.base import VectorAdapter
from graphshift.kernel.classifiers import LinearSVM
from graphshift.kernel.linalg import principal_axes
from graphshift.kernel.subspace import joint_span


def shrink_singular_values(matrix: np.ndarray, amount: float) -> np.ndarray:
    """The proximal step of the nuclear norm."""
    U, values, Vt = np.linalg.svd(matrix, full_matrices=False)
    return (U * np.maximum(values - amount, 0)) @ Vt


def _ridge_solve(thin: np.ndarray, ridge: float, right: np.ndarray) -> np.ndarray:
    """(thin thin' + ridge I)^-1 right, by the Woodbury identity."""
    inner = thin.T @ thin + ridge * np.eye(thin.shape[1])
    return (right - thin @ linalg.solve(inner, thin.T @ right, assume_a="pos")) / ridge


class GuidedSubspace:
    """Minimises beta |Ps - Pt|^2 + |Xt Pt - Z' Xs Ps|^2 + alpha |Z|_* + |X Pt - Y o M|^2 / 2 over M >= 0.

    Z, L and U are n_source by n_target, but each step adds only as many dimensions to their column space
    as there are classes. They are held as coordinates in an orthonormal basis Q of that space, which
    makes the singular value decomposition small.
    """

    def __init__(
        self, source: np.ndarray, y: np.ndarray, target: np.ndarray, alpha: float, beta: float
    ) -> None:
        self.source, self.target, self.alpha, self.beta = source, target, alpha, beta
        self.known, self.n_classes = y[y >= 0], y.max() + 1
        self.X = np.vstack([source[y >= 0], target])
        system = 2 * target.T @ target + self.X.T @ self.X + 2 * beta * np.eye(source.shape[1])
        self._system = linalg.cho_factor(system)
        axes = principal_axes(source, self.n_classes)
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
        self.start = np.pad(axes, ((0, 0), (0, self.n_classes - axes.shape[1])))

    def solve(self, pseudo: np.ndarray, steps: int) -> np.ndarray:
        """Pt after `steps` steps of the augmented Lagrangian method, for the given target labels."""
        Y = 2 * np.eye(self.n_classes)[np.concatenate([self.known, pseudo])] - 1
        M, mu, Ps = np.ones_like(Y), 0.1, self.start
        Q = np.zeros((len(self.source), 0))
        Z = L = U = np.zeros((0, len(self.target)))
        for _ in range(steps):
            guide = self.target.T @ (Z.T @ (Q.T @ (self.source @ Ps)))
            Pt = linalg.cho_solve(self._system, self.X.T @ (Y * M) + 2 * guide + 2 * self.beta * Ps)
            M = np.maximum(Y * (self.X @ Pt), 0)
            projected, goal = self.source @ Ps, self.target @ Pt
            wider = np.linalg.qr(np.hstack([Q, projected]))[0]
            L, U, Q = wider.T @ Q @ L, wider.T @ Q @ U, wider
            A = Q.T @ projected
            Z = _ridge_solve(np.sqrt(2) * A, mu, mu * L - U + 2 * A @ goal.T)
            L = shrink_singular_values(Z + U / mu, self.alpha / mu)
            U, mu = U + mu * (Z - L), mu * 1.01
            basis = self.source.T @ Q
            thin = basis @ np.linalg.qr(Z.T).R.T
            Ps = _ridge_solve(thin, self.beta, basis @ (Z @ goal) + self.beta * Pt)
        return Pt


class GSL(VectorAdapter):
    """Learns a target subspace guided by the source's, by its data and by pseudo-labels.

    Parameters
    ----------
    alpha : float
        The weight of the nuclear norm of the reconstruction matrix.
    beta : float
        How tightly the two subspaces are tied.
    rounds, steps : int
        Rounds of relabelling, and solver steps in each.
    C : float
        Of the linear SVM. The paper picks it by target accuracy, which a user cannot. At a fixed C a
        small source is underfitted, so the classes are balanced to keep the largest from winning everywhere.
    """

    def __init__(
        self,
        alpha: Weight = 0.1,
        beta: Positive = 17.0,
        rounds: Count = 10,
        steps: Count = 5,
        C: Positive = 1.0,
        scaling: Scaling = "auto",
        random_state: Seed | None = 0,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.rounds = rounds
        self.steps = steps
        self.C = C
        self.scaling = scaling
        self.random_state = random_state

    def _solve(self, source: Matrix, y: np.ndarray, target: Matrix) -> None:
        ours, theirs, lift = joint_span(source, target)
        problem = GuidedSubspace(ours, y, theirs, self.alpha, self.beta)
        labelled, known = ours[y >= 0], y[y >= 0]
        pseudo = LinearSVM(labelled, known, self.C).scores(theirs).argmax(axis=1)
        for _ in track(range(self.rounds), "GSL"):
            Pt = problem.solve(pseudo, self.steps)
            self.svm_ = LinearSVM(labelled @ Pt, known, self.C)
            previous, pseudo = pseudo, self.svm_.scores(theirs @ Pt).argmax(axis=1)
            if np.array_equal(previous, pseudo):
                break
        self.projection_ = lift(Pt)

    def _project(self, X: Matrix, domain: Domain) -> np.ndarray:
        return X @ self.projection_

    def _scores(self, X: Matrix) -> np.ndarray:
        return self.svm_.scores(self._project(X, "target"))
