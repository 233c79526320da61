"""What the vector methods share: encoding, scaling, and turning scores into probabilities."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import psutil
from scipy.special import softmax

from graphshift.core.data import Examples, Matrix
from graphshift.core.errors import InputError
from graphshift.core.estimator import Adapter, Domain, Task
from graphshift.core.graphs import Graphs
from graphshift.features.scaling import DomainScaler, Scaling
from graphshift.features.vectors import Vectoriser, dense, spaced

MAX_EXAMPLES = 50_000


class VectorAdapter(Adapter):
    """A method for feature vectors, which takes graphs too, through their fingerprints.

    Subclasses have the parameters `scaling` and `random_state`, and write `_solve` and `_scores`.
    """

    scaling: Scaling = "auto"
    unit_rows: ClassVar[bool] = True

    @abstractmethod
    def _solve(self, source: Matrix, y: np.ndarray, target: Matrix) -> None:
        """Learn from scaled examples. `y` indexes `classes_`, with -1 for unlabelled rows."""

    @abstractmethod
    def _scores(self, X: Matrix) -> np.ndarray:
        """A score per class for scaled target examples; the largest wins."""

    def _project(self, X: Matrix, domain: Domain) -> np.ndarray:
        """Scaled examples in the method's own space; by default, their class scores."""
        return self._scores(X)

    def _fit(self, task: Task) -> None:
        width = None if isinstance(task.source, Graphs) else task.source.shape[1]
        self._check_size(task.source.shape[0] + task.target.shape[0], width)
        self.vectoriser_ = Vectoriser()
        source, target = self.vectoriser_.fit_transform(task.source, task.target)
        self.scaler_ = DomainScaler(self.scaling, self.unit_rows, self.vectoriser_, source, target)
        self._learn(source, target, task)
        ranked = np.sort(self._scores(self.scaler_.transform(spaced(target, 1000), "target")), axis=1)
        # Scores have no natural scale, so the typical lead of the winner is set to odds of e to 1.
        self.temperature_ = max(
            float(np.median(ranked[:, -1] - ranked[:, -2])), 1e-3 * float(ranked.std()), 1e-12
        )

    def _learn(self, source: Matrix, target: Matrix, task: Task) -> None:
        self._solve(
            self.scaler_.transform(source, "source"), task.y, self.scaler_.transform(target, "target")
        )

    def _bytes_needed(self, n: int, width: int) -> int:
        return 8 * (6 * n * min(n, width) + 6 * min(n, width) ** 2)

    def _check_size(self, n: int, width: int | None) -> None:
        needed, free = self._bytes_needed(n, width or n), psutil.virtual_memory().available
        if needed > free or n > MAX_EXAMPLES:
            raise InputError(
                f"{n:,} examples are too many for {type(self).__name__}: it takes up to {MAX_EXAMPLES:,}, "
                f"and would need about {needed / 1e9:,.1f} GB of memory with {free / 1e9:.1f} GB free. "
                "Use auto or dgl-rls, which scale, or pass a random sample"
            )

    def _scaled(self, X: Examples, domain: Domain) -> Matrix:
        return self.scaler_.transform(self.vectoriser_.transform(X), domain)

    def _proba(self, X: Examples) -> np.ndarray:
        return softmax(self._scores(self._scaled(X, "target")) / self.temperature_, axis=1)

    def _embed(self, X: Examples, domain: Domain) -> np.ndarray:
        return dense(self._project(self._scaled(X, domain), domain))
