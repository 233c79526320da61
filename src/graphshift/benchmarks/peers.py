"""skada's methods, so that they run on the same draws as ours."""

import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from graphshift.core.data import Examples
from graphshift.core.errors import TrainingError, require
from graphshift.core.estimator import Adapter, Domain, Task
from graphshift.core.params import Seed
from graphshift.features.vectors import dense
from graphshift.kernel.source_only import PlainScaler, plain_vectoriser

_ADAPTERS: dict[str, tuple[str, dict[str, Any]]] = {
    "skada-coral": ("CORALAdapter", {}),
    "skada-sa": ("SubspaceAlignmentAdapter", {"n_components": 30}),
    "skada-tca": ("TransferComponentAnalysisAdapter", {"n_components": 30, "kernel": "linear"}),
    "skada-ot": ("OTMappingAdapter", {}),
    "skada-linear-ot": ("LinearOTMappingAdapter", {"reg": 1e-3}),
}
NAMES = tuple(_ADAPTERS)
_MAX_WIDTH = 1000
_COMPONENTS = 256


class Skada(Adapter):
    """One of skada's adapters between the yardstick's preprocessing and a classifier.

    The adapter sees the whole source, labelled or not. Data wider than 1,000 columns is first reduced to
    256 principal components, because the adapters need dense input. The model cannot be saved.

    Parameters
    ----------
    classifier : {"logistic", "nearest"}
        The yardstick's logistic regression, or the nearest labelled neighbour.
    """

    def __init__(self, name: str, classifier: str = "logistic", random_state: Seed | None = 0) -> None:
        self.name = name
        self.classifier = classifier
        self.random_state = random_state

    def _fit(self, task: Task) -> None:
        self.vectoriser_ = plain_vectoriser()
        pair = self.vectoriser_.fit_transform(task.source, task.target)
        self.scaler_ = PlainScaler(self.vectoriser_, *pair)
        X = np.vstack([dense(self.scaler_.transform(part)) for part in pair])
        self.pca_ = None
        if X.shape[1] > _MAX_WIDTH:
            self.pca_ = PCA(min(_COMPONENTS, len(X)), random_state=task.seed)
            X = self.pca_.fit_transform(X)
        adapter, settings = _ADAPTERS[self.name]
        if "n_components" in settings:
            settings = {**settings, "n_components": min(settings["n_components"], X.shape[1])}
        self.adapter_ = getattr(require("skada", "bench"), adapter)(**settings)
        domain = np.where(np.arange(len(X)) < len(task.y), 1, -1)
        self.model_ = LogisticRegression(C=self.scaler_.C, class_weight="balanced", max_iter=1000)
        if self.classifier == "nearest":
            self.model_ = KNeighborsClassifier(1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            adapted = np.real(self.adapter_.fit_transform(X, sample_domain=domain))
            if not np.isfinite(adapted).all():
                raise TrainingError("the adapted features are not finite")
            self.model_.fit(adapted[task.labelled], task.y[task.labelled])

    def _embed(self, X: Examples, domain: Domain) -> np.ndarray:
        rows = dense(self.scaler_.transform(self.vectoriser_.transform(X)))
        rows = rows if self.pca_ is None else self.pca_.transform(rows)
        marks = np.full(len(rows), 1 if domain == "source" else -1)
        return np.real(self.adapter_.transform(rows, sample_domain=marks, allow_source=True))

    def _proba(self, X: Examples) -> np.ndarray:
        return self.model_.predict_proba(self._embed(X, "target"))
