"""Transfer component analysis (Pan et al. 2011)."""

import numpy as np

from graphshift.core.params import Count, Positive, Seed
from graphshift.features.scaling import Scaling
from graphshift.kernel.subspace import SubspaceAdapter, TransferComponents, marginal_difference


class TCA(SubspaceAdapter):
    """Keeps the directions of most variance among those in which the domains' means agree.

    Parameters
    ----------
    n_components : int
    ridge : float
        The weight of I in (K M K + ridge I) a = phi K H K a, with a linear kernel.
    """

    unit_embedding = True

    def __init__(
        self,
        n_components: Count = 30,
        ridge: Positive = 1.0,
        scaling: Scaling = "auto",
        random_state: Seed | None = 0,
    ) -> None:
        self.n_components = n_components
        self.ridge = ridge
        self.scaling = scaling
        self.random_state = random_state

    def _directions(
        self, source: np.ndarray, y: np.ndarray, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        X = np.vstack([source, target])
        E = marginal_difference(len(source), len(target))
        W = X.T @ TransferComponents(X).solve(E, 1 / self.ridge, self.n_components)
        return W, W
