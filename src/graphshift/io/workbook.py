"""The rows of one sheet of an xlsx workbook."""

import re
from collections.abc import Generator
from datetime import date
from itertools import islice
from typing import Any

from graphshift.core import columns
from graphshift.core.errors import InputError, listing, note, quote
from graphshift.io.header import Row
from graphshift.io.streams import File, open_zip, parsing

_SHEET_ROWS = 2**20
_LIKE_THOUSANDS = re.compile(r"-?\d+\.\d{3}")


def workbook_rows(file: File, sheet_name: str | None) -> Generator[Row]:
    import openpyxl

    with parsing("an xlsx workbook"), file.open("rb") as stream:
        with open_zip(file):
            sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs store wrong ones.
        for line, values in enumerate(_choose(sheets, sheet_name).iter_rows(values_only=True), 1):
            if line > _SHEET_ROWS:
                raise InputError(f"the sheet runs past row {_SHEET_ROWS:,}, the last that xlsx allows")
            yield line, [_text(value) for value in values]


def _choose(sheets: list[Any], name: str | None) -> Any:
    """The named sheet, or else the first visible one that is more than a page of notes."""
    if name is not None:
        for sheet in sheets:
            if columns.key(sheet.title) == columns.key(name):
                return sheet
        raise InputError(f"there is no sheet {quote(name)}, only {listing(s.title for s in sheets)}")
    filled = {
        sheet: sum(value is not None for row in islice(sheet.values, 100) for value in row)
        for sheet in sheets
        if sheet.sheet_state == "visible"
    }
    chosen = next(sheet for sheet, count in filled.items() if count >= max(filled.values()) / 3)
    if others := [sheet.title for sheet, count in filled.items() if count and sheet is not chosen]:
        note(f"read sheet {quote(chosen.title)}, not {listing(others)}; FILE.xlsx:SHEET names another")
    return chosen


def _text(value: Any) -> str:
    if isinstance(value, float):
        # A stored 1.234 is no thousand; a fourth decimal says so to the code that reads cells.
        text = repr(value).removesuffix(".0")
        return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)
