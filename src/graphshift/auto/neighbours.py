"""Neighbour graphs, and scores smoothed over them."""

import numpy as np
from scipy import sparse

from graphshift.core.data import blocks
from graphshift.core.model_file import Stored
from graphshift.kernel.linalg import squared_distances

_NEIGHBOURS = 10
_STEPS = 3


def nearest(queries: np.ndarray, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` nearest points to each query, in no order, and their squared distances."""
    found, distances = [], []
    for rows in blocks(len(queries), 256):
        block = squared_distances(queries[rows], points)
        found.append(np.argpartition(block, count - 1, axis=1)[:, :count].copy())
        distances.append(np.take_along_axis(block, found[-1], axis=1))
    return np.concatenate(found), np.concatenate(distances)


def _neighbour_count(n: int) -> int:
    return min(_NEIGHBOURS, n // 8 + 1, n - 1)


class NeighbourGraph:
    """Links each example to its ten nearest, both ways. `pull` is their part in a smoothed score."""

    def __init__(self, points: np.ndarray, pull: float) -> None:
        self.pull, n = pull, len(points)
        found, _ = nearest(points, points, _neighbour_count(n) + 1)
        rows = np.repeat(np.arange(n), found.shape[1])
        links = sparse.csr_array(((rows != found.ravel()) + 1e-9, (rows, found.ravel())), shape=(n, n))
        links = links + links.T
        self.walk = sparse.diags_array(1 / links.sum(axis=1)) @ links

    def messages(self, scores: np.ndarray) -> np.ndarray:
        """What each example's neighbours say, having listened to their own."""
        heard = self.walk @ scores
        for _ in range(_STEPS - 1):
            heard = self.walk @ ((1 - self.pull) * scores + self.pull * heard)
        return heard

    def smooth(self, scores: np.ndarray) -> np.ndarray:
        return (1 - self.pull) * scores + self.pull * self.messages(scores)


class Anchors(Stored):
    """Target examples with their messages, through which any new example joins the graph."""

    def __init__(self, points: np.ndarray, graph: NeighbourGraph, scores: np.ndarray) -> None:
        self.points, self.messages, self.pull = points.astype(np.float32), graph.messages(scores), graph.pull

    def smooth(self, queries: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """An anchor's weight fades to nothing as it leaves the nearest ten, so ties change nothing."""
        found, distances = nearest(queries, self.points.astype(float), _neighbour_count(len(self.points)) + 1)
        weights = (distances.max(axis=1, keepdims=True) - distances) ** 2
        heard = np.einsum("ik,ikc->ic", weights, self.messages[found]) + 1e-9 * scores
        return (1 - self.pull) * scores + self.pull * heard / (weights.sum(axis=1, keepdims=True) + 1e-9)
