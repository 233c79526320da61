"""Column and row scaling, learned once and stored."""

from typing import Literal, Self

import numpy as np
from scipy import sparse

from graphshift.core.data import Matrix
from graphshift.core.errors import InputError
from graphshift.core.estimator import Domain
from graphshift.core.model_file import Stored
from graphshift.features.vectors import WIDE, Vectoriser, dense, spaced, stack

Scaling = Literal["auto", "zscore", "zscore-unit", "unit", "none"]
_FIT_CELLS = 20_000_000
MIN_ROWS_FOR_OWN_SCALE = 10
_SUMMARY_WEIGHT = 0.5


def squared_lengths(X: Matrix) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.multiply(X).sum(axis=1)


def unit_rows(X: Matrix) -> Matrix:
    """Rows at unit length; rows of zeros stay so."""
    lengths = np.sqrt(squared_lengths(X))
    scale = 1 / np.where(lengths > 0, lengths, 1)
    return X * scale[:, None] if isinstance(X, np.ndarray) else sparse.diags_array(scale) @ X


def fit_rows(X: Matrix) -> np.ndarray:
    """Enough rows to learn column statistics from, as a dense array."""
    return dense(spaced(X, max(1000, _FIT_CELLS // max(X.shape[1], 1))))


class Standardiser(Stored):
    """Fills gaps with the median, then gives each column mean 0 and deviation 1.

    With `compress`, heavy tails are first tamed by asinh(x / typical size): linear near zero, logarithmic
    far from it, and unaffected by the column's unit.
    """

    def __init__(self, compress: bool = False) -> None:
        self.compress = compress

    def fit(self, X: np.ndarray) -> Self:
        self.fill = _medians(X)
        self.typical = _medians(np.where(X == 0, np.nan, np.abs(X)), default=1.0) if self.compress else None
        X = self._prepare(X)
        self.mean = X.mean(axis=0)
        deviation = X.std(axis=0)
        self.deviation = np.where(deviation > 1e-9 * np.abs(self.mean), deviation, 1.0)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (self._prepare(X) - self.mean) / self.deviation

    def _prepare(self, X: np.ndarray) -> np.ndarray:
        gaps = np.isnan(X)
        X = np.where(gaps, self.fill, X) if gaps.any() else X
        return X if self.typical is None else np.arcsinh(X / self.typical)


def _medians(X: np.ndarray, default: float = 0.0) -> np.ndarray:
    ordered, count = np.sort(X, axis=0), (~np.isnan(X)).sum(axis=0)
    columns = np.arange(X.shape[1])
    middle = (
        ordered[np.maximum(count - 1, 0) // 2, columns] + ordered[np.minimum(count // 2, len(X) - 1), columns]
    ) / 2
    return np.where(count > 0, middle, default)


def standardise_each(
    source: np.ndarray, target: np.ndarray, compress: bool = False
) -> dict[str, Standardiser]:
    """A standardiser for each domain; one for both if either is too small to have a scale of its own."""
    if min(len(source), len(target)) < MIN_ROWS_FOR_OWN_SCALE:
        return standardise_both(source, target, compress)
    return {"source": Standardiser(compress).fit(source), "target": Standardiser(compress).fit(target)}


def standardise_both(
    source: np.ndarray, target: np.ndarray, compress: bool = False
) -> dict[str, Standardiser]:
    """One standardiser, learned from both domains."""
    return dict.fromkeys(("source", "target"), Standardiser(compress).fit(np.vstack([source, target])))


class CountScaler(Stored):
    """Square root, optionally times inverse document frequency, then unit rows. Sparse data stays sparse."""

    def __init__(self, *domains: Matrix) -> None:
        """Learn idf from `domains`, if any are given."""
        self.idf = None
        if domains:
            documents = sum(np.asarray((part != 0).sum(axis=0)).ravel() for part in domains)
            self.idf = np.log((1 + sum(part.shape[0] for part in domains)) / (1 + documents)) + 1

    def transform(self, X: Matrix) -> Matrix:
        X = X.astype(float)
        values = X if isinstance(X, np.ndarray) else X.data
        np.nan_to_num(values, copy=False)
        np.copysign(np.sqrt(np.abs(values)), values, out=values)
        if self.idf is not None:
            values *= self.idf if isinstance(X, np.ndarray) else self.idf[X.indices]
        return unit_rows(X)


class FingerprintScaler(Stored):
    """Subtree counts at unit length, beside standardised summaries of about half that length."""

    def __init__(self, n_counts: int, source: Matrix, target: Matrix, *, per_domain: bool) -> None:
        self.n_counts = n_counts
        standardise = standardise_each if per_domain else standardise_both
        self.summaries = standardise(fit_rows(source[:, n_counts:]), fit_rows(target[:, n_counts:]), True)

    def transform(self, X: Matrix, domain: Domain) -> sparse.csr_array:
        summaries = self.summaries[domain].transform(dense(X[:, self.n_counts :]))
        summaries *= _SUMMARY_WEIGHT / np.sqrt(max(summaries.shape[1], 1))
        counts = CountScaler().transform(X[:, : self.n_counts])
        return sparse.hstack([counts, sparse.csr_array(summaries)], format="csr")


class DomainScaler(Stored):
    """The preprocessing of the vector papers. docs/methods.md says what each `scaling` does."""

    def __init__(
        self, scaling: Scaling, unit: bool, vectoriser: Vectoriser, source: Matrix, target: Matrix
    ) -> None:
        style = vectoriser.style
        self.scaling: str = scaling
        self.histogram = style == "histogram"
        self.sparse = style in ("text", "fingerprints")
        if scaling == "auto" and style == "fingerprints":
            self.fingerprints = FingerprintScaler(vectoriser.n_counts, source, target, per_domain=True)
            self.scaling = style
        elif scaling == "auto" and style == "text":
            self.counts, self.scaling = CountScaler(source, target), style
        elif scaling == "auto":
            # In a few dimensions a row's length says too much to be thrown away.
            self.scaling = (
                "zscore-narrow" if vectoriser.width <= WIDE else "zscore-unit" if unit else "zscore"
            )
        elif scaling.startswith("zscore") and self.sparse:
            raise InputError(
                f"scaling={scaling} would make {vectoriser.width:,} sparse columns dense; use auto"
            )
        if self.scaling.startswith("zscore"):
            self.columns = standardise_each(self._shares(fit_rows(source)), self._shares(fit_rows(target)))
        elif scaling != "auto" and not self.sparse:
            self.fill = _medians(fit_rows(stack([spaced(source, 5000), spaced(target, 5000)])))

    def transform(self, X: Matrix, domain: Domain) -> Matrix:
        if self.scaling == "fingerprints":
            return unit_rows(self.fingerprints.transform(X, domain))
        if self.scaling == "text":
            return self.counts.transform(sparse.csr_array(X))
        if self.scaling.startswith("zscore"):
            X = self.columns[domain].transform(self._shares(dense(X)))
        elif self.sparse:
            X = sparse.csr_array(X).astype(float)
            np.nan_to_num(X.data, copy=False)
        else:
            X = dense(X)
            X = np.where(np.isnan(X), self.fill, X)
        if self.scaling == "zscore-narrow":
            return X / np.sqrt(X.shape[1])
        return unit_rows(X) if self.scaling.endswith("unit") else X

    def _shares(self, X: np.ndarray) -> np.ndarray:
        if not self.histogram:
            return X
        totals = np.nansum(X, axis=1, keepdims=True)
        return X / np.where(totals > 0, totals, 1)
