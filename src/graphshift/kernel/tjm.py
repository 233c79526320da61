"""Transfer joint matching (Long et al. 2014)."""

import numpy as np

from graphshift.core.params import Count, Positive, Seed
from graphshift.core.progress import track
from graphshift.features.scaling import Scaling
from graphshift.kernel.subspace import SubspaceAdapter, TransferComponents, marginal_difference


class TJM(SubspaceAdapter):
    """TCA with a row-sparsity penalty that turns down source examples which do not help.

    Parameters
    ----------
    n_components : int
    ridge : float
        The weight of G, which starts as I and becomes 1 / |row of A| on source rows.
    iterations : int

    Attributes
    ----------
    source_weights_ : ndarray of shape (n_source,)
        The length of each source example's row of A.
    """

    def __init__(
        self,
        n_components: Count = 20,
        ridge: Positive = 1.0,
        iterations: Count = 10,
        scaling: Scaling = "auto",
        random_state: Seed | None = 0,
    ) -> None:
        self.n_components = n_components
        self.ridge = ridge
        self.iterations = iterations
        self.scaling = scaling
        self.random_state = random_state

    def _directions(
        self, source: np.ndarray, y: np.ndarray, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        problem = TransferComponents(np.vstack([source, target]))
        E = marginal_difference(len(source), len(target))
        inverse_g = np.ones(len(E))
        for _ in track(range(self.iterations), "TJM"):
            A = problem.solve(E, inverse_g / self.ridge, self.n_components)
            inverse_g[: len(source)] = np.linalg.norm(A[: len(source)], axis=1)
        self.source_weights_ = inverse_g[: len(source)]
        W = problem.X.T @ A
        return W, W
