"""Data frames of numbers, categories, booleans and dates as matrices."""

import re
from collections.abc import Iterable
from typing import Self

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse

from graphshift.core import columns
from graphshift.core.columns import GAPS
from graphshift.core.data import Matrix
from graphshift.core.errors import InputError, listing, note, quote
from graphshift.core.labels import as_text
from graphshift.core.model_file import Stored

_MAX_CATEGORIES = 1000
_DENSE_CATEGORIES = 500
_BOOLEANS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_QUANTITY = re.compile(r"[-+(<>~$€£ ]*\d[\d.,' ]*(?: [^\W\d][\w/]{0,7}|[%€$£)-]|°[cf]?|[kmc]?[gml]|)")


class TableEncoder(Stored):
    """Each category becomes a 0/1 column. Numbers follow these, with NaN where one is missing."""

    def fit(self, source: pd.DataFrame, target: pd.DataFrame) -> Self:
        ours, theirs = _feature_positions(source), _feature_positions(target)
        if ours.keys() != theirs.keys():
            raise InputError(_mismatch(source, ours, target, theirs))
        self.numbers: list[str] = []
        self.categories: dict[str, list[str]] = {}
        self.dates: list[str] = []
        self.unused: list[str] = []
        for key in sorted(ours, key=lambda name: (len(name), name)):
            name = str(source.columns[ours[key]]).strip()
            self._classify(name, source.iloc[:, ours[key]], target.iloc[:, theirs[key]])
        if not self.names:
            raise InputError("there is no usable feature column")
        return self

    @property
    def names(self) -> list[str]:
        return [
            f"{name} = {value}" for name, values in self.categories.items() for value in values
        ] + self.numbers

    def transform(self, frame: pd.DataFrame) -> Matrix:
        found = _feature_positions(frame)
        needed = [*self.categories, *self.numbers]
        if missing := [name for name in needed if columns.key(name) not in found]:
            raise InputError(f"the columns do not match the model's: there is no {listing(missing)}")
        if extra := found.keys() - set(map(columns.key, needed + self.unused)):
            note(f"columns that the model does not use were set aside: {listing(sorted(extra))}")
        numbers = np.empty((len(frame), len(self.numbers)), order="F")
        for i, name in enumerate(self.numbers):
            column = frame.iloc[:, found[columns.key(name)]]
            numbers[:, i], stray = _numbers(column)
            if (name in self.dates) != _is_dates(column) and not np.isnan(numbers[:, i]).all():
                raise InputError(
                    f"column {quote(name)} holds dates in one place and plain numbers in another"
                )
            if stray := [text for text in stray if text not in GAPS]:
                raise InputError(f"column {quote(name)} should hold numbers, but holds {listing(stray, 3)}")
        if not self.categories:
            return numbers
        parts = [
            _one_hot(frame.iloc[:, found[columns.key(n)]], values) for n, values in self.categories.items()
        ]
        if len(self.names) - len(self.numbers) > _DENSE_CATEGORIES:
            return sparse.hstack([*parts, sparse.csr_array(numbers)], format="csr")
        return np.hstack([*(part.toarray() for part in parts), numbers])

    def _classify(self, name: str, ours: pd.Series, theirs: pd.Series) -> None:
        (a, stray_a), (b, stray_b) = _numbers(ours), _numbers(theirs)
        stray = stray_a + stray_b
        if GAPS.issuperset(stray) and not (stray and _BOOLEANS.keys() & {*_texts(ours), *_texts(theirs)}):
            stray = stray_a = stray_b = []
        if (np.isnan(a).all() and not stray_a) or (np.isnan(b).all() and not stray_b):
            self._set_aside(name, "is empty in at least one domain")
        elif not stray and not isinstance(ours.dtype, pd.CategoricalDtype):
            self.numbers.append(name)
            self.dates += [name] * _is_dates(ours)
        elif stray and (_is_dates(ours) or _is_dates(theirs)):
            raise InputError(f"column {quote(name)} holds dates, but also {listing(stray, 3)}")
        elif stray and _are_quantities(set(stray), len(np.unique(np.concatenate([a, b])))):
            raise InputError(
                f"column {quote(name)} holds numbers with units or other marks ({listing(stray, 3)}); "
                "leave just the numbers, or drop the column with --ignore"
            )
        elif stray and len(np.unique(np.concatenate([a, b]))) > max(10, 3 * len(set(stray))):
            raise InputError(
                f"column {quote(name)} holds numbers, but also {listing(sorted(set(stray)), 3)}; "
                "leave a missing value empty, or drop the column with --ignore"
            )
        else:
            self._categorise(name, _spelt_like(ours, _texts(theirs)), _spelt_like(theirs, _texts(ours)))

    def _categorise(self, name: str, ours: pd.Series, theirs: pd.Series) -> None:
        counts = pd.concat([ours, theirs]).value_counts().drop("", errors="ignore").sort_index()
        if ours.nunique() > max(20, 0.9 * (ours != "").sum()):
            self._set_aside(name, "has different text in nearly every row, like an id or a name")
            return
        if len(counts) > _MAX_CATEGORIES:
            note(
                f"column {quote(name)} has {len(counts):,} values; the {_MAX_CATEGORIES:,} commonest are used"
            )
        if not (set(ours) & set(theirs)) - {""}:
            note(f"column {quote(name)} has no value in common between the domains")
        self.categories[name] = sorted(counts.nlargest(_MAX_CATEGORIES).index)

    def _set_aside(self, name: str, reason: str) -> None:
        note(f"column {quote(name)} {reason}, and was set aside")
        self.unused.append(name)


