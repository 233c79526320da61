"""Both domains in a few shared dimensions: the costly part that the self-trained candidates share."""

from typing import Self

import numpy as np
from scipy import linalg, sparse

from graphshift.core.data import Matrix
from graphshift.core.estimator import Domain
from graphshift.core.model_file import Stored
from graphshift.features.scaling import (
    MIN_ROWS_FOR_OWN_SCALE,
    CountScaler,
    FingerprintScaler,
    Standardiser,
    fit_rows,
)
from graphshift.features.vectors import Vectoriser, dense, stack

DIMENSIONS = 128
_MAX_COLUMNS = 20_000
_OVERSAMPLING = 20
_CLIP = 6.0


class Tamer(Stored):
    """Treats both domains alike: roots at unit length for counts, compressed z-scores for other numbers.

    Of very wide data it keeps the 20,000 columns that are filled most often.
    """

    def __init__(self, vectoriser: Vectoriser, source: Matrix, target: Matrix) -> None:
        both = stack([source, target])
        self.scaler: CountScaler | FingerprintScaler | Standardiser
        if vectoriser.style == "fingerprints":
            self.scaler = FingerprintScaler(vectoriser.n_counts, source, target, per_domain=False)
        elif vectoriser.style == "text" or (vectoriser.non_negative and _one_unit(both)):
            self.scaler = CountScaler()
        else:
            self.scaler = Standardiser(compress=True).fit(fit_rows(both))
        self.sparse = vectoriser.style in ("text", "fingerprints")
        self.columns = None
        if self.sparse and vectoriser.width > _MAX_COLUMNS:
            filled = np.asarray((both != 0).sum(axis=0)).ravel()
            self.columns = np.sort(np.argsort(-filled, kind="stable")[:_MAX_COLUMNS])

    def transform(self, X: Matrix) -> Matrix:
        if isinstance(self.scaler, Standardiser):
            return np.clip(self.scaler.transform(dense(X)), -_CLIP, _CLIP)
        X = sparse.csr_array(X) if self.sparse else dense(X)
        X = (
            self.scaler.transform(X)
            if isinstance(self.scaler, CountScaler)
            else self.scaler.transform(X, "source")
        )
        return X if self.columns is None else X[:, self.columns]


def _one_unit(X: Matrix) -> bool:
    """Whether the columns have sizes alike, as counts and pixels do and mixed measurements do not."""
    largest = dense(X.max(axis=0)).ravel()
    low, high = np.quantile(largest[largest > 0], [0.1, 0.95]) if largest.any() else (1, 1)
    return bool(high <= 100 * low)


def moments(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and variance."""
    mean = np.asarray(X.mean(axis=0)).ravel()
    return mean, np.maximum(np.asarray((X * X).mean(axis=0)).ravel() - mean**2, 0)


class Projection(Stored):
    """Principal components of the variation within the domains, at a mean squared length of one.

    With `standardise`, each domain's columns are first divided by their own deviation, drawn a little
    towards the other domain's and towards the typical column's, so that rare columns do not explode.
    """

    def fit(self, source: Matrix, target: Matrix, standardise: bool, rng: np.random.Generator) -> Self:
        parts = {"source": source, "target": target}
        shared = min(source.shape[0], target.shape[0]) < MIN_ROWS_FOR_OWN_SCALE
        found = {name: moments(stack([source, target]) if shared else X) for name, X in parts.items()}
        pooled = (found["source"][1] + found["target"][1]) / 2
        floor = 0.1 * pooled + 0.05 * pooled.mean() + 1e-12
        self.scale = {
            name: (variance + floor) ** (-0.5 if standardise else 0.0)
            for name, (_, variance) in found.items()
        }
        centres = {name: mean * self.scale[name] for name, (mean, _) in found.items()}
        scaled = [_scale_columns(X, self.scale[name]).astype(np.float32) for name, X in parts.items()]
        self.axes = _principal_axes(scaled, list(centres.values()), rng)
        self.centre = {name: centre @ self.axes for name, centre in centres.items()}
        return self

    def transform(self, X: Matrix, domain: Domain) -> np.ndarray:
        """Coordinates about the domain's own centre."""
        return _scale_columns(X, self.scale[domain]) @ self.axes - self.centre[domain]

    def displacement(self, domain: Domain) -> np.ndarray:
        """Where the domain's centre lies, seen from midway between the two."""
        return self.centre[domain] - (self.centre["source"] + self.centre["target"]) / 2


def _scale_columns(X: Matrix, scale: np.ndarray) -> Matrix:
    return X * scale if isinstance(X, np.ndarray) else X @ sparse.diags_array(scale)


def _principal_axes(parts: list[Matrix], centres: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """By randomised subspace iteration. Centring is implicit, so sparse data stays sparse."""

    def covariance_times(Q: np.ndarray) -> np.ndarray:
        total = np.zeros_like(Q)
        for X, centre in zip(parts, centres, strict=True):
            projected = X @ Q - (centre @ Q).astype(np.float32)
            total += (X.T @ projected - np.outer(centre, projected.sum(axis=0))) / (2 * X.shape[0])
        return total

    width, count = parts[0].shape[1], DIMENSIONS + _OVERSAMPLING
    Q = np.eye(width, dtype=np.float32) if width <= count else rng.standard_normal((width, count), np.float32)
    for _ in range(3 if width > count else 0):
        Q = linalg.qr(covariance_times(Q), mode="economic", check_finite=False)[0]
    variances, rotation = np.linalg.eigh((Q.T @ covariance_times(Q)).astype(float))
    kept = slice(-1, -DIMENSIONS - 1, -1)
    return (Q @ rotation[:, kept] / np.sqrt(max(variances[kept].sum(), 1e-9))).astype(np.float32)
