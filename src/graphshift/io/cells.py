"""Text cells as numbers, booleans, dates or categories."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphshift.core import columns
from graphshift.core.errors import InputError, quote
from graphshift.io.dates import parse_dates

_COMMON_GAPS = pa.array(["", "?", "NA"])
_EXPONENT = r"([eE][+-]?\d+)?"
_NUMBER = {
    ".": rf"[+-]?((\d+|[1-9]\d{{0,2}}([, ']\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}",
    ",": rf"[+-]?((\d+|[1-9]\d{{0,2}}([. ']\d{{3}})+)(,\d*)?|,\d+){_EXPONENT}",
}
_EITHER = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_BOOKKEEPING = re.compile(r"\([\d ]*\d[.,][\d.,]+\)|[\d ]*\d[.,][\d.,]+-")
_INFINITY = r"[+-]?(?i:inf|infinity)"


@dataclass
class Conventions:
    """How one file spells its values, as far as its cells have shown.

    `assumed_decimal` settles 1.234 where the file does not. `text` holds the keys of columns to leave as
    text, and `day_first` the order of each column of dates. With `strict`, a word among numbers is an error.
    """

    decimal: str | None = None
    assumed_decimal: str | None = "."
    text: set[str] = field(default_factory=set)
    day_first: dict[str, bool] = field(default_factory=dict)
    strict: bool = False

    def observe(self, cells: pa.Array) -> None:
        """Settle the decimal mark, if these cells show it."""
        if self.decimal is None:
            marked = cells.filter(pc.match_substring_regex(cells, "[.,]"))
            self.decimal = _evident_mark(marked[:50_000])

    def plain_numbers(self, cells: pa.Array) -> np.ndarray | None:
        """The quick way: all the cells as floats, or None if any needs a closer look."""
        if self.decimal != "." and pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        if self.decimal == ",":
            cells = pc.replace_substring(cells, ",", ".")
        try:
            _floats(_blank(cells[:500]))  # A cast that fails does so slowly.
            return _floats(_blank(cells))
        except pa.ArrowInvalid:
            return None

    def convert(self, name: str, cells: pa.Array, where: Callable[[int], str]) -> Any:
        """One column as an array. `where` describes a row's place in the file."""
        if columns.key(name) in self.text:
            return _texts(cells)
        if (numbers := self.plain_numbers(cells)) is not None:
            return numbers
        encoded = cells.dictionary_encode()
        codes = encoded.indices.to_numpy()
        distinct = pa.array([_tidy(text) for text in encoded.dictionary.to_pylist()], pa.string())

        def fault(index: int, problem: str) -> InputError:
            place = where(int(np.argmax(codes == index)))
            return InputError(f"{place}: {quote(distinct[index].as_py())} in column {quote(name)} {problem}")

        lower = pc.utf8_lower(distinct)
        gap = np.asarray(pc.is_in(lower, pa.array(columns.GAPS)))
        if (gap | _matches(lower, "true|false")).all() and not gap.all():
            return pd.arrays.BooleanArray(_matches(lower, "true")[codes], gap[codes])
        mark = _evident_mark(distinct) or self.decimal or self.assumed_decimal
        number = _matches(distinct, f"{_NUMBER[mark or '.']}|{_INFINITY}")
        if (stray := ~(number | gap)).any():
            values = pd.Series(distinct.to_pylist(), dtype=object).mask(gap)
            if (dates := parse_dates(values, columns.key(name), self.day_first, fault)) is not None:
                return dates.array.take(codes)
            if self.strict and number.sum() > max(10, 3 * stray.sum()):
                advice = "is not a number; leave a missing value empty, or drop the column with --ignore"
                raise fault(int(stray.argmax()), advice)
            return _texts(cells)
        if not (self.decimal or _evident_mark(distinct)) and (unsure := _matches(distinct, _EITHER)).any():
            first = int(unsure.argmax())
            if mark is None or mark not in distinct[first].as_py():
                raise fault(first, "could be a fraction or thousands; say --decimal . or --decimal ,")
            self.decimal = mark
        digits = pc.replace_substring_regex(distinct, "[. ']" if mark == "," else "[, ']", "")
        return _floats(pc.if_else(gap, None, pc.replace_substring(digits, ",", ".")))[codes]


def _evident_mark(cells: pa.Array) -> str | None:
    """The decimal mark shown by most of the cells that are numbers under only one."""
    point, comma = (_matches(cells, _NUMBER[mark]) for mark in ".,")
    lead = int((point & ~comma).sum()) - int((comma & ~point).sum())
    return None if lead == 0 else "." if lead > 0 else ","


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$"), bool)


def _tidy(text: str) -> str:
    """Plain digits, and a plain minus sign for the typographer's and for the accountant's (3.5) or 3.5-."""
    if not text.isascii():
        text = re.sub("[\u2212\u2013]", "-", unicodedata.normalize("NFKC", text))
    negative = text.endswith((")", "-")) and _BOOKKEEPING.fullmatch(text)
    return f"-{text.strip('()-')}" if negative else text


def _blank(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(cells, _COMMON_GAPS), None, cells)


def _floats(cells: pa.Array) -> np.ndarray:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _texts(cells: pa.Array) -> Any:
    return pc.if_else(pc.equal(cells, ""), None, cells).to_pandas().array