def _feature_positions(frame: pd.DataFrame) -> dict[str, int]:
    found = columns.positions(frame.columns)
    for name in columns.ID_NAMES:
        if found.pop(name, None) is not None:
            note(f"column {quote(name)} holds ids, and is not used as a feature")
    return found


def _mismatch(
    source: pd.DataFrame, ours: dict[str, int], target: pd.DataFrame, theirs: dict[str, int]
) -> str:
    sides = {
        "source": [source.columns[i] for key, i in ours.items() if key not in theirs],
        "target": [target.columns[i] for key, i in theirs.items() if key not in ours],
    }
    told = "; ".join(f"only the {side} has {listing(names)}" for side, names in sides.items() if names)
    return f"the columns do not match: {told}. Rename them, or drop them with --ignore"


def _texts(column: pd.Series) -> pd.Series:
    """One spelling for each value, and "" for a missing one."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        raise InputError(
            f"column {quote(column.name)} holds lists or records; give each value a column"
        ) from error
    return pd.Series(
        np.array([*(columns.key(as_text(value)) for value in distinct), ""], dtype=object)[codes]
    )


def _spelt_like(column: pd.Series, known: Iterable[str]) -> pd.Series:
    """`_texts`, with 7 as the known code 007 if the column was read as numbers and so lost its zeros."""
    texts = _texts(column)
    if not types.is_numeric_dtype(column):
        return texts
    known = set(known)
    padded = {text.lstrip("0") or "0": text for text in sorted(known) if text.isdigit()}
    return texts.map(lambda text: text if text in known else padded.get(text, text))


def _are_quantities(texts: set[str], n_numbers: int) -> bool:
    """Whether a column's text is measurements such as "12 kg" or "<0.5", too varied to be categories."""
    count = sum(bool(_QUANTITY.fullmatch(text)) for text in texts)
    return count > 0.8 * len(texts) and count + n_numbers > 20


def _is_dates(column: pd.Series) -> bool:
    return bool(types.is_datetime64_any_dtype(column))


def _numbers(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """The column as floats, and the distinct values that are not numbers. Dates count days."""
    if _is_dates(column):
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if types.is_timedelta64_dtype(column):
        column = column / pd.Timedelta(days=1)
    if types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan), []
    codes, distinct = pd.factorize(_texts(column))
    values = pd.to_numeric(pd.Series([_BOOLEANS.get(text, text) for text in distinct]), errors="coerce")
    stray = [text for text, value in zip(distinct, values, strict=True) if text and np.isnan(value)]
    return values.to_numpy(float)[codes], stray


def _one_hot(column: pd.Series, categories: list[str]) -> sparse.csr_array:
    codes = pd.Index(categories).get_indexer(_spelt_like(column, categories))
    rows = np.flatnonzero(codes >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(column), len(categories)))
