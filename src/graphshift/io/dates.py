"""Columns of dates, however they are spelt."""

import re
from collections.abc import Callable

import pandas as pd

from graphshift.core.errors import InputError

_TIME = r"(?:,?[ T]\d\d?:\d\d[\d:.]* ?(?:[AP]M|Z|UTC|[+-][\d:]{2,5})?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_ISO = rf"\d{{4}}-\d\d-\d\d{_TIME}"
_PLAIN = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[ -]{_MONTH}[ -]\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}){_TIME}"
)
_YEAR_LAST = rf"(\d\d?)(?:/(\d\d?)/(?:\d\d)?|[-.](\d\d?)[-.]\d\d)\d\d{_TIME}"


def parse_dates(
    values: pd.Series, key: str, day_first: dict[str, bool], fault: Callable[[int, str], InputError]
) -> pd.Series | None:
    """Distinct texts as UTC times, or None if they are not dates.

    The order of day and month found here is kept in ``day_first[key]``, which also settles 01/02/2024.
    """
    texts = values.dropna()
    plain, year_last = (
        texts.str.fullmatch(pattern, flags=re.IGNORECASE).astype(bool) for pattern in (_PLAIN, _YEAR_LAST)
    )
    if (plain | year_last).mean() < 0.9:
        return None
    if year_last.any():
        day_first[key] = _day_comes_first(texts[year_last], day_first.get(key), fault)
    iso = texts.str.fullmatch(_ISO).astype(bool) & ~texts.str.contains("[MU,]")
    parts = [
        pd.to_datetime(texts[rows], format=form, dayfirst=first, utc=True, errors="coerce").dt.as_unit("us")
        for rows, form, first in [
            (iso, "ISO8601", False),
            (plain & ~iso, "mixed", False),
            (year_last, "mixed", day_first.get(key, False)),
        ]
        if rows.any()
    ]
    dates = pd.concat(parts).reindex(values.index)
    if (bad := dates.isna() & values.notna()).any():
        raise fault(int(bad.idxmax()), "is not a date, unlike the rest")
    return dates.dt.tz_localize(None)


def _day_comes_first(texts: pd.Series, known: bool | None, fault: Callable[[int, str], InputError]) -> bool:
    fields = texts.str.extract(_YEAR_LAST, flags=re.IGNORECASE).astype(float)
    first, second = fields[0], fields[1].fillna(fields[2])
    if (first > 12).any() and (second > 12).any():
        raise fault(int((second > 12).idxmax()), "has the month first, but other dates have the day first")
    if (first > 12).any() or (second > 12).any():
        return bool((first > 12).any())
    if texts.str.match(r"\d+\.").all():
        return True  # Dates with points are written day first.
    if known is None:
        advice = "could have the day or the month first; write dates as 2024-01-31"
        raise fault(int((first != second).idxmax()), advice)
    return known
