"""Linear models and random forests, trained by scikit-learn and kept as plain arrays."""

import warnings

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from graphshift.core.data import Matrix
from graphshift.core.graphs import offsets_of
from graphshift.core.jit import kernel, threads
from graphshift.core.model_file import Stored


class Linear(Stored):
    """A linear model of scikit-learn's, with a score for each class."""

    def __init__(self, model: LogisticRegression | LinearSVC, X: Matrix, y: np.ndarray) -> None:
        # L-BFGS alternates tiny calls to numpy's and scipy's BLAS, whose thread pools would fight.
        with warnings.catch_warnings(), threadpool_limits(1):
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            model.fit(X, y)
        self.weights, self.bias = model.coef_.T.astype(float), model.intercept_.astype(float)
        if len(self.bias) == 1:
            self.weights, self.bias = self.weights * [-0.5, 0.5], self.bias * [-0.5, 0.5]

    def scores(self, X: Matrix) -> np.ndarray:
        return X @ self.weights + self.bias


class Logistic(Linear):
    """Multinomial logistic regression with balanced class weights."""

    def __init__(self, X: Matrix, y: np.ndarray, C: float) -> None:
        super().__init__(LogisticRegression(C=C, class_weight="balanced", max_iter=1000), X, y)

    def proba(self, X: Matrix) -> np.ndarray:
        return softmax(self.scores(X), axis=1)


class LinearSVM(Linear):
    """One class against the rest, with balanced class weights."""

    def __init__(self, X: np.ndarray, y: np.ndarray, C: float) -> None:
        super().__init__(LinearSVC(C=C, class_weight="balanced", random_state=0), X, y)


def single_precision(X: Matrix) -> Matrix:
    """The form in which scikit-learn's trees take their input."""
    if isinstance(X, np.ndarray):
        return np.clip(X, -1e37, 1e37).astype(np.float32)
    data = np.clip(np.nan_to_num(X.data), -1e37, 1e37).astype(np.float32)
    return sparse.csr_array((data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), shape=X.shape)


def grow_forest(
    X: Matrix, y: np.ndarray, seed: int, *, extra: bool = False, **options: object
) -> RandomForestClassifier:
    """A class-balanced forest, of 100 trees unless `options` say otherwise."""
    forest = ExtraTreesClassifier if extra else RandomForestClassifier
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        return forest(class_weight="balanced", random_state=seed, n_jobs=threads(), **options).fit(
            single_precision(X), y
        )


class Forest(Stored):
    """A fitted forest's trees, end to end. A leaf has `left` -1, and `right` is its row of `leaves`."""

    def __init__(self, forest: RandomForestClassifier) -> None:
        trees = [estimator.tree_ for estimator in forest.estimators_]
        self.roots = offsets_of(np.array([tree.node_count for tree in trees]))[:-1]
        shift = np.repeat(self.roots, [tree.node_count for tree in trees])
        left, right, self.feature, self.threshold, values = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        leaf = left < 0
        self.left = np.where(leaf, -1, left + shift).astype(np.int32)
        self.right = np.where(leaf, leaf.cumsum() - 1, right + shift).astype(np.int32)
        self.feature = np.maximum(self.feature, 0).astype(np.int32)
        self.leaves = values[leaf, 0].astype(np.float32)
        self._drawn = [rows.astype(np.int32) for rows in forest.estimators_samples_]

    def check_loaded(self) -> None:
        n, leaf = len(self.left), self.left < 0
        inner = np.flatnonzero(~leaf)
        sound = (
            self.right.shape == self.feature.shape == self.threshold.shape == self.left.shape == (n,)
            and all(((child[inner] > inner) & (child[inner] < n)).all() for child in (self.left, self.right))
            and ((self.right[leaf] >= 0) & (self.right[leaf] < len(self.leaves))).all()
            and ((self.roots >= 0) & (self.roots < n)).all()
            and (self.feature >= 0).all()
        )
        if not sound:
            raise ValueError("a tree points outside itself")

    def proba(self, X: Matrix) -> np.ndarray:
        return self._votes(X, np.ones((X.shape[0], len(self.roots)), bool))

    def out_of_bag(self, X: Matrix, rows: np.ndarray) -> np.ndarray:
        """For the training examples at `rows`, the vote of the trees that never saw them; NaN if all did."""
        return self._votes(X, np.column_stack([~np.isin(rows, drawn) for drawn in self._drawn]))

    def _votes(self, X: Matrix, voting: np.ndarray) -> np.ndarray:
        rows = sparse.csr_array(single_precision(X))
        scratch = np.zeros(max(X.shape[1], self.feature.max() + 1), np.float32)
        votes = _vote(
            rows.indptr, rows.indices, rows.data, scratch, voting,
            self.roots, self.left, self.right, self.feature, self.threshold, self.leaves,
        )  # fmt: skip
        totals = votes.sum(axis=1, keepdims=True)
        return votes / np.where(totals > 0, totals, np.nan)


@kernel()
def _vote(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, row: np.ndarray, voting: np.ndarray,
    roots: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, threshold: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:  # fmt: skip
    votes = np.zeros((len(indptr) - 1, leaves.shape[1]))
    for i in range(len(votes)):
        for e in range(indptr[i], indptr[i + 1]):
            row[indices[e]] += data[e]
        for node in roots[voting[i]]:
            while left[node] >= 0:
                node = left[node] if row[feature[node]] <= threshold[node] else right[node]
            for c in range(leaves.shape[1]):
                votes[i, c] += leaves[right[node], c]
        for e in range(indptr[i], indptr[i + 1]):
            row[indices[e]] = 0
    return votes
