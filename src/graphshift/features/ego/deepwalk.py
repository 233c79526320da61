"""DeepWalk (Perozzi et al., 2014): word2vec over random walks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from graphshift.core.data import blocks
from graphshift.core.errors import require
from graphshift.core.graphs import GraphSet
from graphshift.core.jit import below, kernel, mix

DIMENSIONS = 64
_WALKS = 10
_LENGTH = 40
_WINDOW = 5


def deepwalk(graph: GraphSet, seed: int) -> np.ndarray:
    """A vector for each vertex of one graph; zeros for a vertex without links."""
    models = require("gensim.models", "ego")
    # With several workers, gensim's result depends on how the threads are scheduled.
    model = models.Word2Vec(
        _Walks(graph, seed),
        vector_size=DIMENSIONS,
        window=_WINDOW,
        min_count=1,
        sample=0,
        sg=1,
        epochs=1,
        workers=1,
        seed=seed,
    )
    vectors = np.zeros((graph.n_nodes, DIMENSIONS), np.float32)
    vectors[np.array(model.wv.index_to_key, np.int64)] = model.wv.vectors
    return vectors


@dataclass(frozen=True)
class _Walks:
    """The same walks at every pass, made as they are needed."""

    graph: GraphSet
    seed: int

    def __iter__(self) -> Iterator[list[str]]:
        rng = np.random.default_rng(self.seed)
        names = np.arange(self.graph.n_nodes).astype(str).astype(object)
        for _ in range(_WALKS):
            origins, key = rng.permutation(np.flatnonzero(self.graph.degrees)), rng.integers(2**63)
            for rows in blocks(len(origins)):
                yield from names[_walk(self.graph.indptr, self.graph.indices, origins[rows], key)].tolist()


@kernel()
def _walk(indptr: np.ndarray, indices: np.ndarray, origins: np.ndarray, key: int) -> np.ndarray:
    walks = np.empty((len(origins), _LENGTH), np.int64)
    for w in range(len(origins)):
        here, stream = origins[w], mix(key, origins[w])
        for step in range(_LENGTH):
            walks[w, step] = here
            here = indices[indptr[here] + below(stream, step, indptr[here + 1] - indptr[here])]
    return walks
