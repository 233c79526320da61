"""Sampling ego networks by random walk with restart.

A sample is a function of the network, the ego, its active neighbours and the seed, and of nothing else: not
of the label, any time, the other examples or the number of threads.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from graphshift.core.data import blocks
from graphshift.core.graphs import GraphSet
from graphshift.core.jit import below, kernel, mix, threads, uniform
from graphshift.io.deepinf.write import Block

SIZE = 50
RESTART = 0.2
_PATIENCE = 200
# Above this degree, searching a neighbour list for the sampled nodes beats scanning it.
_LONG_LIST = 600


def sample(graph: GraphSet, egos: np.ndarray, starts: np.ndarray, active: np.ndarray, seed: int) -> Block:
    """Sample `SIZE` nodes round each ego: its active neighbours first, then the walk's finds, the ego last.

    Parameters
    ----------
    graph : GraphSet
        The network, as a single graph.
    egos : (n,) int64
    starts, active : (n + 1,) int64 and int32
        Ego i's active neighbours are ``active[starts[i]:starts[i + 1]]``, in ascending order.
    seed : int

    Returns
    -------
    Block
        Where a component is too small, the spare slots have no edges and the id ``graph.n_nodes``.
    """
    count = len(egos)
    block = Block(
        np.zeros((count, SIZE, SIZE), np.int8),
        np.zeros((count, SIZE, 2), np.int8),
        np.full((count, SIZE), graph.n_nodes, np.int32),
    )

    def fill(rows: slice) -> None:
        bounds, out = starts[rows.start : rows.stop + 1], (array[rows] for array in block)
        _sample(graph.indptr, graph.indices, egos[rows], bounds, active, np.uint64(seed), *out)

    with ThreadPoolExecutor(threads()) as pool:
        list(pool.map(fill, blocks(count, 1024)))
    return block


@kernel()
def _sample(
    indptr: np.ndarray,
    indices: np.ndarray,
    egos: np.ndarray,
    starts: np.ndarray,
    active: np.ndarray,
    seed: np.uint64,
    adjacency: np.ndarray,
    influence: np.ndarray,
    vertex_id: np.ndarray,
) -> None:
    slot = np.full(len(indptr) - 1, -1, np.int8)
    for g in range(len(egos)):
        ego, nodes, friends = egos[g], vertex_id[g], active[starts[g] : starts[g + 1]]
        key = mix(seed, ego)
        for friend in friends:
            key = mix(key, np.int64(friend))
        nodes[-1], slot[ego] = ego, SIZE - 1
        n_active = _seat_active(friends, nodes, slot, mix(key, 0))
        found = _walk(indptr, indices, nodes, slot, n_active, mix(key, 1))
        found = _complete(indptr, indices, nodes, slot, found)
        _join(indptr, indices, nodes, slot, found, adjacency[g])
        for i in range(found):
            influence[g, i, 0] = i < n_active
            slot[nodes[i]] = -1
        influence[g, SIZE - 1, 1] = 1
        slot[ego] = -1


@kernel()
def _seat_active(friends: np.ndarray, nodes: np.ndarray, slot: np.ndarray, key: np.uint64) -> int:
    """Seat every active neighbour, or a uniform choice of them if there is no room for all."""
    found = 0
    for k in range(len(friends)):
        if below(key, k, len(friends) - k) < SIZE - 1 - found:
            nodes[found], slot[friends[k]] = friends[k], found
            found += 1
    return found


@kernel()
def _walk(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    slot: np.ndarray,
    n_active: int,
    key: np.uint64,
) -> int:
    """Walk, restarting at the ego or an active neighbour, until the sample is full or stops growing."""
    found, here = n_active, nodes[SIZE - 1]
    if indptr[here] == indptr[here + 1]:
        return found
    draw = idle = 0
    while found < SIZE - 1 and idle < _PATIENCE:
        if draw == 0 or uniform(key, draw) < RESTART:
            home = below(key, draw + 1, n_active + 1)
            here = nodes[home if home < n_active else SIZE - 1]
        here = indices[indptr[here] + below(key, draw + 2, indptr[here + 1] - indptr[here])]
        draw += 3
        idle += 1
        if slot[here] < 0:
            nodes[found], slot[here] = here, found
            found += 1
            idle = 0
    return found


@kernel()
def _complete(
    indptr: np.ndarray, indices: np.ndarray, nodes: np.ndarray, slot: np.ndarray, found: int
) -> int:
    """Finish a stalled walk breadth first, so that padding always means an exhausted component."""
    visited = -1
    while visited < found < SIZE - 1:
        here = nodes[visited]  # Starts at the last slot: the ego.
        for e in range(indptr[here], indptr[here + 1]):
            if slot[indices[e]] < 0:
                nodes[found], slot[indices[e]] = indices[e], found
                found += 1
                if found == SIZE - 1:
                    break
        visited += 1
    return found


@kernel()
def _join(
    indptr: np.ndarray, indices: np.ndarray, nodes: np.ndarray, slot: np.ndarray, found: int, out: np.ndarray
) -> None:
    """Fill in the induced subgraph. An edge is found from its ends' short lists, so hubs stay cheap."""
    for i in range(-1, found):
        first, last = indptr[nodes[i]], indptr[nodes[i] + 1]
        if last - first <= _LONG_LIST:
            for e in range(first, last):
                j = slot[indices[e]]
                if j >= 0:
                    out[i, j] = out[j, i] = 1
            continue
        for j in range(-1, i):
            other = nodes[j]
            if indptr[other + 1] - indptr[other] > _LONG_LIST:
                at = first + np.searchsorted(indices[first:last], other)
                out[i, j] = out[j, i] = at < last and indices[at] == other
