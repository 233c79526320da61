"""Samples of both domains as named columns that a reader can interpret, and how far each column moved."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from graphshift.core.data import Examples
from graphshift.core.errors import InputError, collect_notes
from graphshift.core.graphs import GraphSet
from graphshift.features.vectors import Vectoriser, dense, stack

_MAX_COLUMNS = 1000
_MAX_NODE_LABELS = 20


@dataclass(frozen=True, eq=False)
class Measures:
    """A row per sampled example and a column per name; NaN where a value is missing."""

    names: list[str]
    source: np.ndarray
    target: np.ndarray

    def distances(self) -> np.ndarray:
        """The Kolmogorov-Smirnov distance for each column, with missing values counted below all others."""
        pooled = np.vstack([self.source, self.target]).T
        pooled = np.where(np.isnan(pooled), -np.inf, pooled)
        n, m = len(self.source), len(self.target)
        order = np.argsort(pooled, axis=1)
        gaps = np.cumsum(np.where(order < n, 1 / n, -1 / m), axis=1)[:, :-1]
        ordered = np.take_along_axis(pooled, order, axis=1)
        return np.abs(gaps * (ordered[:, 1:] != ordered[:, :-1])).max(axis=1)

    def most_moved(self, count: int) -> np.ndarray:
        return np.argsort(-self.distances(), kind="stable")[:count]

    def standardised(self) -> np.ndarray:
        """Source rows, then target rows, on one scale for both, with long tails drawn in."""
        pooled = np.ma.masked_invalid(np.vstack([self.source, self.target]))
        spread = pooled.std(axis=0).filled(0)
        scores = (pooled - pooled.mean(axis=0)).filled(0) / np.where(spread > 0, spread, 1)
        return np.arcsinh(scores)


def measure(source: Examples, target: Examples, fitted: Vectoriser | None = None) -> Measures | None:
    """Describe two samples alike. None if they are too sparse a sample of a table to share any column."""
    if isinstance(source, GraphSet) and isinstance(target, GraphSet):
        return _measure_graphs(source, target)
    vectoriser = fitted or Vectoriser()
    # Whatever needed saying about the whole data was said while fitting.
    with collect_notes():
        try:
            if fitted is None:
                vectoriser.fit_transform(source, target)
            pooled = stack([vectoriser.transform(source), vectoriser.transform(target)])
        except InputError:
            return None
    filled = (pooled != 0).sum(axis=0)
    kept = np.sort(np.argsort(-filled, kind="stable")[:_MAX_COLUMNS])
    names, values, n = vectoriser.names, dense(pooled[:, kept]), source.shape[0]
    return Measures([names[i] for i in kept], values[:n], values[n:])


def _measure_graphs(source: GraphSet, target: GraphSet) -> Measures:
    labels = _common_labels(source, target)
    attributes = [name for name in source.attribute_names if name in target.attribute_names][:200]
    ours, theirs = (_graph_columns(graphs, labels, attributes) for graphs in (source, target))
    return Measures(list(ours), *(np.column_stack(list(side.values())) for side in (ours, theirs)))


def in_chemists_words(name: str) -> str:
    for ours, theirs in (("node", "atom"), ("edge", "bond"), ("independent cycles", "rings")):
        name = name.replace(ours, theirs)
    return name


def _common_labels(source: GraphSet, target: GraphSet) -> list[str]:
    if source.node_labels is None or target.node_labels is None:
        return []
    shares: dict[str, float] = {}
    for labels in (source.node_labels, target.node_labels):
        for code, count in zip(*np.unique(labels.codes, return_counts=True), strict=True):
            shares[labels.names[code]] = shares.get(labels.names[code], 0) + count / len(labels.codes)
    return sorted(shares, key=lambda name: -shares[name])[:_MAX_NODE_LABELS]


def _graph_columns(graphs: GraphSet, labels: list[str], attributes: list[str]) -> dict[str, np.ndarray]:
    starts, sizes, degrees = graphs.offsets[:-1], graphs.sizes, graphs.degrees

    def mean(values: np.ndarray) -> np.ndarray:
        values = values.astype(float)
        known = np.add.reduceat(~np.isnan(values), starts, dtype=np.int64)
        return np.add.reduceat(np.nan_to_num(values), starts) / np.where(known > 0, known, np.nan)

    _, component = connected_components(graphs.adjacency(), directed=False)
    owners = np.repeat(np.arange(len(graphs)), sizes)[np.unique(component, return_index=True)[1]]
    pieces = np.bincount(owners, minlength=len(graphs))
    columns = {
        "nodes": sizes.astype(float),
        "edges": graphs.edge_counts,
        "density": graphs.densities,
        "mean degree": mean(degrees),
        "largest degree": np.maximum.reduceat(degrees, starts),
        "share of nodes with one neighbour": mean(degrees == 1),
        "connected components": pieces,
        "independent cycles": graphs.edge_counts - sizes + pieces,
    }
    if graphs.node_labels is not None:
        codes = {name: code for code, name in enumerate(graphs.node_labels.names)}
        for name in labels:
            columns[f"share of nodes labelled {name}"] = mean(graphs.node_labels.codes == codes.get(name, -1))
    for name in attributes:
        values = graphs.attributes[:, graphs.attribute_names.index(name)]
        columns[f"mean of {name}"] = mean(values)
        if graphs.ego:
            columns[f"ego's {name}"] = values[graphs.offsets[1:] - 1]
    return columns
