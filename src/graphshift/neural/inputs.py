"""From node labels, edge labels, attributes and structure to the numbers that the encoder reads."""

from typing import Self

import numpy as np
from scipy import sparse

from graphshift.core.estimator import Domain
from graphshift.core.graphs import Graphs, GraphSet, Labels
from graphshift.core.model_file import Stored
from graphshift.features.ranks import Ranker, rank_each
from graphshift.features.scaling import (
    MIN_ROWS_FOR_OWN_SCALE,
    Standardiser,
    standardise_both,
    standardise_each,
)
from graphshift.features.structural import size_free
from graphshift.features.vocabulary import GraphVocabulary, label_hashes, sample_graphs
from graphshift.neural.batch import join

_MOST_ONE_HOT = 128
_HASH_BITS = 64
_CLIP = 10.0
_SAMPLE_GRAPHS = 4096
_SAMPLE_CELLS = 2**22
_MOST_CELLS_HELD = 2**26


class LabelCode(Stored):
    """One-hot vectors for up to 128 names; with more, 64 signs hashed from each name.

    A name that neither domain had is all zeros in the first case, and has its own code in the second.
    """

    def __init__(self, *domains: Labels | None) -> None:
        names = {part.names[code] for part in domains if part for code in np.unique(part.codes)}
        self.names = sorted(names) if len(names) <= _MOST_ONE_HOT else None

    def table(self, labels: Labels) -> np.ndarray:
        """A row for each of `labels.names`."""
        if self.names is not None:
            return np.equal.outer(np.array(labels.names, str), np.array(self.names, str)).astype(np.float32)
        hashes = label_hashes(Labels(np.arange(len(labels.names)), labels.names))
        bits = (hashes[:, None] >> np.arange(_HASH_BITS, dtype=np.uint64)) & np.uint64(1)
        return (bits.astype(np.float32) - 0.5) / 2


class NodeInputs(Stored):
    """Each node's label, the labels of its edges, and its measurements z-scored within its domain.

    The measurements are the attributes and the structural features. Ego networks bring theirs as attributes,
    computed on the whole network, and they are ranked among the egos' values instead.
    """

    def fit(self, source: Graphs, target: Graphs) -> Self:
        samples = [_sample(source), _sample(target)]
        self.vocabulary = GraphVocabulary().fit(*samples)
        samples = [self.vocabulary.align(sample) for sample in samples]
        self.node_code = LabelCode(*(sample.node_labels for sample in samples))
        self.edge_code = LabelCode(*(sample.edge_labels for sample in samples))
        self.scales = _scales(*map(_thin, samples))
        self.width = self.transform(target.take(np.arange(1)), "target").attributes.shape[1]
        return self

    def transform(self, graphs: GraphSet, domain: Domain) -> GraphSet:
        """The same graphs, with the network's inputs as their only node data."""
        graphs = self.vocabulary.align(graphs)
        columns = [self.scales[domain].transform(_measurements(graphs)).clip(-_CLIP, _CLIP)]
        if graphs.node_labels is not None:
            columns.append(self.node_code.table(graphs.node_labels)[graphs.node_labels.codes])
        if (labels := graphs.edge_labels) is not None:
            ones, shape = np.ones(len(labels.codes), np.float32), (graphs.n_nodes, len(labels.names))
            totals = sparse.csr_array((ones, labels.codes, graphs.indptr), shape) @ self.edge_code.table(
                labels
            )
            columns.append(np.arcsinh(totals))
        x = np.concatenate(columns, axis=1, dtype=np.float32)
        return join([GraphSet(graphs.offsets, graphs.indptr, graphs.indices, x, ego=graphs.ego)])


class Feed:
    """One domain's graphs as inputs: worked out once if they fit in 256 MB, else batch by batch."""

    def __init__(self, graphs: Graphs, inputs: NodeInputs, domain: Domain) -> None:
        self.graphs, self.inputs, self.domain = graphs, inputs, domain
        sample = sample_graphs(graphs, 256)
        cells = (sample.n_nodes * (inputs.width + 2) + len(sample.indices)) * len(graphs) / len(sample)
        self.held = None
        if cells <= _MOST_CELLS_HELD:
            self.held = join([inputs.transform(chunk, domain) for chunk in graphs.chunks(1024)])

    def take(self, rows: np.ndarray) -> GraphSet:
        if self.held is None:
            return self.inputs.transform(self.graphs.take(rows), self.domain)
        return self.held.take(rows)


def _scales(source: GraphSet, target: GraphSet) -> dict[str, Ranker] | dict[str, Standardiser]:
    """Sampled neighbours are mostly hubs, so on their scale the egos would barely differ."""
    if source.ego:
        return rank_each(*(_measurements(graphs)[graphs.offsets[1:] - 1] for graphs in (source, target)))
    own_scale = min(len(source), len(target)) >= MIN_ROWS_FOR_OWN_SCALE
    standardise = standardise_each if own_scale else standardise_both
    return standardise(_measurements(source), _measurements(target), True)


def _sample(graphs: Graphs) -> GraphSet:
    """All of a packed set, so that no rare label is missed; a share of one that is built on demand."""
    return graphs if isinstance(graphs, GraphSet) else sample_graphs(graphs, _SAMPLE_GRAPHS)


def _thin(graphs: GraphSet) -> GraphSet:
    """Enough graphs to learn column statistics from."""
    cells = graphs.n_nodes * (graphs.attributes.shape[1] + 8)
    return sample_graphs(graphs, max(256, len(graphs) * _SAMPLE_CELLS // cells))


def _measurements(graphs: GraphSet) -> np.ndarray:
    if graphs.ego and graphs.attributes.shape[1]:
        return graphs.attributes.astype(np.float64)
    return np.concatenate([size_free(graphs), graphs.attributes], axis=1, dtype=np.float64)
