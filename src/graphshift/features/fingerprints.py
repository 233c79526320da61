"""Graphs as sparse vectors."""

from typing import Annotated, Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from graphshift.core.data import as_examples
from graphshift.core.errors import InputError
from graphshift.core.graphs import Graphs, GraphSet
from graphshift.core.jit import kernel, mix
from graphshift.core.model_file import Stored
from graphshift.core.params import Count, Rule, check_params
from graphshift.features.summaries import summarise
from graphshift.features.vocabulary import GraphVocabulary, label_hashes, sample_graphs

_FIT_NODES = 2_000_000
_MAX_CATEGORY = 120
Depth = Annotated[int, Rule("a whole number from 0 to 10", lambda value: 0 <= value <= 10)]


class Fingerprints(TransformerMixin, BaseEstimator, Stored):
    """Weisfeiler-Lehman subtree counts, followed by summaries of structure and node attributes.

    A node starts with its label. Where there are no labels, attribute columns that hold only small whole
    numbers (a one-hot atom type, say) stand in for them.

    Parameters
    ----------
    depth : int
        Rounds of relabelling.
    min_graphs : int
        Keep a subtree only if this many graphs have it.
    edge_labels : bool
        Whether edge labels, such as bond types, tell subtrees apart.
    summaries : bool
        Whether to append the summaries. An ego's own features are appended regardless.

    Attributes
    ----------
    subtrees_ : ndarray of uint64
        The hash behind each count column; these columns come first.
    depths_ : ndarray
        The round in which each of them arose.

    Examples
    --------
    >>> import networkx as nx
    >>> paths = [nx.path_graph(n) for n in (3, 4, 5)]
    >>> Fingerprints(depth=0, summaries=False).fit_transform(paths).toarray().ravel().tolist()
    [3.0, 4.0, 5.0]
    """

    def __init__(
        self, depth: Depth = 3, min_graphs: Count = 3, edge_labels: bool = True, summaries: bool = True
    ) -> None:
        self.depth = depth
        self.min_graphs = min_graphs
        self.edge_labels = edge_labels
        self.summaries = summaries

    def fit(self, X: Any, y: Any = None, X_target: Any = None) -> Self:
        """Choose the subtrees, over `X` and `X_target` together, from up to two million nodes of each."""
        check_params(self)
        samples = [_fit_sample(_as_graphs(part)) for part in (X, X_target) if part is not None]
        self.vocabulary_ = GraphVocabulary().fit(samples[0], samples[-1])
        samples = [self.vocabulary_.align(sample) for sample in samples]
        self.label_columns_ = _label_columns(samples)
        found = [self._count(sample) for sample in samples]
        hashes, depths = (np.concatenate([part[i] for part in found]) for i in (0, 1))
        subtrees, first, n_graphs = np.unique(hashes, return_index=True, return_counts=True)
        kept = n_graphs >= min(self.min_graphs, n_graphs.max())
        self.subtrees_, self.depths_ = subtrees[kept], depths[first][kept]
        self.summary_names_ = list(summarise(samples[0].take(np.arange(1)), self.summaries))
        return self

    def transform(self, X: Any) -> sparse.csr_array:
        check_is_fitted(self)
        return sparse.vstack([self._transform(chunk) for chunk in _as_graphs(X).chunks()], format="csr")

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        counts = [f"subtree {d}:{h:016x}" for d, h in zip(self.depths_, self.subtrees_, strict=True)]
        return np.array(counts + self.summary_names_, dtype=object)

    def _transform(self, graphs: GraphSet) -> sparse.csr_array:
        graphs = self.vocabulary_.align(graphs)
        hashes, _, counts, rows = self._count(graphs)
        columns = np.minimum(np.searchsorted(self.subtrees_, hashes), len(self.subtrees_) - 1)
        known = self.subtrees_[columns] == hashes
        position = (rows[known], columns[known].astype(np.int32))
        matrix = sparse.csr_array((counts[known], position), shape=(len(graphs), len(self.subtrees_)))
        if not self.summary_names_:
            return matrix
        # Rounding to single precision hides the order in which nodes were summed.
        table = np.column_stack(list(summarise(graphs, self.summaries).values())).astype(np.float32)
        return sparse.hstack([matrix, sparse.csr_array(table)], format="csr")

    def _count(self, graphs: GraphSet) -> tuple[np.ndarray, ...]:
        colours = (
            label_hashes(graphs.node_labels) if graphs.node_labels else np.zeros(graphs.n_nodes, np.uint64)
        )
        if len(self.label_columns_):
            _absorb(
                colours, np.nan_to_num(graphs.attributes[:, self.label_columns_], nan=-1).astype(np.int64)
            )
        use_edges = self.edge_labels and graphs.edge_labels
        bonds = label_hashes(use_edges) if use_edges else np.zeros(len(graphs.indices), np.uint64)
        return _subtrees(graphs.offsets, graphs.indptr, graphs.indices, colours, bonds, self.depth)


def _as_graphs(X: Any) -> Graphs:
    graphs = as_examples(X)
    if not isinstance(graphs, Graphs):
        raise InputError("fingerprints need graphs")
    return graphs


def _fit_sample(graphs: Graphs) -> GraphSet:
    return sample_graphs(graphs, max(100, int(_FIT_NODES / sample_graphs(graphs, 200).sizes.mean())))


def _label_columns(samples: list[GraphSet]) -> np.ndarray:
    categorical = np.full(len(samples[0].attribute_names), samples[0].node_labels is None)
    for sample in samples:
        for column in np.flatnonzero(categorical):
            values = sample.attributes[:, column]
            categorical[column] = np.all((values == np.round(values)) & (np.abs(values) <= _MAX_CATEGORY))
    return np.flatnonzero(categorical)


@kernel()
def _absorb(colours: np.ndarray, values: np.ndarray) -> None:
    for i in range(values.shape[0]):
        for k in range(values.shape[1]):
            colours[i] = mix(colours[i], values[i, k])


@kernel()
def _subtrees(
    offsets: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    colours: np.ndarray,
    bonds: np.ndarray,
    depth: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each graph's distinct subtrees, as (hash, depth, count, graph). Overwrites `colours`.

    A neighbourhood is hashed as a sum, which needs no sorting to be independent of node order.
    """
    room = len(colours) * (depth + 1)
    hashes, depths = np.empty(room, np.uint64), np.empty(room, np.uint8)
    counts, graphs = np.empty(room), np.empty(room, np.int32)
    fresh = np.empty_like(colours)
    used = 0
    for g in range(len(offsets) - 1):
        first, last = offsets[g], offsets[g + 1]
        for level in range(depth + 1):
            if level:
                for i in range(first, last):
                    around = np.uint64(0)
                    for e in range(indptr[i], indptr[i + 1]):
                        around += mix(colours[first + indices[e]], bonds[e])
                    fresh[i] = mix(mix(colours[i], level), around)
                for i in range(first, last):
                    colours[i] = fresh[i]
            ordered = np.sort(colours[first:last])
            for k in range(last - first):
                if k == 0 or ordered[k] != ordered[k - 1]:
                    hashes[used], depths[used], counts[used], graphs[used] = ordered[k], level, 0, g
                    used += 1
                counts[used - 1] += 1
    return hashes[:used], depths[:used], counts[:used], graphs[:used]
