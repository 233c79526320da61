"""Transfer kernel learning (Long et al. 2015)."""

from typing import Literal

import numpy as np

from graphshift.core.data import Matrix
from graphshift.core.estimator import Domain
from graphshift.core.params import Count, Damping, Positive, Seed
from graphshift.features.scaling import Scaling
from graphshift.features.vectors import stack
from graphshift.kernel.base import VectorAdapter
from graphshift.kernel.linalg import gaussian, gram, mean_squared_distance, top_eigenpairs
from graphshift.kernel.pairwise_svm import PairwiseSVM
from graphshift.kernel.spectrum import fit_spectrum, nystrom

_JITTER = 1e-6


class TKL(VectorAdapter):
    """An SVM on a kernel that has the target's eigenvectors and a spectrum fitted to the source.

    The paper is transductive. Here every example, seen or not, goes through the Nystrom extension,
    which on the target reproduces its eigenvectors.

    Parameters
    ----------
    kernel : {"rbf", "linear"}
        The paper uses rbf with the defaults below for images, and linear with xi=2, C=1 for text.
    xi : float
        Each eigenvalue is at least this many times the next.
    C : float
    n_components : int
    """

    def __init__(
        self,
        kernel: Literal["rbf", "linear"] = "rbf",
        xi: Damping = 1.1,
        C: Positive = 10.0,
        n_components: Count = 200,
        scaling: Scaling = "auto",
        random_state: Seed | None = 0,
    ) -> None:
        self.kernel = kernel
        self.xi = xi
        self.C = C
        self.n_components = n_components
        self.scaling = scaling
        self.random_state = random_state

    def _bytes_needed(self, n: int, width: int) -> int:
        return 8 * 4 * n * n

    def _kernel(self, A: Matrix, B: Matrix) -> np.ndarray:
        return gaussian(A, B, self.gamma_) if self.kernel == "rbf" else gram(A, B)

    def _solve(self, source: Matrix, y: np.ndarray, target: Matrix) -> None:
        self.gamma_ = 1 / mean_squared_distance(stack([source, target]))
        n_target = target.shape[0]
        count = min(max(n_target - 10, (n_target + 1) // 2), self.n_components)
        values, vectors = top_eigenpairs(self._kernel(target, target), count)
        P = nystrom(self._kernel(source, target), values + _JITTER, vectors)
        self.spectrum_ = fit_spectrum(P, self._kernel(source, source) + _JITTER * np.eye(len(y)), self.xi)
        self.target_, self.extension_ = target.copy(), vectors / (values + _JITTER) * np.sqrt(self.spectrum_)
        self.svm_ = PairwiseSVM(P[y >= 0] * np.sqrt(self.spectrum_), y[y >= 0], self.C)

    def _project(self, X: Matrix, domain: Domain) -> np.ndarray:
        return self._kernel(X, self.target_) @ self.extension_

    def _scores(self, X: Matrix) -> np.ndarray:
        return self.svm_.scores(self._project(X, "target"))
