"""Balanced distribution adaptation (Wang et al. 2017)."""

import numpy as np

from graphshift.core.params import Count, Positive, Rate, Seed
from graphshift.core.progress import track
from graphshift.features.scaling import Scaling
from graphshift.kernel.subspace import (
    SubspaceAdapter,
    TransferComponents,
    class_differences,
    marginal_difference,
    nearest_labels,
)


class BDA(SubspaceAdapter):
    """TCA that also matches each class's means, using pseudo-labels on the target.

    Parameters
    ----------
    n_components : int
    balance : float
        mu in M = (1 - mu) C e0 e0' + mu sum ec ec'. The paper searches it per task with target labels,
        which a user does not have.
    ridge : float
    iterations : int
        At most this many rounds of relabelling.
    """

    unit_embedding = True

    def __init__(
        self,
        n_components: Count = 100,
        balance: Rate = 0.5,
        ridge: Positive = 0.1,
        iterations: Count = 10,
        scaling: Scaling = "auto",
        random_state: Seed | None = 0,
    ) -> None:
        self.n_components = n_components
        self.balance = balance
        self.ridge = ridge
        self.iterations = iterations
        self.scaling = scaling
        self.random_state = random_state

    def _directions(
        self, source: np.ndarray, y: np.ndarray, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        problem = TransferComponents(np.vstack([source, target]))
        E = marginal = np.sqrt((1 - self.balance) * len(self.classes_)) * marginal_difference(
            len(y), len(target)
        )
        pseudo = np.full(len(target), -1)
        for _ in track(range(self.iterations), "BDA"):
            W = problem.X.T @ problem.solve(E, 1 / self.ridge, self.n_components)
            previous, pseudo = pseudo, nearest_labels(self._finish(target @ W), self._finish(source @ W), y)
            if np.array_equal(previous, pseudo):
                break
            E = np.hstack([marginal, np.sqrt(self.balance) * class_differences(y, pseudo)])
        return W, W
