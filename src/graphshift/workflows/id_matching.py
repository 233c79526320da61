"""Finding a run's rows from ids that may have been through a spreadsheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from graphshift.core import columns
from graphshift.core.errors import InputError, listing, note, quote

NOWHERE = -1
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. ']\d{3})+", re.ASCII)
_AS_TEXT = "import the id column as text when you open the file"


def first_number(ids: np.ndarray) -> int | None:
    """0 or 1 if the ids only count the examples from there, as they do for a file that has none."""
    start = int(ids[0] == "1")
    return start if all(name == str(number) for number, name in enumerate(ids, start)) else None


def locate(given: Sequence[str], ids: Sequence[str], sample: Sequence[int]) -> np.ndarray:
    """The row of `ids` that each given id names, or `NOWHERE`. `sample` holds the rows of to-label.csv.

    Beyond exact matches, it undoes what spreadsheets do (007 to 7, 7 to 7.0, true to TRUE, long numbers
    rounded, SEPT1 to a date) wherever only one row can be meant.
    """
    if list(given) == list(ids):
        return np.arange(len(ids))
    drawn = [ids[row] for row in sample]
    if list(given) == drawn:
        return np.array(sample)
    known = set(ids)
    # Once one id has been rewritten, an exact match proves nothing: 7 may have been 007.
    rewritten = any(name and name not in known for name in given) or (
        len(given) == len(drawn)
        and set(given) != set(drawn)
        and {*map(_loose, given)} == {*map(_loose, drawn)}
    )
    index: dict[object, list[int]] = defaultdict(list)
    for row, name in enumerate(ids):
        index[_loose(name) if rewritten else name].append(row)
    found = [
        sorted({row for key in (_readings(name) if rewritten else [name]) for row in index.get(key, ())})
        if name
        else []
        for name in given
    ]
    if len(given) == len(sample):
        found = _recover(given, found, ids, sample)
    for name, rows in zip(given, found, strict=True):
        if len(meant := {ids[row] for row in rows}) > 1:
            raise InputError(f"the id {quote(name)} could be any of {listing(sorted(meant))}; {_AS_TEXT}")
        if len(rows) > 1:
            raise InputError(
                f"{len(rows)} rows of the target have the id {quote(name)}, so its label cannot be placed; "
                "keep the rows of to-label.csv or of the target in their order, or give the target unique ids"
            )
    return np.array([rows[0] if rows else NOWHERE for rows in found])


def _recover(
    given: Sequence[str], found: list[list[int]], ids: Sequence[str], sample: Sequence[int]
) -> list[list[int]]:
    """Settle what is left in a file as long as to-label.csv, if it is evidently that file."""
    drawn = set(sample)
    within = [
        [row for row in rows if row in drawn]
        if rows
        else [row for row in sample if _rounds_to(ids[row], name)]
        for name, rows in zip(given, found, strict=True)
    ]
    if any(rows and not inside for rows, inside in zip(found, within, strict=True)):
        return found
    settled = [rows == [row] for rows, row in zip(within, sample, strict=True)]
    in_order = all(row in rows or not rows for rows, row in zip(within, sample, strict=True))
    if not in_order or 2 * sum(settled) <= len(sample):
        return within
    if guessed := [name for name, sure in zip(given, settled, strict=True) if not sure]:
        note(f"some ids were matched by their place in to-label.csv: {listing(guessed)}")
    return [[row] for row in sample]


def _loose(name: str) -> str | Decimal:
    text = columns.key(unicodedata.normalize("NFKC", name)).lstrip("'").removesuffix(" 00:00:00")
    return Decimal(text) if _NUMBER.fullmatch(text) else text


def _readings(name: str) -> list[str | Decimal]:
    """Keys for each id that a spreadsheet may show this way."""
    readings = [_loose(name)]
    if isinstance(number := _loose(name.replace(",", ".")), Decimal):
        readings.append(number)
    if _GROUPED.fullmatch(text := unicodedata.normalize("NFKC", name)):
        readings.append(Decimal(re.sub(r"\D", "", text)))
    return readings


def _rounds_to(original: str, shown: str) -> bool:
    """Whether a spreadsheet, which keeps 15 digits and shows long numbers as 1.23457E+11, may have."""
    exact, rounded = _loose(original), _loose(shown.replace(",", "."))
    if not isinstance(exact, Decimal) or not isinstance(rounded, Decimal) or exact.adjusted() < 11:
        return False
    last_digit = max(int(rounded.as_tuple().exponent), exact.adjusted() - 14)
    return last_digit > 0 and abs(exact - rounded) < Decimal(10) ** last_digit
