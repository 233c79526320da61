"""A linear one-against-one SVM, kept as plain arrays."""

import numpy as np
from sklearn.svm import SVC

from graphshift.core.model_file import Stored


class PairwiseSVM(Stored):
    """Trained by LIBSVM, which the TKL paper uses."""

    def __init__(self, X: np.ndarray, y: np.ndarray, C: float) -> None:
        machine = SVC(kernel="linear", C=C, random_state=0).fit(X, y)
        self.n_classes = len(machine.classes_)
        # scikit-learn makes the first class of a pair positive, except when there are only two.
        sign = -1 if self.n_classes == 2 else 1
        self.weights, self.bias = sign * machine.coef_.T, sign * machine.intercept_

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Votes, with ties going to the first class as in LIBSVM; the margins only refine that order."""
        margins = X @ self.weights + self.bias
        first, second = (np.eye(self.n_classes)[side] for side in np.triu_indices(self.n_classes, 1))
        confidence = margins @ (first - second)
        if self.n_classes == 2:
            return confidence
        votes = (margins > 0) @ first + (margins <= 0) @ second
        return votes + (np.tanh(confidence / self.n_classes) / 2 - np.arange(self.n_classes)) / self.n_classes
