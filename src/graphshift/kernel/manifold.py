"""Laplacian-regularised least squares and SVM, exact and on landmarks.

Each solver returns alpha, with scores K(x, points) alpha. The Laplacian is passed as F, with L = F F'.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import linalg
from sklearn.svm import SVC

from graphshift.core.jit import kernel
from graphshift.core.progress import track

Blocks = Callable[[], Iterable[tuple[np.ndarray, np.ndarray]]]
_PASSES = 4
_SWEEPS = 10
_BIAS_FEATURE = 0.1


def laplacian_rls(
    K: np.ndarray, F: np.ndarray, y: np.ndarray, Y: np.ndarray, l1: float, l2: float
) -> np.ndarray:
    """alpha = (J K + l1 I + l2 L K)^-1 J Y, where `Y` has a row for each labelled example."""
    right = np.zeros((len(y), Y.shape[1]))
    right[y >= 0] = Y
    return linalg.solve((y >= 0)[:, None] * K + l1 * np.eye(len(K)) + l2 * F @ (F.T @ K), right)


def laplacian_svm(
    K: np.ndarray, F: np.ndarray, y: np.ndarray, l1: float, l2: float
) -> tuple[np.ndarray, np.ndarray]:
    """alpha = G J' Y beta and the biases, one class against the rest, with G = (2 l1 I + 2 l2 L K)^-1.

    beta solves the usual SVM dual, with box [0, 1], for the kernel J K G J'.
    """
    labelled = np.flatnonzero(y >= 0)
    G = linalg.solve(2 * l1 * np.eye(len(K)) + 2 * l2 * F @ (F.T @ K), np.eye(len(K))[:, labelled])
    deformed = K[labelled] @ G
    signed, bias = np.zeros((len(labelled), y.max() + 1)), np.zeros(y.max() + 1)
    for c in range(len(bias)):
        machine = SVC(kernel="precomputed", C=1.0, tol=1e-5, random_state=0)
        machine.fit((deformed + deformed.T) / 2, y[labelled] == c)
        signed[machine.support_, c], bias[c] = machine.dual_coef_[0], machine.intercept_[0]
    return G @ signed, bias


def landmark_rls(blocks: Blocks, penalty: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The alpha that minimises |K alpha - Y|^2 + alpha' penalty alpha, with K and labels arriving in blocks.

    Row c of `targets` is the row of Y for an example of class c.
    """
    system, right = penalty.copy(), np.zeros((len(penalty), len(targets)))
    for K, y in blocks():
        system += K.T @ K
        right += K.T @ targets[y]
    return linalg.cho_solve(
        linalg.cho_factor(system + 1e-12 * system.trace() / len(system) * np.eye(len(system))), right
    )


def landmark_svm(
    blocks: Blocks, penalty: np.ndarray, centre: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """The alpha and biases that minimise the hinge loss + alpha' penalty alpha, one class against the rest.

    Dual coordinate descent, one block in memory at a time (Yu et al. 2010). Features are taken about
    `centre`, the mean row of K, which keeps the bias from slowing it.
    """
    whitener = linalg.solve_triangular(linalg.cholesky(2 * penalty), np.eye(len(penalty)))
    weights = np.zeros((n_classes, len(penalty) + 1), np.float32)
    duals: dict[int, np.ndarray] = {}
    for _ in track(range(_PASSES), "SVM passes"):
        for index, (K, y) in enumerate(blocks()):
            features = np.full((len(K), len(penalty) + 1), _BIAS_FEATURE, np.float32)
            features[:, :-1] = (K - centre).astype(np.float32) @ whitener.astype(np.float32)
            _descend(features, y, duals.setdefault(index, np.zeros((len(K), n_classes))), weights, _SWEEPS)
    alpha = whitener @ weights[:, :-1].T
    return alpha, _BIAS_FEATURE * weights[:, -1] - centre @ alpha


@kernel(fastmath=True)
def _descend(X: np.ndarray, y: np.ndarray, duals: np.ndarray, weights: np.ndarray, sweeps: int) -> None:
    for _ in range(sweeps):
        for i in range(len(X)):
            length = np.float32(0)
            for k in range(X.shape[1]):
                length += X[i, k] * X[i, k]
            for c in range(len(weights)):
                sign, score = (1.0 if y[i] == c else -1.0), np.float32(0)
                for k in range(X.shape[1]):
                    score += weights[c, k] * X[i, k]
                new = min(max(duals[i, c] + (1 - sign * score) / length, 0.0), 1.0)
                step = np.float32(sign * (new - duals[i, c]))
                if step != 0:
                    duals[i, c] = new
                    for k in range(X.shape[1]):
                        weights[c, k] += step * X[i, k]
