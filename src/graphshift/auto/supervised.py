"""Candidates that learn from the source's labels alone."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso

from graphshift.auto.trials import Batch, Sample, Scorer, Trial
from graphshift.core.model_file import Stored
from graphshift.features.scaling import standardise_each
from graphshift.features.vectors import dense
from graphshift.kernel.classifiers import Forest, Logistic, grow_forest
from graphshift.kernel.source_only import PlainScaler, Yardstick

_MAX_MEASUREMENTS = 500
_CLIP = 4.0


class Unadapted(Scorer):
    def __init__(self, model: Yardstick) -> None:
        self.model = model

    def scores(self, batch: Batch) -> np.ndarray:
        return self.model.proba(batch.plain)


def source_only(sample: Sample) -> Trial:
    """Exactly the `source-only` method, fitted on all labels whatever the budget."""
    task, (source, target) = sample.task, sample.whole
    scaler = PlainScaler(sample.encoder.plain, source, target)
    model = Yardstick(scaler, source[task.labelled], task.y[task.labelled], task.seed)
    X = scaler.transform(sample.source.plain[sample.labelled])
    held_out = sample.cross_validate(
        lambda out: Logistic(X[~out], sample.known[~out], scaler.C).proba(X[out])
    )
    if model.forest is not None:
        rows = np.searchsorted(task.labelled, sample.rows[sample.labelled])
        held_out = (held_out + model.forest.out_of_bag(sample.source.plain[sample.labelled], rows)) / 2
    scorer = Unadapted(model)
    return Trial("source-only", "No adaptation", scorer, held_out, scorer.scores(sample.target), pooled=True)


class Measurements(Stored):
    """A table's columns or a graph's summaries, with each domain standardised by itself."""

    def __init__(self, sample: Sample) -> None:
        self.first = sample.vectoriser.n_counts if sample.graphs else 0
        self.scalers = standardise_each(
            self._columns(sample.source), self._columns(sample.target), compress=True
        )

    def _columns(self, batch: Batch) -> np.ndarray:
        return dense(batch.rich[:, self.first :])

    def transform(self, batch: Batch) -> np.ndarray:
        # Single precision hides rounding that differs from batch to batch, which could tip a tree's split.
        rows = self.scalers[batch.domain].transform(self._columns(batch))
        return np.clip(rows, -_CLIP, _CLIP).astype(np.float32)


class Trees(Scorer):
    def __init__(self, measurements: Measurements, forest: Forest) -> None:
        self.measurements, self.forest = measurements, forest

    def scores(self, batch: Batch) -> np.ndarray:
        return self.forest.proba(self.measurements.transform(batch))


class FewColumns(Scorer):
    def __init__(self, measurements: Measurements, weights: np.ndarray) -> None:
        self.measurements, self.weights = measurements, weights

    def scores(self, batch: Batch) -> np.ndarray:
        return self.measurements.transform(batch) @ self.weights


def on_measurements(sample: Sample) -> list[Trial]:
    """Trees and a sparse linear model, for data whose columns each mean something by themselves."""
    if not sample.graphs and (sample.vectoriser.non_negative or sample.vectoriser.width > _MAX_MEASUREMENTS):
        return []
    measurements = Measurements(sample)
    X, y = measurements.transform(sample.source)[sample.labelled], sample.known
    leaf = int(np.clip(len(y) / sample.task.n_classes / 20, 1, 5))
    forest = Forest(grow_forest(X, y, sample.task.seed, extra=True, bootstrap=True, min_samples_leaf=leaf))
    trees, few = Trees(measurements, forest), FewColumns(measurements, _lasso(X, sample.goals(y)))
    held_out = sample.cross_validate(lambda out: X[out] @ _lasso(X[~out], sample.goals(y[~out])))
    what = "graph summaries" if sample.graphs else "columns"
    return [
        Trial(
            "trees",
            f"Extra trees on the {what}, each domain standardised",
            trees,
            forest.out_of_bag(X, np.arange(len(y))),
            trees.scores(sample.target),
        ),
        Trial("sparse", f"A lasso on the same {what}", few, held_out, few.scores(sample.target)),
    ]


def _lasso(X: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """At the universal threshold, which lets in no column that noise alone would favour."""
    alpha = goals.std() * np.sqrt(2 * np.log(2 * X.shape[1]) / len(X))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return Lasso(alpha).fit(X.astype(float), goals).coef_.T
