"""The yardstick: what a competent person does without adaptation."""

import numpy as np
from scipy import sparse

from graphshift.core.data import Examples, Matrix
from graphshift.core.estimator import Adapter, Domain, Task
from graphshift.core.model_file import Stored
from graphshift.core.params import Seed
from graphshift.features.fingerprints import Fingerprints
from graphshift.features.scaling import CountScaler, Standardiser, fit_rows
from graphshift.features.vectors import Vectoriser, dense
from graphshift.kernel.classifiers import Forest, Logistic, grow_forest

_TREE_ROWS = 20_000


def plain_vectoriser() -> Vectoriser:
    """For graphs: subtree counts from node labels alone, and an ego's own features."""
    return Vectoriser(Fingerprints(edge_labels=False, summaries=False))


class PlainScaler(Stored):
    """The yardstick's preprocessing, which treats both domains alike."""

    def __init__(self, vectoriser: Vectoriser, source: Matrix, target: Matrix) -> None:
        self.n_counts = vectoriser.n_counts
        self.style = "counts" if vectoriser.non_negative else "numbers"
        if vectoriser.style == "fingerprints":
            self.style = "fingerprints"
            self.columns = Standardiser(compress=True).fit(fit_rows(source[:, self.n_counts :]))
        elif self.style == "counts":
            self.counts = CountScaler(source, target)
        elif vectoriser.style == "text":
            # Centring would fill the matrix, and the intercept absorbs it anyway.
            self.style, filled = "sparse numbers", _without_gaps(source)
            deviation = np.sqrt(np.maximum(filled.power(2).mean(axis=0) - filled.mean(axis=0) ** 2, 0))
            self.scale = 1 / np.where(deviation > 0, deviation, 1)
        else:
            self.columns = Standardiser().fit(fit_rows(source))

    @property
    def C(self) -> float:
        return 10.0 if self.style in ("counts", "fingerprints") else 1.0

    def transform(self, X: Matrix) -> Matrix:
        if self.style == "fingerprints":
            ego = self.columns.transform(dense(X[:, self.n_counts :]))
            return sparse.hstack(
                [CountScaler().transform(X[:, : self.n_counts]), sparse.csr_array(ego)], format="csr"
            )
        if self.style == "sparse numbers":
            return _without_gaps(X) @ sparse.diags_array(self.scale)
        return self.counts.transform(X) if self.style == "counts" else self.columns.transform(dense(X))


def _without_gaps(X: Matrix) -> sparse.csr_array:
    X = sparse.csr_array(X).astype(float)
    np.nan_to_num(X.data, copy=False)
    return X


class Yardstick(Stored):
    """Logistic regression on scaled rows; for fingerprints, averaged with a forest on the raw counts."""

    def __init__(self, scaler: PlainScaler, X: Matrix, y: np.ndarray, seed: int) -> None:
        self.scaler = scaler
        self.linear = Logistic(scaler.transform(X), y, scaler.C)
        self.forest = None
        if scaler.style == "fingerprints":
            self.forest = Forest(
                grow_forest(X, y, seed, max_samples=_TREE_ROWS if len(y) > _TREE_ROWS else None)
            )

    def proba(self, X: Matrix) -> np.ndarray:
        linear = self.linear.proba(self.scaler.transform(X))
        return linear if self.forest is None else (linear + self.forest.proba(X)) / 2


class SourceOnly(Adapter):
    """A strong model that learns from the labelled source examples and does not adapt.

    Vectors get class-balanced logistic regression. Graphs get Weisfeiler-Lehman subtree counts, and the
    mean of a logistic regression and a random forest. docs/methods.md has the details.
    """

    def __init__(self, random_state: Seed | None = 0) -> None:
        self.random_state = random_state

    def _fit(self, task: Task) -> None:
        self.vectoriser_ = plain_vectoriser()
        source, target = self.vectoriser_.fit_transform(task.source, task.target)
        scaler = PlainScaler(self.vectoriser_, source, target)
        self.model_ = Yardstick(scaler, source[task.labelled], task.y[task.labelled], task.seed)

    def _proba(self, X: Examples) -> np.ndarray:
        return self.model_.proba(self.vectoriser_.transform(X))

    def _embed(self, X: Examples, domain: Domain) -> np.ndarray:
        return self.model_.linear.scores(self.model_.scaler.transform(self.vectoriser_.transform(X)))
