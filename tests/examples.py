"""Small generated domains for the tests."""

import networkx as nx
import numpy as np


def blobs(n=60, classes=3, width=6, shift=0.0, shares=None, spread=1.0, seed=0):
    """Gaussian classes, the same for every seed, all moved by `shift`."""
    rng = np.random.default_rng(seed)
    centres = 4 * np.linalg.qr(np.random.default_rng(99).normal(size=(width, width)))[0][:classes]
    counts = np.round(n * np.array(shares or [1 / classes] * classes)).astype(int)
    y = rng.permutation(np.repeat(np.arange(classes), counts))
    return centres[y] + spread * rng.normal(size=(len(y), width)) + shift, y


def shapes(n=30, sizes=(6, 10), seed=0):
    """Rings, stars and paths, with node labels and an attribute that hint at the class."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) % 3)
    graphs = [(nx.cycle_graph, nx.star_graph, nx.path_graph)[c](int(rng.integers(*sizes))) for c in y]
    for graph, c in zip(graphs, y, strict=True):
        decorate(graph, c, rng)
    return graphs, y


def decorate(graph, c, rng):
    for node in graph:
        kind = c if rng.random() < 0.6 else rng.integers(3)
        graph.nodes[node].update(label="CNO"[kind], charge=float(rng.normal(c, 0.5)))
    return graph


def hide(y, keep=0.2):
    """The labels with all but the first few of each class missing."""
    shown = np.concatenate(
        [np.flatnonzero(y == c)[: max(1, int(keep * (y == c).sum()))] for c in np.unique(y)]
    )
    return np.where(np.isin(np.arange(len(y)), shown), y, None)
