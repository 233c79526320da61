"""The target's class shares: estimating them, and making scores agree with them."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from scipy import linalg
from scipy.special import expit, softmax

from graphshift.auto.views import moments
from graphshift.core import labels
from graphshift.core.balance import offsets
from graphshift.core.data import Matrix
from graphshift.core.errors import InputError, listing

SHARPNESS = 3.0
_MAX_CLASSES_FOR_DRIFT = 10
# Pseudo-labels exaggerate the distance between classes, which makes a change of shares look smaller.
_ATTENUATION = 1.25
_SMALLEST_RATIO = 0.15


def standardised(scores: np.ndarray) -> np.ndarray:
    """Each class's score about its mean, and all of them together at unit deviation."""
    centred = scores - scores.mean(axis=0)
    return centred / (centred.std() + 1e-9)


def balanced(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Soft labels from standardised scores, with the given class shares."""
    return softmax(SHARPNESS * scores + offsets(SHARPNESS * scores, shares), axis=1)


def winning_shares(scores: np.ndarray) -> np.ndarray:
    return np.bincount(scores.argmax(axis=1), minlength=scores.shape[1]) / len(scores)


def from_shape(source_scores: np.ndarray, target_scores: np.ndarray) -> np.ndarray:
    """The change in how often each class wins once each domain is centred, which no displacement can fake."""
    change = winning_shares(target_scores) - winning_shares(source_scores)
    # Among many classes, part of the change comes from mixing them up.
    return change * (1 + 1 / (len(change) - 1)) / 2


def from_drift(source: Matrix, S: np.ndarray, target: Matrix, T: np.ndarray) -> np.ndarray:
    """The change in shares that explains how the columns' means moved, shrunk by how much else moved.

    `S` and `T` are soft labels. If only the shares change, each column's mean moves by the change times
    the class means. Columns that move for other reasons are outliers to that regression. It is fitted
    robustly, and leans on the columns that tell the classes apart in the same way in both domains.
    """
    n_classes = S.shape[1]
    (ours, our_variance), (theirs, their_variance) = moments(source), moments(target)
    variance = (our_variance + their_variance) / 2
    if n_classes > min(_MAX_CLASSES_FOR_DRIFT, np.count_nonzero(variance > 1e-12)):
        return np.zeros(n_classes)
    scale = (variance + 0.05 * variance.mean()) ** -0.5
    basis = linalg.null_space(np.ones((1, n_classes)))
    A, B = (scale[:, None] * (X.T @ (P / P.sum(axis=0))) @ basis for X, P in ((source, S), (target, T)))
    likeness = 2 * (A * B).sum(axis=1) / ((A**2 + B**2).sum(axis=1) + 1e-12)
    design, moved = (A + B) / 2, (theirs - ours) * scale
    solver, noise = _robust_solver(
        design, design * np.clip(likeness, 0.1, 1)[:, None] ** 2, moved, np.sqrt(1 / len(S) + 1 / len(T))
    )
    # Whatever else moves the columns is taken to follow their correlations within a class.
    errors = np.vstack([X @ (solver * scale).T - P @ basis for X, P in ((source, S), (target, T))])
    errors[: len(S)] -= errors[: len(S)].mean(axis=0)
    errors[len(S) :] -= errors[len(S) :].mean(axis=0)
    # The more classes, the more of any other movement their means can mimic.
    doubt = 1.5 * (n_classes - 1) ** 2 * noise**2 * errors.T @ errors / len(errors)
    shares = S.mean(axis=0)
    prior = basis.T @ (np.diag(shares) - np.outer(shares, shares)) @ basis / (n_classes + 1)
    return _ATTENUATION * basis @ _shrink(solver @ moved, doubt + 1e-6 * np.eye(len(doubt)), prior)


def _robust_solver(
    design: np.ndarray, instrument: np.ndarray, goal: np.ndarray, least_noise: float
) -> tuple[np.ndarray, float]:
    """The matrix that takes `goal` to its coefficients under Student's t errors, and the errors' scale."""
    residual, leverage = goal, np.linalg.norm(instrument, axis=1)
    # A few columns can always be fitted exactly, so the typical error is read a little above the median.
    level = (1 + design.shape[1] / len(design)) / 2
    for _ in range(12):
        order = np.argsort(np.abs(residual))
        running = np.cumsum(leverage[order])
        noise = max(1.5 * abs(residual[order[np.searchsorted(running, running[-1] * level)]]), least_noise)
        weighted = instrument.T / (1 + (residual / noise) ** 2 / 3)
        solver = np.linalg.solve(weighted @ design + 1e-6 * np.eye(design.shape[1]), weighted)
        residual = goal - design @ (solver @ goal)
    return solver, noise


def _shrink(change: np.ndarray, doubt: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The posterior mean, at even odds that the shares did not change at all."""

    def log_likelihood(covariance: np.ndarray) -> float:
        return -(change @ np.linalg.solve(covariance, change) + np.linalg.slogdet(covariance)[1]) / 2

    changed = expit(log_likelihood(doubt + prior) - log_likelihood(doubt))
    return changed * prior @ np.linalg.solve(doubt + prior, change)


def changed_by(shares: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The new shares. No class is estimated away entirely."""
    moved = np.maximum(shares + change, _SMALLEST_RATIO * shares)
    return moved / moved.sum()


def corroborated(shares: np.ndarray, estimate: np.ndarray, witness: np.ndarray) -> np.ndarray:
    """The estimate, taken half way to an independent one that moved further in the same direction.

    The estimate is shrunk towards no change, and the witness may only be following a displacement. So
    the witness can at most double the change, cannot start one, and counts for little if it points elsewhere.
    """
    change, theirs = estimate - shares, witness - shares
    along = theirs @ change / (change @ change + 1e-12)
    squared_cosine = along * (theirs @ change) / (theirs @ theirs + 1e-12)
    return changed_by(shares, change * (1 + squared_cosine**2 * np.clip((along - 1) / 2, 0, 1)))


def given(stated: Any, classes: np.ndarray, source_shares: np.ndarray) -> np.ndarray | None:
    """The shares that a user states: by class, in class order, or "source"."""
    if stated is None:
        return None
    if isinstance(stated, str) and stated == "source":
        return source_shares
    if isinstance(stated, Mapping):
        positions = labels.match(list(stated), classes)
        if sorted(positions) != list(range(len(classes))):
            raise InputError(f"class_shares must name each class once: {listing(classes)}")
        stated = [share for _, share in sorted(zip(positions, stated.values(), strict=True))]
    values = list(stated) if isinstance(stated, list | tuple | np.ndarray) else []
    valid = all(isinstance(share, Real) and 0 <= float(share) < np.inf for share in values)
    if len(values) != len(classes) or not valid or not sum(values):
        raise InputError(f"class_shares must hold a share of at least 0 for each class: {listing(classes)}")
    return np.array(values, float) / sum(values)
