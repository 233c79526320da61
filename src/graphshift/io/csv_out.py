"""Writing CSV files whose text no spreadsheet takes for a formula."""

import csv
import re
from pathlib import Path
from typing import IO, Any

import pandas as pd
from pandas.api import types

# Text that already has apostrophes before a formula gains one more, so that escaping can be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def escape(value: Any) -> Any:
    """Put an apostrophe before text that starts like a formula. Numbers such as -1 are left alone."""
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value


def unescape(text: str) -> str:
    """Undo `escape`."""
    return text[1:] if escape(text[1:]) == text != "" else text


def write_csv(frame: pd.DataFrame, path_or_file: str | Path | IO[str], header: bool = True) -> None:
    """Write the frame as UTF-8, without its index. To append in chunks, pass an open file."""
    safe = frame.copy(deep=False)
    stray_return = any("\r" in str(name) for name in frame.columns)
    for i, dtype in enumerate(frame.dtypes):
        if not types.is_numeric_dtype(dtype):
            values = [escape(value) for value in frame.iloc[:, i].tolist()]
            stray_return |= any(isinstance(value, str) and "\r" in value for value in values)
            safe.isetitem(i, pd.Series(values, frame.index, object))
    safe.columns = [escape(name) for name in frame.columns]
    # Minimal quoting can leave a lone carriage return bare, where it would start a new row.
    quoting = csv.QUOTE_NONNUMERIC if stray_return else csv.QUOTE_MINIMAL
    safe.to_csv(path_or_file, header=header, index=False, lineterminator="\n", quoting=quoting)
