"""The forms examples take inside the library."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from graphshift.core import convert
from graphshift.core.errors import InputError, note
from graphshift.core.graphs import Graphs

Matrix: TypeAlias = np.ndarray | sparse.csr_array
Examples: TypeAlias = Graphs | pd.DataFrame | Matrix


class OpenEnded(sparse.csr_array):
    """A matrix from a format that states no width. As a target, it takes the source's."""


@dataclass(frozen=True)
class Skipped:
    """A row of a file that gave no example."""

    position: int
    id: str
    reason: str


@dataclass(eq=False)
class Dataset:
    """What `graphshift.read` gives.

    Attributes
    ----------
    X : graphs, data frame, array or sparse matrix
    y : ndarray or None
        Labels, with None where one is missing; None if the file has no labels.
    ids : ndarray of str
    format : str
    skipped : list of Skipped
        Rows absent from `X`, such as SMILES that do not parse.
    notes : list of str
        What was set aside while reading.
    smiles : ndarray of str or None
    layout : dict
        How the columns were found, for reading further files the same way.
    """

    X: Examples
    y: np.ndarray | None
    ids: np.ndarray
    format: str
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    smiles: np.ndarray | None = None
    layout: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)


def row_ids(count: int, start: int = 0) -> np.ndarray:
    """Ids for examples that have none: their positions."""
    return np.arange(start, start + count).astype(str).astype(object)


def with_width(X: sparse.csr_array, width: int) -> sparse.csr_array:
    """The matrix cut, or padded with zeros, to the source's width."""
    if X.shape[1] > width:
        note(f"features numbered above {width - 1:,}, which the source never has, were set aside")
        return X[:, :width]
    return sparse.csr_array((X.data, X.indices, X.indptr), shape=(X.shape[0], width))


def as_examples(X: Any, width: int | None = None) -> Examples:
    """Bring anything a method accepts into one of the internal forms, without copying large arrays.

    `width` is the source's, for an `OpenEnded` matrix.
    """
    if isinstance(X, Dataset):
        X = X.X
    if isinstance(X, OpenEnded) and width:
        X = with_width(X, width)
    if sparse.issparse(X):
        X = sparse.csr_array(X)
    elif hasattr(X, "detach") and not convert.is_graph(X):
        X = X.detach().cpu().numpy()
    elif not isinstance(X, Graphs | pd.DataFrame):
        X = _from_sequence(X)
    if not isinstance(X, Graphs) and (X.ndim != 2 or X.shape[1] == 0):
        raise InputError(f"X must have a row per example and at least one column, but has shape {X.shape}")
    if X.shape[0] == 0:
        raise InputError("there are no examples")
    if isinstance(X, np.ndarray | sparse.csr_array) and X.dtype.kind not in "biuf":
        raise InputError(f"X must hold real numbers, not {X.dtype}; pass a data frame for mixed columns")
    return X


def _from_sequence(X: Any) -> Examples:
    if isinstance(X, np.ndarray) and X.dtype != object:
        return np.asarray(X)
    if hasattr(X, "to_data_list"):
        X = X.to_data_list()
    elif convert.is_graph(X) and not hasattr(X, "indices"):
        X = [X]
    if isinstance(X, str) or not hasattr(X, "__getitem__"):
        raise InputError(f"X must hold examples, not a {type(X).__name__}; use graphshift.read for files")
    items = list(X)
    if items and convert.is_graph(items[0]):
        return convert.pack(items)
    try:
        return np.array(items, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("X must hold numbers or graphs; pass a data frame for mixed columns") from error


def take(X: Examples, rows: np.ndarray | slice) -> Examples:
    """The chosen examples, in the same form."""
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def subsample(count: int, limit: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `limit` of `count` positions, in order."""
    return np.arange(count) if count <= limit else np.sort(rng.choice(count, limit, replace=False))


def blocks(count: int, size: int = 4096) -> list[slice]:
    """Slices that cover `count` rows."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
