"""How many examples two data sets have in common."""

import numpy as np
from scipy import sparse

from graphshift.core.data import Matrix, blocks
from graphshift.core.graphs import Graphs, GraphSet
from graphshift.features.vocabulary import GraphVocabulary, label_hashes

_ROUNDS = 8


def graph_digests(graphs: Graphs, vocabulary: GraphVocabulary) -> np.ndarray:
    """64 bits for each graph, whatever its node order, by Weisfeiler-Lehman colour refinement."""
    return np.concatenate([_refine(vocabulary.align(chunk)) for chunk in graphs.chunks(512)])


def row_digests(X: Matrix) -> np.ndarray:
    """64 bits for each row, the same whether it is dense or sparse."""
    digests = []
    for rows in blocks(X.shape[0]):
        part = sparse.csr_array(X[rows], dtype=float, copy=True)
        part.eliminate_zeros()
        values = np.where(np.isnan(part.data), np.nan, part.data)  # NaN has many bit patterns.
        cells = _mix(_mix(part.indices.astype(np.uint64) + np.uint64(1)) + values.view(np.uint64))
        digests.append(_sums(cells, part.indptr))
    return np.concatenate(digests)


def _refine(graphs: GraphSet) -> np.ndarray:
    colours = row_digests(graphs.attributes) if graphs.attribute_names else np.ones(graphs.n_nodes, np.uint64)
    if graphs.node_labels:
        colours = colours + label_hashes(graphs.node_labels)
    bonds = label_hashes(graphs.edge_labels) if graphs.edge_labels else np.uint64(1)
    neighbours = graphs.adjacency().indices
    for _ in range(_ROUNDS):
        colours = _mix(colours + _sums(_mix(colours[neighbours] + bonds), graphs.indptr))
    return _sums(colours, graphs.offsets)


def _sums(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The sum of each run, wrapping round at 64 bits."""
    return np.diff(np.concatenate([np.zeros(1, np.uint64), values.cumsum()])[offsets])


def _mix(x: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
