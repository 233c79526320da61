"""A set of graphs as one packed container."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from graphshift.core.errors import InputError


@dataclass(frozen=True)
class Labels:
    """A category for each node or edge: `codes` index `names`.

    `anonymous` marks names that are a file's bare codes, which may mean other things in another file.
    """

    codes: np.ndarray
    names: tuple[str, ...]
    anonymous: bool = False

    @classmethod
    def of(cls, values: Sequence[str] | np.ndarray, anonymous: bool = False) -> Labels:
        names, codes = np.unique(np.asarray(values), return_inverse=True)
        return cls(codes.astype(np.int32), tuple(map(str, names)), anonymous)

    def take(self, rows: np.ndarray) -> Labels:
        return replace(self, codes=self.codes[rows])

    def renamed(self, names: Mapping[str, str]) -> Labels:
        """The same labels under real names; codes that `names` leaves out keep theirs."""
        merged = Labels.of([names.get(name, name) for name in self.names])
        return Labels(merged.codes[self.codes], merged.names)


class Graphs(ABC):
    """Any collection of graphs from which batches can be packed."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: np.ndarray) -> GraphSet:
        """Pack the chosen graphs in memory."""

    def select(self, rows: np.ndarray) -> Graphs:
        """The chosen graphs, left on disk if that is where they are."""
        return self.take(rows)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __getitem__(self, key: Any) -> Graphs:
        return self.select(np.atleast_1d(np.arange(len(self))[key]))

    def chunks(self, size: int = 4096) -> Iterator[GraphSet]:
        for start in range(0, len(self), size):
            yield self.take(np.arange(start, min(start + size, len(self))))


@dataclass(frozen=True, eq=False, repr=False)
class GraphSet(Graphs):
    """Undirected simple graphs in flat arrays, any of which may be memory-mapped.

    Attributes
    ----------
    offsets : (n_graphs + 1,) int64
        Graph g owns nodes ``offsets[g]:offsets[g + 1]``.
    indptr : (n_nodes + 1,) int64
        Node i's neighbours are ``indices[indptr[i]:indptr[i + 1]]``, in ascending order.
    indices : (2 * n_edges,) int32
        Neighbours, counted from their own graph's first node, so that a batch is a plain gather.
    node_labels, edge_labels : Labels or None
        One code per node, and per entry of `indices`.
    attributes : (n_nodes, n_attributes) float32
        NaN marks a missing value.
    ego : bool
        Whether each graph is an ego network, with the ego as its last node.
    """

    offsets: np.ndarray
    indptr: np.ndarray
    indices: np.ndarray
    attributes: np.ndarray
    attribute_names: tuple[str, ...] = ()
    node_labels: Labels | None = None
    edge_labels: Labels | None = None
    ego: bool = False

    @classmethod
    def from_edges(
        cls,
        sizes: Sequence[int] | np.ndarray,
        edges: np.ndarray,
        *,
        node_labels: Labels | None = None,
        edge_labels: Labels | None = None,
        attributes: np.ndarray | None = None,
        attribute_names: Sequence[str] | None = None,
        ego: bool = False,
    ) -> GraphSet:
        """Pack graphs of the given sizes from an (n_edges, 2) list over all nodes, numbered from 0.

        Direction, repeats and self-loops make no difference. An edge listed with several labels takes
        the name that sorts first.
        """
        sizes = np.asarray(sizes, np.int64)
        if (sizes < 1).any():
            raise InputError(f"graph {np.argmax(sizes < 1)} (counting from 0) has no nodes")
        offsets = offsets_of(sizes)
        n = int(offsets[-1])
        edges = np.asarray(edges, np.int64).reshape(-1, 2)
        first_node = np.repeat(offsets[:-1], sizes)
        if len(edges) and (edges.min() < 0 or edges.max() >= n or np.diff(first_node[edges]).any()):
            raise InputError("an edge leads to a node outside its graph")
        kept = np.flatnonzero(edges[:, 0] != edges[:, 1])
        u, v = edges[kept].T
        keys = np.concatenate([u * n + v, v * n + u])
        if edge_labels is None:
            keys.sort()
        else:
            codes = np.tile(edge_labels.codes[kept], 2)
            order = np.lexsort((codes, keys))
            keys = keys[order]
        distinct = np.diff(keys, prepend=-1) != 0
        if edge_labels is not None:
            edge_labels = replace(edge_labels, codes=codes[order][distinct])
        rows, columns = np.divmod(keys[distinct], max(n, 1))
        with np.errstate(over="ignore"):
            values = np.zeros((n, 0), np.float32) if attributes is None else np.array(attributes, np.float32)
        if values.ndim != 2 or len(values) != n or (node_labels and len(node_labels.codes) != n):
            raise InputError(f"node data must have one row for each of the {n:,} nodes")
        if np.isinf(values).any():
            raise InputError("a node attribute is infinite, or too large for single precision")
        return cls(
            offsets,
            offsets_of(np.bincount(rows, minlength=n)),
            (columns - first_node[columns]).astype(np.int32),
            values,
            tuple(attribute_names or (f"attribute {i + 1}" for i in range(values.shape[1]))),
            node_labels,
            edge_labels,
            ego,
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"GraphSet({len(self)} graphs, {self.n_nodes} nodes, {len(self.indices) // 2} edges)"

    @property
    def n_nodes(self) -> int:
        return int(self.offsets[-1])

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def edge_counts(self) -> np.ndarray:
        return np.diff(self.indptr[self.offsets]) // 2

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.indptr)

    @property
    def densities(self) -> np.ndarray:
        """2E / (n (n - 1)) for each graph; 0 for a single node."""
        return 2 * self.edge_counts / np.maximum(self.sizes * (self.sizes - 1), 1)

    def adjacency(self) -> sparse.csr_array:
        """The block-diagonal adjacency matrix of all graphs."""
        columns = self.indices + np.repeat(self.offsets[:-1], 2 * self.edge_counts)
        return sparse.csr_array((np.ones(len(columns)), columns, self.indptr), shape=(self.n_nodes,) * 2)

    def take(self, rows: np.ndarray) -> GraphSet:
        start, stop = self.offsets[rows], self.offsets[np.asarray(rows) + 1]
        nodes = ranges(start, stop)
        entries = ranges(self.indptr[start], self.indptr[stop])
        return replace(
            self,
            offsets=offsets_of(stop - start),
            indptr=offsets_of(self.indptr[nodes + 1] - self.indptr[nodes]),
            indices=self.indices[entries],
            attributes=self.attributes[nodes],
            node_labels=self.node_labels and self.node_labels.take(nodes),
            edge_labels=self.edge_labels and self.edge_labels.take(entries),
        )


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where each of these consecutive runs starts, followed by their total."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(counts, dtype=np.int64)])


def ranges(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """All of ``arange(start[i], stop[i])``, end to end."""
    offsets = offsets_of(stop - start)
    return np.arange(offsets[-1]) + np.repeat(start - offsets[:-1], stop - start)
