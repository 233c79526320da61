"""What the report's pictures show, taken from samples whose size does not grow with the data."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from graphshift.auto.assessment import Assessment
from graphshift.core import labels
from graphshift.core.data import Dataset, Examples, subsample, take
from graphshift.core.estimator import Adapter
from graphshift.core.graphs import Graphs, GraphSet
from graphshift.report.measures import Measures, in_chemists_words, measure

SAMPLE = 500
DOUBTFUL = 12
_GRAPH_BUDGET = 250_000  # nodes and edges in the sample of one domain
_VALUE_BUDGET = 5_000_000  # stored values in the sample of one domain


@dataclass(frozen=True, eq=False)
class Projection:
    """Sampled source examples, followed by sampled target examples, in two dimensions.

    `classes` holds the source's labels (negative if missing) and the target's predictions. `flat` marks
    a method whose space has one dimension, so that `after` spreads each domain over a band of its own.
    """

    before: np.ndarray
    after: np.ndarray
    flat: bool
    in_target: np.ndarray
    classes: np.ndarray


@dataclass(frozen=True, eq=False)
class Doubtful:
    """A target example on which the model is least sure, with its two likeliest classes."""

    id: str
    choices: list[tuple[str, float]]
    graph: GraphSet | None
    smiles: str | None
    values: dict[str, str]


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that the functions in `graphshift.report.figures` draw from."""

    classes: list[str]
    source_shares: np.ndarray
    target_shares: np.ndarray
    measures: Measures | None
    projection: Projection | None
    history: dict[str, list[float]]
    doubtful: list[Doubtful]


def gather(
    model: Adapter,
    source: Dataset,
    target: Dataset,
    proba: np.ndarray,
    assessment: Assessment,
    seed: int = 0,
) -> Evidence:
    """Sample both domains and describe them. `proba` is the fitted model's prediction for the target."""
    rng = np.random.default_rng(seed)
    (rows_s, ours), (rows_t, theirs) = _sample(source.X, rng), _sample(target.X, rng)
    classes = [str(label) for label in model.classes_]
    measures = projection = None
    if len(rows_s) and len(rows_t):
        measures = measure(ours, theirs, getattr(model, "vectoriser_", None))
    if measures is not None and target.smiles is not None:
        measures = replace(measures, names=[in_chemists_words(name) for name in measures.names])
    if measures is not None and source.y is not None:
        known = labels.match(source.y[rows_s], model.classes_)
        shown = np.concatenate([np.where(known < len(classes), known, -1), proba[rows_t].argmax(axis=1)])
        embedded = np.vstack([model.embed(ours, "source"), model.embed(theirs, "target")])
        projection = _project(measures, embedded, shown)
    return Evidence(
        classes,
        assessment.source_shares,
        assessment.target_shares,
        measures,
        projection,
        dict(getattr(model, "history_", {})),
        _least_certain(target, proba, classes),
    )


def _sample(X: Examples, rng: np.random.Generator) -> tuple[np.ndarray, Examples]:
    """Up to `SAMPLE` examples in memory: fewer if they are large, and none if a single one is too large."""
    count = X.shape[0]
    if isinstance(X, Graphs):
        probe = X if isinstance(X, GraphSet) else X.take(subsample(count, 20, rng))
        affordable = _GRAPH_BUDGET * len(probe) // (probe.n_nodes + len(probe.indices) // 2)
        rows = subsample(count, min(SAMPLE, affordable), rng)
        return rows, X.take(rows)
    rows = subsample(count, min(SAMPLE, _VALUE_BUDGET * count // max(X.size, 1)), rng)
    return rows, take(X, rows)


def _project(measures: Measures, embedded: np.ndarray, classes: np.ndarray) -> Projection:
    before, after = _principal_plane(measures.standardised()), _principal_plane(embedded)
    flat = bool(after[:, 1].std() <= 1e-4 * after[:, 0].std())
    in_target = np.arange(len(before)) >= len(measures.source)
    if flat:
        after[:, 1] = np.random.default_rng(0).uniform(0, 0.75, len(after)) - in_target
    return Projection(before, after, flat, in_target, classes)


def _principal_plane(points: np.ndarray) -> np.ndarray:
    """The first two principal components."""
    padded = np.pad(np.nan_to_num(points.astype(float), posinf=0, neginf=0), ((0, 0), (0, 1)))
    left, singular, _ = randomized_svd(padded - padded.mean(axis=0), 2, random_state=0)
    return left * singular


def _least_certain(target: Dataset, proba: np.ndarray, classes: list[str]) -> list[Doubtful]:
    X, found = target.X, []
    for row in np.argsort(proba.max(axis=1), kind="stable")[:DOUBTFUL]:
        best = np.argsort(-proba[row], kind="stable")[:2]
        found.append(
            Doubtful(
                str(target.ids[row]),
                [(classes[i], float(proba[row, i])) for i in best],
                X.take(np.array([row])) if isinstance(X, Graphs) else None,
                None if target.smiles is None else str(target.smiles[row]),
                _first_values(X, row) if isinstance(X, pd.DataFrame) else {},
            )
        )
    return found


def _first_values(frame: pd.DataFrame, row: int, count: int = 6) -> dict[str, str]:
    cells = {str(name): frame.iat[row, i] for i, name in enumerate(frame.columns[:count])}
    return {
        name: "" if pd.isna(cell) else f"{cell:.6g}" if isinstance(cell, float | np.floating) else str(cell)
        for name, cell in cells.items()
    }
