"""Sampling 100,000 ego networks, against a plain networkx sampler timed on a share of them.

Both seat the ego's active neighbours, walk with restart until they have 50 nodes, and build the adjacency
matrix, flags and ids in memory. Compiling is not timed.
"""

import argparse
import random
import time

import networkx as nx
import numpy as np

from graphshift.core.graphs import GraphSet, offsets_of
from graphshift.core.jit import threads
from graphshift.features.ego.sampler import RESTART, SIZE, sample


def networkx_sample(graph, neighbours, ego, active, rng):
    homes = [ego, *active]
    found, here = dict.fromkeys(homes), ego
    while len(found) < SIZE:
        if rng.random() < RESTART:
            here = rng.choice(homes)
        here = rng.choice(neighbours[here])
        found[here] = None
    nodes = [*list(found)[1:], ego]
    flags = np.array([(node in active, node == ego) for node in nodes], np.int8)
    # Filling the matrix by hand is many times quicker than nx.to_numpy_array, which copies the subgraph.
    slot, adjacency = {node: i for i, node in enumerate(nodes)}, np.zeros((SIZE, SIZE), np.int8)
    for u, v in graph.edges(nodes):
        if v in slot:
            adjacency[slot[u], slot[v]] = adjacency[slot[v], slot[u]] = 1
    return adjacency, flags, np.array(nodes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the size")
    count = 10_000 if parser.parse_args().quick else 100_000
    share = count // 50

    graph = nx.powerlaw_cluster_graph(count // 2, 8, 0.3, seed=0)
    neighbours = {node: list(graph[node]) for node in graph}
    rng = random.Random(0)
    egos = rng.choices(list(graph), k=count)
    active = [sorted(rng.sample(neighbours[ego], 3)) for ego in egos]
    network = GraphSet.from_edges([len(graph)], np.array(graph.edges))
    starts, flat = offsets_of(np.full(count, 3)), np.array(active, np.int32).ravel()
    sample(network, np.array(egos[:1]), starts, flat, 0)

    began = time.perf_counter()
    ours = sample(network, np.array(egos), starts, flat, 0)
    our_seconds = time.perf_counter() - began
    began = time.perf_counter()
    theirs = [networkx_sample(graph, neighbours, egos[i], active[i], rng) for i in range(share)]
    their_seconds = (time.perf_counter() - began) * count / share

    print(f"{count:,} ego networks from {len(graph):,} users and {graph.size():,} links")
    our_edges, their_edges = ours.adjacency[:share].sum(), sum(example[0].sum() for example in theirs)
    print(f"graphshift {our_seconds:8.2f} s  {our_edges / 2 / share:.1f} edges each, {threads()} thread(s)")
    print(
        f"networkx   {their_seconds:8.2f} s  {their_edges / 2 / share:.1f} edges each, scaled from {share:,}"
    )
    print(f"ratio      {their_seconds / our_seconds:8.1f}x")


if __name__ == "__main__":
    main()
