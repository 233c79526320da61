"""Candidates that learn from the source's labels alone."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso

from graphshift.auto.trials import Batch, Sample, Scorer, Trial
from graphshift.core.data import Examples
from graphshift.core.graphs import GraphSet
from graphshift.core.model_file import Stored
from graphshift.features.ranks import rank_each
from graphshift.features.vectors import dense
from graphshift.kernel.classifiers import Forest, Logistic, grow_forest
from graphshift.kernel.source_only import PlainScaler, Yardstick

_MAX_COLUMNS = 500
_MOST_DISCRETE_VALUES = 20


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


class Ranks(Stored):
    """A table's columns or a graph's summaries, as ranks within their own domain."""

    def __init__(self, sample: Sample) -> None:
        self.first = sample.vectoriser.n_counts if sample.graphs else 0
        self.rankers = rank_each(self._columns(sample.source), self._columns(sample.target))

    def _columns(self, batch: Batch) -> np.ndarray:
        return dense(batch.rich[:, self.first :])

    def transform(self, batch: Batch) -> np.ndarray:
        return self.rankers[batch.domain].transform(self._columns(batch))


class Trees(Scorer):
    def __init__(self, ranks: Ranks, forest: Forest) -> None:
        self.ranks, self.forest = ranks, forest

    def scores(self, batch: Batch) -> np.ndarray:
        return self.forest.proba(self.ranks.transform(batch))


class FewColumns(Scorer):
    def __init__(self, ranks: Ranks, weights: np.ndarray) -> None:
        self.ranks, self.weights = ranks, weights

    def scores(self, batch: Batch) -> np.ndarray:
        return self.ranks.transform(batch) @ self.weights


def on_ranks(sample: Sample) -> list[Trial]:
    """Trees and a sparse linear model, for data whose columns each mean something by themselves."""
    if not sample.graphs and (sample.vectoriser.non_negative or sample.vectoriser.width > _MAX_COLUMNS):
        return []
    ranks = Ranks(sample)
    X, y = ranks.transform(sample.source)[sample.labelled], sample.known
    leaf = int(np.clip(len(y) / sample.task.n_classes / 20, 1, 5))
    forest = Forest(grow_forest(X, y, sample.task.seed, extra=True, bootstrap=True, min_samples_leaf=leaf))
    trees, few = Trees(ranks, forest), FewColumns(ranks, _lasso(X, sample.goals(y)))
    held_out = sample.cross_validate(lambda out: X[out] @ _lasso(X[~out], sample.goals(y[~out])))
    what = "graph summaries" if sample.graphs else "columns"
    trust = 1 / 3 if all_discrete(sample.source.X) else 1.0
    return [
        Trial(
            "trees",
            f"Extra trees on the {what}, ranked within each domain",
            trees,
            forest.out_of_bag(X, np.arange(len(y))),
            trees.scores(sample.target),
            trust=trust,
        ),
        Trial(
            "sparse",
            "A lasso on the same ranks",
            few,
            held_out,
            few.scores(sample.target),
            flexible=False,
            trust=trust,
        ),
    ]


def all_discrete(X: Examples) -> bool:
    """Whether these are graphs with labels but no measurements, where summaries add little to subtrees."""
    if not isinstance(X, GraphSet) or (X.node_labels is None and not X.attribute_names):
        return False
    return all(len(np.unique(column[:100_000])) <= _MOST_DISCRETE_VALUES for column in X.attributes.T)


def _lasso(X: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """At the universal threshold, which lets in no column that noise alone would favour."""
    alpha = goals.std() * np.sqrt(2 * np.log(2 * X.shape[1]) / len(X))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return Lasso(alpha, random_state=0).fit(X, goals).coef_.T
