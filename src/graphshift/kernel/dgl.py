"""Domain-invariant graph learning (Li et al.). It is unrelated to the Deep Graph Library."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from graphshift.core.data import Matrix, blocks, subsample
from graphshift.core.estimator import Task
from graphshift.core.params import Count, Damping, Positive, Seed, Weight
from graphshift.core.progress import track
from graphshift.features.scaling import Scaling
from graphshift.features.vectors import spaced
from graphshift.kernel import manifold
from graphshift.kernel.base import VectorAdapter
from graphshift.kernel.invariant_graph import CrossBlock, invariant_laplacian
from graphshift.kernel.linalg import gaussian

EXACT_LIMIT = 3000
_LANDMARKS = 1000
_GRAPH_SAMPLE = 1500


class DGL(VectorAdapter):
    """A kernel classifier made smooth over a source graph that has the target's geometry.

    This is a reconstruction from the paper's prose, TKL and Laplacian RLS/SVM: the paper's equations
    and code were not available. `cross_block`, `intercept`, `graph_sigma` and `neighbours` are the points
    it leaves open.

    One departure: the graph term grows with the square of the source's size, so beyond 1,500 examples
    it is scaled by 1,500 / n. Otherwise it would drown the labels of a large source.

    Parameters
    ----------
    loss : {"rls", "svm"}
    lambda1, lambda2 : float
        The weights of the classifier's norm and of the graph term. The defaults are the paper's for
        images; for text it uses lambda1=5 and xi=2.
    xi : float
        Each eigenvalue of the learned Laplacian is at least this many times the next.
    sigma : float
        The width of the Gaussian kernel.
    graph_sigma : float, optional
        The width of the graph's weights, if different.
    neighbours : int, optional
        Link each example to this many nearest ones instead of to all.
    cross_block : {"separate", "joint"}
        Whether each domain has a Laplacian of its own, or both are cut from one.
    intercept : {"target", "source", "none"}
        "source" centres the regression targets; "target" also centres each class's score over the target.
    landmarks : int, optional
        Expand the classifier over this many source examples instead of all, in time linear in the data.
        By default 1,000 are used once a domain has over 3,000 examples.
    """

    bias_: np.ndarray

    def __init__(
        self,
        loss: Literal["rls", "svm"] = "rls",
        lambda1: Positive = 10.0,
        lambda2: Weight = 0.001,
        xi: Damping = 1.0,
        sigma: Positive = 1.0,
        graph_sigma: Positive | None = None,
        neighbours: Count | None = None,
        cross_block: CrossBlock = "separate",
        intercept: Literal["target", "source", "none"] = "target",
        landmarks: Count | None = None,
        scaling: Scaling = "auto",
        random_state: Seed | None = 0,
    ) -> None:
        self.loss = loss
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.xi = xi
        self.sigma = sigma
        self.graph_sigma = graph_sigma
        self.neighbours = neighbours
        self.cross_block = cross_block
        self.intercept = intercept
        self.landmarks = landmarks
        self.scaling = scaling
        self.random_state = random_state

    def _check_size(self, n: int, width: int | None) -> None:
        """Only the number of landmarks is limited."""
        super()._check_size(min(n, self.landmarks or _LANDMARKS), None)

    def _learn(self, source: Matrix, target: Matrix, task: Task) -> None:
        if self.landmarks is None and max(source.shape[0], target.shape[0]) <= EXACT_LIMIT:
            super()._learn(source, target, task)
        else:
            self._solve_on_landmarks(source, task.y, target, np.random.default_rng(task.seed))
        if self.intercept == "target":
            sample = self.scaler_.transform(spaced(target, 10_000), "target")
            self.bias_ = self.bias_ - self._scores(sample).mean(axis=0)

    def _solve(self, source: Matrix, y: np.ndarray, target: Matrix) -> None:
        K, F = self._kernel(source, source), self._graph(source, target, len(y))
        self.points_ = source.copy()
        if self.loss == "svm":
            self.alpha_, self.bias_ = manifold.laplacian_svm(K, F, y, self.lambda1, self.lambda2)
        else:
            self.alpha_ = manifold.laplacian_rls(
                K, F, y, self._targets(y)[y[y >= 0]], self.lambda1, self.lambda2
            )
            self.bias_ = np.zeros(len(self.classes_))

    def _solve_on_landmarks(
        self, source: Matrix, y: np.ndarray, target: Matrix, rng: np.random.Generator
    ) -> None:
        """The same objective over the span of a few source examples, with the graph term from a sample."""
        labelled, unlabelled = rng.permutation(np.flatnonzero(y >= 0)), rng.permutation(np.flatnonzero(y < 0))
        # The solution lies mostly in the span of the labelled examples, so they are preferred.
        chosen = np.concatenate([labelled, unlabelled])[: self.landmarks or _LANDMARKS]
        self.points_ = self.scaler_.transform(source[np.sort(chosen)], "source")
        ours = self.scaler_.transform(source[subsample(len(y), _GRAPH_SAMPLE, rng)], "source")
        theirs = self.scaler_.transform(target[subsample(target.shape[0], _GRAPH_SAMPLE, rng)], "target")
        sampled = self._kernel(ours, self.points_)
        rough = self._graph(ours, theirs, len(y)).T @ sampled * (len(y) / len(sampled))
        norm = self._kernel(self.points_, self.points_) + 1e-6 * np.eye(len(chosen))
        penalty = self.lambda1 * norm + self.lambda2 * rough.T @ rough

        def kernel_blocks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for block in track(blocks(len(labelled)), "Kernel blocks"):
                rows = labelled[block]
                yield self._kernel(self.scaler_.transform(source[rows], "source"), self.points_), y[rows]

        n_classes = len(self.classes_)
        if self.loss == "svm":
            self.alpha_, self.bias_ = manifold.landmark_svm(
                kernel_blocks, penalty, sampled.mean(axis=0), n_classes
            )
        else:
            self.alpha_, self.bias_ = (
                manifold.landmark_rls(kernel_blocks, penalty, self._targets(y)),
                np.zeros(n_classes),
            )

    def _kernel(self, A: Matrix, B: Matrix) -> np.ndarray:
        return gaussian(A, B, 1 / (2 * self.sigma**2))

    def _graph(self, source: Matrix, target: Matrix, n_source: int) -> np.ndarray:
        if self.lambda2 == 0:
            return np.zeros((source.shape[0], 1))
        gamma = 1 / (2 * (self.graph_sigma or self.sigma) ** 2)
        F = invariant_laplacian(source, target, gamma, self.xi, self.cross_block, self.neighbours)
        return F * np.sqrt(min(1.0, _GRAPH_SAMPLE / n_source))

    def _targets(self, y: np.ndarray) -> np.ndarray:
        """The regression target for each class: its 0/1 code, less the class shares."""
        shares = np.bincount(y[y >= 0]) / np.count_nonzero(y >= 0)
        return np.eye(len(shares)) - (0 if self.intercept == "none" else shares)

    def _scores(self, X: Matrix) -> np.ndarray:
        return self._kernel(X, self.points_) @ self.alpha_ + self.bias_
