"""Where a table starts among a file's first rows, and whether its columns have names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from graphshift.core import columns
from graphshift.core.columns import GAPS
from graphshift.core.errors import InputError, listing, note
from graphshift.io.molecules import look_like_smiles

Row: TypeAlias = tuple[int, list[str]]

_VALUE = re.compile(r"[-+\u2212]?[.,]?\d[\d\s.,:/+-]*([eET][\d:.+-]+Z?)?|-?inf|true|false", re.IGNORECASE)
_USUAL_NAMES = {*columns.ID_NAMES, *columns.LABEL_NAMES, "smiles"} - {"y"}


@dataclass(frozen=True)
class Header:
    """The table's columns are cells `kept` of each row from row `start` on. `names` may hold ""."""

    start: int
    width: int
    kept: list[int]
    names: list[str] | None


def find_header(rows: Sequence[Row], header: bool | None, expected: Collection[str]) -> Header:
    """Lay out a table from its first non-empty rows. `expected` holds keys of likely column names."""
    if not rows:
        raise InputError("the file is empty")
    cells = [[cell.strip() for cell in row] for _, row in rows]
    later = cells[len(cells) // 2 :]
    width = max(Counter(map(len, later)).items(), key=lambda item: item[::-1])[0]
    used = len({i for row in later for i, cell in enumerate(row) if cell})
    top = _skip_titles(cells, width, used, expected)
    first, body = cells[top], cells[top + 1 :]
    if top:
        titles = (" ".join(filter(None, row)) for row in cells[:top])
        note(f"text above the table was set aside: {listing(titles, 3)}")
    if _lacks_index_name(first, body, width):
        first = ["", *first]
    if not (_is_header(first, body, expected) if header is None else header):
        width = len(first) if len(body) < 2 else width
        filled = [i for row in cells[top:] for i, cell in enumerate(row[:width]) if cell]
        return Header(top, width, list(range(max(filled) + 1)), None)
    first = [re.sub(r"^#\s+(?!of\b)", "", first[0]), *first[1:]]  # as numpy.savetxt writes a header
    kept = [i for i, name in enumerate(first) if name or any(i < len(row) and row[i] for row in body)]
    return Header(top + 1, len(first), kept, [first[i] for i in kept])


def _skip_titles(cells: list[list[str]], width: int, used: int, expected: Collection[str]) -> int:
    """The count of leading rows that are comments, or text too sparse to be a header."""
    top = 0
    while top < len(cells) - 1 and _is_title(cells[top], used):
        top += 1
    if _names_groups(cells[top], cells[top + 1 :], {*expected, *_USUAL_NAMES}):
        top += 1
    if not top or _is_header(cells[top], cells[top + 1 :], expected):
        return top
    # With no header below it, a sparse row could be an example with gaps, so only short rows go.
    return next((i for i in range(top) if len(cells[i]) == width and not cells[i][0].startswith("#")), top)


def _names_groups(row: list[str], below: list[list[str]], known: set[str]) -> bool:
    """Whether a row of words stands above the real header: the next row, which has the known names."""
    if len(below) < 2 or any(map(_is_value, below[0] + row)) or known.intersection(map(columns.key, row)):
        return False
    later = {columns.key(cell) for cells in below[1:] for cell in cells}
    return bool(known.intersection(map(columns.key, below[0])) - later) and any(map(_is_value, later))


def _is_title(row: list[str], used: int) -> bool:
    filled = [cell for cell in row if cell]
    if row[0].startswith(("#", "```")) and len(filled) < max(used, 2):
        return True
    unnamed_index = used == 2 and (not row[0] or (len(row) == 1 and columns.key(row[0]) == "smiles"))
    return len(filled) <= used / 2 and not unnamed_index and not _is_value(filled[0])


def _lacks_index_name(first: list[str], body: list[list[str]], width: int) -> bool:
    """R's write.table gives the row names no cell in the header."""
    rows = [row for row in body if len(row) == width]
    return (
        len(first) == width - 1
        and not any(map(_is_value, first))
        and len({row[0] for row in rows}) == len(body) > 1
        and any(row[-1] for row in rows)
    )


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


def _is_header(first: list[str], body: list[list[str]], expected: Collection[str]) -> bool:
    numbered = [cell for cell in first if cell]
    if len(numbered) > (3 if first[0] else 1) and numbered == [str(i) for i in range(len(numbered))]:
        note("the first row, 0, 1, 2 and so on, was taken for column names as pandas writes them")
        return True
    if len(first) > 1 and len(set(map(columns.key, first)).intersection(expected)) == len(first):
        return True  # The source's own names, even if they are numbers such as wavelengths.
    like_data = False
    for i, cell in enumerate(first):
        below = [row[i] for row in body if i < len(row) and row[i].lower() not in GAPS]
        if cell.lower() in GAPS:
            continue
        if _is_value(cell) or cell in below or look_like_smiles([cell, *below[:20]], share=1):
            like_data = True
        elif columns.key(cell) in expected or columns.key(cell) in _USUAL_NAMES or _are_values(below):
            return True
    return not like_data


def _are_values(cells: list[str]) -> bool:
    return bool(cells) and all(map(_is_value, cells))
