"""Pairs of nodes within each graph: edges, sampled non-edges, and the noise of DNAN's Equation 2.

Everything here is linear in nodes plus edges, however dense or sparse a graph is.
"""

from typing import NamedTuple

import numpy as np

from graphshift.core.graphs import GraphSet
from graphshift.core.jit import kernel, mix, uniform


class Pairs(NamedTuple):
    """Graph g owns rows ``offsets[g]:offsets[g + 1]`` of `nodes`, which counts nodes over the whole set.

    A pair's weight is positive for an edge and negative for a non-edge. Each kind sums to a half in size.
    """

    offsets: np.ndarray
    nodes: np.ndarray
    weights: np.ndarray


def reconstruction_pairs(graphs: GraphSet, slots: np.ndarray, key: int) -> Pairs:
    """Every edge, and as many non-edges, or one for each node if that is more."""
    return Pairs(*_reconstruction_pairs(graphs.offsets, graphs.indptr, graphs.indices, slots, key))


def perturb(
    graphs: GraphSet, slots: np.ndarray, key: int, p_add: float, p_drop: float
) -> tuple[np.ndarray, np.ndarray]:
    """Equation 2: drop each edge with probability `p_drop`, and add `p_add` times as many as there were.

    Returns the `indptr` and `indices` of symmetric simple graphs, with each row's neighbours in no order.
    """
    return _perturb(graphs.offsets, graphs.indptr, graphs.indices, slots, key, float(p_add), float(p_drop))


@kernel()
def _sample_non_edges(
    rows: np.ndarray, indices: np.ndarray, wanted: int, phase: float, out: np.ndarray
) -> int:
    """Write up to `wanted` distinct non-edges (i < j) of one graph to `out`, and return how many.

    The sample is systematic: evenly spaced in the list of all non-edges, from a random `phase` in [0, 1).
    Each non-edge is as likely as any other, and none is ever rejected, so a near-complete graph is no slower.
    """
    n = len(rows) - 1
    total = n * (n - 1) // 2 - (rows[n] - rows[0]) // 2
    count = min(wanted, total)
    if count == 0:
        return 0
    shift, k, passed = int(phase * total), 0, 0
    position = shift // count
    for i in range(n):
        later = rows[i]
        while later < rows[i + 1] and indices[later] < i:
            later += 1
        available = n - 1 - i - (rows[i + 1] - later)
        skipped = 0
        while k < count and position < passed + available:
            first_guess = i + 1 + position - passed
            while later + skipped < rows[i + 1] and indices[later + skipped] <= first_guess + skipped:
                skipped += 1
            out[k, 0], out[k, 1] = i, first_guess + skipped
            k += 1
            position = k * (total // count) + (k * (total % count) + shift) // count
        passed += available
    return count


@kernel()
def _list_edges(rows: np.ndarray, indices: np.ndarray, p_drop: float, key: int, out: np.ndarray) -> int:
    """Write one graph's edges (i < j) to `out`, leaving each out with probability `p_drop`."""
    count = 0
    for i in range(len(rows) - 1):
        for e in range(rows[i], rows[i + 1]):
            if indices[e] > i and (p_drop == 0 or uniform(key, 2 + e - rows[0]) >= p_drop):
                out[count, 0], out[count, 1] = i, indices[e]
                count += 1
    return count


@kernel()
def _reconstruction_pairs(
    offsets: np.ndarray, indptr: np.ndarray, indices: np.ndarray, slots: np.ndarray, key: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    room = len(indices) + offsets[-1]
    bounds, nodes = np.zeros(len(offsets), np.int64), np.empty((room, 2), np.int32)
    weights = np.empty(room, np.float32)
    for g in range(len(slots)):
        rows, own, start = indptr[offsets[g] : offsets[g + 1] + 1], mix(key, slots[g]), bounds[g]
        edges = _list_edges(rows, indices, 0.0, own, nodes[start:])
        wanted = max(edges, len(rows) - 1)
        non_edges = _sample_non_edges(rows, indices, wanted, uniform(own, 0), nodes[start + edges :])
        bounds[g + 1] = start + edges + non_edges
        for p in range(start, bounds[g + 1]):
            nodes[p, 0] += offsets[g]
            nodes[p, 1] += offsets[g]
            weights[p] = 0.5 / edges if p < start + edges else -0.5 / non_edges
    return bounds, nodes[: bounds[-1]], weights[: bounds[-1]]


@kernel()
def _perturb(
    offsets: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    slots: np.ndarray,
    key: int,
    p_add: float,
    p_drop: float,
) -> tuple[np.ndarray, np.ndarray]:
    room = int(len(indices) // 2 * (1 + p_add)) + len(slots) + 1
    pairs, new_indices = np.empty((room, 2), np.int32), np.empty(2 * room, np.int32)
    new_indptr, free = np.zeros(len(indptr), np.int64), np.zeros(len(indptr), np.int64)
    for g in range(len(slots)):
        first = offsets[g]
        rows, own = indptr[first : offsets[g + 1] + 1], mix(key, slots[g])
        count = _list_edges(rows, indices, p_drop, own, pairs)
        # Rounded at random, so that small graphs too gain p_add * E edges on average.
        wanted = int(p_add * ((rows[-1] - rows[0]) // 2) + uniform(own, 1))
        count += _sample_non_edges(rows, indices, wanted, uniform(own, 0), pairs[count:])
        for p in range(count):
            free[first + pairs[p, 0]] += 1
            free[first + pairs[p, 1]] += 1
        for i in range(first, offsets[g + 1]):
            new_indptr[i + 1] = new_indptr[i] + free[i]
        for p in range(count):
            for side in range(2):
                i = first + pairs[p, side]
                free[i] -= 1
                new_indices[new_indptr[i] + free[i]] = pairs[p, 1 - side]
    return new_indptr, new_indices[: new_indptr[-1]]
