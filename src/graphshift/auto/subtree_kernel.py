"""Kernel ridge regression on deep Weisfeiler-Lehman subtrees, with the Tanimoto similarity."""

from collections.abc import Iterator

import numpy as np
from numba import prange
from scipy import linalg, sparse

from graphshift.auto.supervised import all_discrete
from graphshift.auto.trials import Batch, Sample, Scorer, Trial
from graphshift.core.data import blocks
from graphshift.core.jit import kernel
from graphshift.core.model_file import Stored
from graphshift.features.fingerprints import Fingerprints
from graphshift.features.vectors import dense
from graphshift.kernel.linalg import gaussian

_RIDGE = 0.3
_HELD_OUT = 3000
_BLOCK = 512
_TOTALS_WEIGHT = _TOTALS_GAMMA = 0.3


class Totals(Stored):
    """A graph's nodes, its edges less its nodes, and the sum of each attribute (a molecule's logP, say)."""

    def __init__(self, sample: Sample, fingerprints: Fingerprints) -> None:
        names = ["nodes", "edges", *(f"mean {name}" for name in fingerprints.vocabulary_.attributes)]
        self.columns = sample.vectoriser.n_counts + np.array(
            list(map(fingerprints.summary_names_.index, names))
        )
        both = np.vstack([self._sums(sample.source), self._sums(sample.target)])
        self.mean, self.deviation = both.mean(axis=0), both.std(axis=0) + 1e-9

    def _sums(self, batch: Batch) -> np.ndarray:
        nodes, edges, means = np.split(dense(batch.rich[:, self.columns]), [1, 2], axis=1)
        return np.hstack([nodes, edges - nodes, nodes * means])

    def transform(self, batch: Batch) -> np.ndarray:
        return np.clip((self._sums(batch) - self.mean) / self.deviation, -4, 4) / np.sqrt(len(self.columns))


class SubtreeKernel(Scorer):
    """`postings` has a row for each subtree, listing the labelled graphs that hold it.

    Where nodes carry measurements, a Gaussian kernel on their totals is added. It links graphs that share
    few subtrees.
    """

    def __init__(self, sample: Sample, rows: np.ndarray) -> None:
        self.postings = sparse.csr_array(_roots(sample.source, sample.vectoriser.n_counts)[rows].T)
        self.coefficients = np.zeros((len(rows), 0))
        self.totals, fingerprints = None, sample.vectoriser.encoder
        assert isinstance(fingerprints, Fingerprints)
        if fingerprints.vocabulary_.attributes and not all_discrete(sample.source.X):
            self.totals = Totals(sample, fingerprints)
            self.points = self.totals.transform(sample.source)[rows]

    def similarities(self, batch: Batch, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Of these graphs to the labelled ones, a block of rows at a time."""
        postings, roots = self.postings, _roots(batch, self.postings.shape[0])
        lengths = np.bincount(postings.indices, postings.data**2, postings.shape[1]).astype(np.float32)
        indices = postings.indices.astype(np.uint32)
        points = None if self.totals is None else self.totals.transform(batch)
        for block in blocks(len(rows), _BLOCK):
            own = roots[rows[block]]
            out = np.zeros((own.shape[0], len(lengths)), np.float32)
            _tanimoto(
                own.indptr, own.indices, own.data, postings.indptr, indices, postings.data, lengths, out
            )
            if points is not None:
                out += _TOTALS_WEIGHT * gaussian(points[rows[block]], self.points, _TOTALS_GAMMA)
            yield out

    def scores(self, batch: Batch) -> np.ndarray:
        parts = self.similarities(batch, np.arange(batch.rich.shape[0]))
        return np.vstack([part @ self.coefficients for part in parts])


def _roots(batch: Batch, n_counts: int) -> sparse.csr_array:
    return sparse.csr_array(batch.rich[:, :n_counts]).sqrt().astype(np.float32)


def subtree_kernel(sample: Sample) -> Trial:
    order = sample.rng.permutation(len(sample.known))
    rows = np.flatnonzero(sample.labelled)[order]
    scorer, goals = SubtreeKernel(sample, rows), sample.goals(sample.known[order]).astype(np.float32)
    K = np.empty((len(rows), len(rows)), np.float32)
    for block, part in zip(blocks(len(rows), _BLOCK), scorer.similarities(sample.source, rows), strict=True):
        K[block] = part
    K[np.diag_indices_from(K)] += _RIDGE
    L = linalg.cholesky(K.T, lower=True, overwrite_a=True, check_finite=False)
    scorer.coefficients = linalg.cho_solve((L, True), goals, check_finite=False).astype(float)
    # Leaving one out needs the diagonal of K's inverse, whose last block follows from L's last block alone.
    last = slice(-_HELD_OUT, None)
    inverse = linalg.lapack.strtri(L[last, last], lower=1)[0]
    held_out = np.full(goals.shape, np.nan)
    held_out[order[last]] = goals[last] - scorer.coefficients[last] / (inverse**2).sum(axis=0)[:, None]
    description = "Kernel ridge regression on subtrees up to depth 6, with edge labels"
    description += "" if scorer.totals is None else ", and on totals of the node attributes"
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
