"""The DNAN paper's structural node features, for all graphs at once.

Every graph iterates until it alone has converged, so its values do not depend on its neighbours in the set.
"""

from typing import Any

import numpy as np
from numba import prange

from graphshift.core.data import as_examples
from graphshift.core.errors import InputError
from graphshift.core.graphs import Graphs, GraphSet
from graphshift.core.jit import kernel

NAMES = ("coreness", "pagerank", "hub", "authority", "eigenvector", "clustering", "degree")
_DAMPING = 0.85
_TOLERANCE = 1e-8
_MAX_ITERATIONS = 1000
_LANES = 64


def structural_features(graphs: Any) -> np.ndarray:
    """An (n_nodes, 7) array: coreness, PageRank, hub, authority, eigenvector, clustering, degree.

    Normalised within each graph as networkx does. On an undirected graph the hub and authority scores
    are both the leading eigenvector, scaled to sum to one.
    """
    graphs = as_examples(graphs)
    if not isinstance(graphs, Graphs):
        raise InputError("structural features need graphs")
    packed = graphs if isinstance(graphs, GraphSet) else graphs.take(np.arange(len(graphs)))
    out = np.empty((packed.n_nodes, len(NAMES)))
    _all_graphs(packed.offsets, packed.indptr, packed.indices, out)
    return out


def size_free(graphs: GraphSet) -> np.ndarray:
    """The same features on log scales that are comparable between small and large graphs."""
    values = structural_features(graphs)
    sizes = np.repeat(graphs.sizes, graphs.sizes)[:, None]
    values[:, 1:4] *= sizes
    values[:, 4:5] *= np.sqrt(sizes)
    return np.log1p(values).astype(np.float32)


@kernel(parallel=True)
def _all_graphs(offsets: np.ndarray, indptr: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    for lane in prange(_LANES):
        _lane(np.int64(lane), offsets, indptr, indices, out)


@kernel()
def _lane(lane: int, offsets: np.ndarray, indptr: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    """Every 64th graph, which shares the work evenly even when a file is sorted by size."""
    for g in range(lane, len(offsets) - 1, _LANES):
        first, last = offsets[g], offsets[g + 1]
        rows = indptr[first : last + 1]
        core, rank = _coreness(rows, indices), _pagerank(rows, indices)
        leading, triangles = _leading_eigenvector(rows, indices), _triangles(rows, indices)
        total = leading.sum()
        for i in range(last - first):
            degree = rows[i + 1] - rows[i]
            out[first + i, 0] = core[i]
            out[first + i, 1] = rank[i]
            out[first + i, 2] = out[first + i, 3] = leading[i] / total
            out[first + i, 4] = leading[i]
            out[first + i, 5] = 2 * triangles[i] / max(degree * (degree - 1), 1)
            out[first + i, 6] = degree


@kernel()
def _coreness(rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Peel nodes in order of remaining degree, kept sorted by bucket (Batagelj and Zaversnik)."""
    n = len(rows) - 1
    degree, position, order = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    start = np.zeros(n + 1, np.int64)
    for i in range(n):
        degree[i] = rows[i + 1] - rows[i]
        start[degree[i]] += 1
    for d in range(n):
        start[d + 1] += start[d]
    for i in range(n):
        start[degree[i]] -= 1
        position[i] = start[degree[i]]
        order[position[i]] = i
    for k in range(n):
        i = order[k]
        for e in range(rows[i], rows[i + 1]):
            j = indices[e]
            if degree[j] > degree[i]:
                front = start[degree[j]]
                other = order[front]
                order[position[j]], position[other] = other, position[j]
                order[front], position[j] = j, front
                start[degree[j]] += 1
                degree[j] -= 1
    return degree


@kernel()
def _pagerank(rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
    n = len(rows) - 1
    rank, share = np.full(n, 1.0 / n), np.zeros(n)
    for _ in range(_MAX_ITERATIONS):
        stranded = change = 0.0
        for i in range(n):
            if rows[i + 1] == rows[i]:
                stranded += rank[i]
            else:
                share[i] = rank[i] / (rows[i + 1] - rows[i])
        for i in range(n):
            incoming = stranded / n
            for e in range(rows[i], rows[i + 1]):
                incoming += share[indices[e]]
            new = (1 - _DAMPING) / n + _DAMPING * incoming
            change += abs(new - rank[i])
            rank[i] = new
        if change < _TOLERANCE:
            break
    return rank


@kernel()
def _leading_eigenvector(rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Power iteration on A + I, which unlike A does not oscillate on trees."""
    n = len(rows) - 1
    x, y = np.full(n, n**-0.5), np.empty(n)
    for _ in range(_MAX_ITERATIONS):
        norm = change = 0.0
        for i in range(n):
            total = x[i]
            for e in range(rows[i], rows[i + 1]):
                total += x[indices[e]]
            y[i] = total
            norm += total * total
        scale = norm**-0.5
        for i in range(n):
            change += (y[i] * scale - x[i]) ** 2
            x[i] = y[i] * scale
        if change < _TOLERANCE**2:
            break
    return x


@kernel()
def _triangles(rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Triangles at each node. An edge scans the shorter of its two neighbour lists, so hubs stay cheap."""
    n = len(rows) - 1
    count, mark = np.zeros(n), np.full(n, -1)
    for i in range(n):
        degree = rows[i + 1] - rows[i]
        for e in range(rows[i], rows[i + 1]):
            mark[indices[e]] = i
        for e in range(rows[i], rows[i + 1]):
            j = indices[e]
            other = rows[j + 1] - rows[j]
            if other < degree or (other == degree and j < i):
                for f in range(rows[j], rows[j + 1]):
                    if mark[indices[f]] == i:
                        count[i] += 0.5
                        count[j] += 0.5
    return count
