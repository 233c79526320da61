"""Kernel ridge regression on deep Weisfeiler-Lehman subtrees, with the Tanimoto similarity."""

import numpy as np
from numba import prange
from scipy import linalg, sparse

from graphshift.auto.trials import Batch, Sample, Scorer, Trial
from graphshift.core.data import blocks
from graphshift.core.jit import kernel

_RIDGE = 0.3
_HELD_OUT = 3000


class SubtreeKernel(Scorer):
    """`postings` has a row for each subtree, listing the labelled graphs that hold it."""

    def __init__(self, roots: sparse.csr_array) -> None:
        self.postings = sparse.csr_array(roots.T)
        self.coefficients = np.zeros((roots.shape[0], 0))

    def similarities(self, roots: sparse.csr_array) -> np.ndarray:
        postings = self.postings
        lengths = np.bincount(postings.indices, postings.data**2, postings.shape[1]).astype(np.float32)
        out = np.zeros((roots.shape[0], len(lengths)), np.float32)
        indices = postings.indices.astype(np.uint32)
        _tanimoto(
            roots.indptr, roots.indices, roots.data, postings.indptr, indices, postings.data, lengths, out
        )
        return out

    def scores(self, batch: Batch) -> np.ndarray:
        roots = _roots(batch, self.postings.shape[0])
        parts = blocks(roots.shape[0], 512)
        return np.vstack([self.similarities(roots[rows]) @ self.coefficients for rows in parts])


def _roots(batch: Batch, n_counts: int) -> sparse.csr_array:
    return sparse.csr_array(batch.rich[:, :n_counts]).sqrt().astype(np.float32)


def subtree_kernel(sample: Sample) -> Trial:
    order = sample.rng.permutation(len(sample.known))
    roots = _roots(sample.source, sample.vectoriser.n_counts)[np.flatnonzero(sample.labelled)[order]]
    scorer, goals = SubtreeKernel(roots), sample.goals(sample.known[order]).astype(np.float32)
    K = scorer.similarities(roots)
    K[np.diag_indices_from(K)] += _RIDGE
    L = linalg.cholesky(K.T, lower=True, overwrite_a=True, check_finite=False)
    scorer.coefficients = linalg.cho_solve((L, True), goals, check_finite=False).astype(float)
    # Leaving one out needs the diagonal of K's inverse, whose last block follows from L's last block alone.
    last = slice(-_HELD_OUT, None)
    inverse = linalg.lapack.strtri(L[last, last], lower=1)[0]
    held_out = np.full(goals.shape, np.nan)
    held_out[order[last]] = goals[last] - scorer.coefficients[last] / (inverse**2).sum(axis=0)[:, None]
    description = "Kernel ridge regression on subtrees up to depth 6, with edge labels"
    return Trial("subtree kernel", description, scorer, held_out, scorer.scores(sample.target), pooled=True)


@kernel(parallel=True)
def _tanimoto(
    indptr: np.ndarray, subtrees: np.ndarray, values: np.ndarray,
    starts: np.ndarray, graphs: np.ndarray, amounts: np.ndarray, lengths: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    for i in prange(len(out)):
        own = np.float32(1e-9)
        for e in range(indptr[i], indptr[i + 1]):
            own += values[e] * values[e]
            for p in range(starts[subtrees[e]], starts[subtrees[e] + 1]):
                out[i, graphs[p]] += values[e] * amounts[p]
        for j in range(len(lengths)):
            out[i, j] /= own + lengths[j] - out[i, j]
