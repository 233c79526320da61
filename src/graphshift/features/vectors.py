"""Any kind of example as a row of numbers."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from graphshift.core import columns
from graphshift.core.data import Examples, Matrix, blocks
from graphshift.core.errors import InputError, quote
from graphshift.core.graphs import Graphs
from graphshift.core.model_file import Stored
from graphshift.features.fingerprints import Fingerprints
from graphshift.features.table import TableEncoder

WIDE = 50
_TOO_WIDE_TO_FILL = 2000
_LARGEST = 1e100


class Vectoriser(Stored):
    """Turns graphs into fingerprints and tables into numbers; arrays pass through unchanged.

    Attributes
    ----------
    n_counts : int
        How many leading columns are counts or 0/1 categories by construction.
    non_negative : bool
        Whether the data is wide (over 50 columns), complete and never negative.
    style : str
        "fingerprints"; "text" for data too wide and empty to be made dense; "histogram" for other wide,
        non-negative data with many zeros; "numbers" for the rest.
    """

    style: Literal["fingerprints", "text", "histogram", "numbers"]

    def __init__(self, fingerprints: Fingerprints | None = None) -> None:
        self.encoder: Fingerprints | TableEncoder | None = fingerprints

    def fit_transform(self, source: Examples, target: Examples) -> tuple[Matrix, Matrix]:
        if isinstance(source, Graphs):
            self.encoder = self.encoder if isinstance(self.encoder, Fingerprints) else Fingerprints()
            self.n_counts = len(self.encoder.fit(source, X_target=target).subtrees_)
            self.width = self.n_counts + len(self.encoder.summary_names_)
        elif isinstance(source, pd.DataFrame) and isinstance(target, pd.DataFrame):
            self.encoder = TableEncoder().fit(source, target)
            self.width = len(self.encoder.names)
            self.n_counts = self.width - len(self.encoder.numbers)
        else:
            self.encoder, self.width, self.n_counts = None, source.shape[1], 0
        frames = [part for part in (source, target) if isinstance(part, pd.DataFrame)]
        self.frame_columns = [str(name) for name in frames[0].columns] if frames else []
        pair = self.transform(source), self.transform(target)
        self.non_negative = self.width > WIDE and all(part.min() >= 0 for part in pair)
        filled = sum(map(_count_filled, pair)) / (self.width * (pair[0].shape[0] + pair[1].shape[0]))
        if isinstance(source, Graphs):
            self.style = "fingerprints"
        elif self.width > _TOO_WIDE_TO_FILL and filled < 0.2:
            self.style = "text"
        else:
            self.style = (
                "histogram" if self.non_negative and filled < 0.7 and not self.n_counts else "numbers"
            )
        return pair

    @property
    def names(self) -> list[str]:
        if isinstance(self.encoder, Fingerprints):
            return list(self.encoder.get_feature_names_out())
        return self.encoder.names if self.encoder else [f"column {i + 1}" for i in range(self.width)]

    def transform(self, X: Examples) -> Matrix:
        if isinstance(self.encoder, Fingerprints):
            return self.encoder.transform(X)
        assert not isinstance(X, Graphs)
        expected = len(self.frame_columns) if self.encoder else self.width
        if (self.encoder is None or not isinstance(X, pd.DataFrame)) and X.shape[1] != expected:
            raise InputError(
                f"the columns do not match: the source has {expected:,} and this data {X.shape[1]:,}"
            )
        if self.encoder:
            frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(dense(X), columns=self.frame_columns)
            X = self.encoder.transform(frame)
        elif isinstance(X, pd.DataFrame):
            try:
                X = self._in_order(X).to_numpy(float, na_value=np.nan)
            except (TypeError, ValueError) as error:
                raise InputError(
                    "one domain is a plain array, so the other must hold only numbers"
                ) from error
        self._check_finite(X)
        return X

    def _in_order(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Beside a plain array, columns count by position: the one they had when the model was fitted."""
        wanted, found = (list(map(columns.key, names)) for names in (self.frame_columns, frame.columns))
        if wanted == found or set(wanted) != set(found):
            return frame
        positions = columns.positions(frame.columns)
        return frame.iloc[:, [positions[name] for name in wanted]]

    def _check_finite(self, X: Matrix) -> None:
        for rows in blocks(X.shape[0], 65536):
            part = X[rows]
            if (
                part.dtype.kind == "f"
                and (np.abs(part.data if sparse.issparse(X) else part) > np.float64(_LARGEST)).any()
            ):
                row, column = (int(index[0]) for index in (abs(part) > np.float64(_LARGEST)).nonzero())
                raise InputError(
                    f"{quote(self.names[column])} is infinite or beyond 1e100 in example {rows.start + row} "
                    "(counting from 0); leave it empty if it is unknown"
                )


def dense(X: Matrix) -> np.ndarray:
    """The matrix as a float64 array, which may share memory with it."""
    return np.asarray(X.toarray() if isinstance(X, sparse.sparray | sparse.spmatrix) else X, dtype=float)


def stack(parts: list[Matrix]) -> Matrix:
    """The rows of several matrices; sparse if any of them is."""
    if any(map(sparse.issparse, parts)):
        return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    return np.vstack(parts)


def spaced(X: Matrix, limit: int) -> Matrix:
    """Up to `limit` rows, drawn the same way every time."""
    return (
        X
        if X.shape[0] <= limit
        else X[np.sort(np.random.default_rng(0).choice(X.shape[0], limit, replace=False))]
    )


def _count_filled(X: Matrix) -> int:
    return int(np.count_nonzero(X if isinstance(X, np.ndarray) else X.data))
