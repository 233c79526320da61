"""Any table file as chunks of rows, or as one typed data frame."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphshift.core import columns
from graphshift.core.errors import InputError, blame, note, quote
from graphshift.io.cells import Conventions
from graphshift.io.delimited import delimited_rows, delimiter_of
from graphshift.io.header import Header, Row, find_header
from graphshift.io.streams import File, split_address, suffix
from graphshift.io.workbook import workbook_rows

CHUNK_CELLS = 2**20
CHUNK_ROWS = 2**14
WORKBOOKS = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
TABLES = (".csv", ".tsv", ".tab", *WORKBOOKS, *PARQUET)
_HEAD_ROWS = 100
_SHORTEST_RUN = 8
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)


class Chunk(ABC):
    """Consecutive rows of a table."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def where(self, row: int) -> str:
        """A row's place in the file, for messages."""

    @abstractmethod
    def text(self, column: int) -> pa.Array:
        """One column as trimmed text, with "" for an empty cell."""

    @abstractmethod
    def frame(self, names: dict[int, str], conventions: Conventions) -> pd.DataFrame:
        """The columns at these positions, typed and under these names."""

    def sample(self, column: int) -> list[str]:
        """A column's first cells."""
        return self.text(column)[:_HEAD_ROWS].to_pylist()


@dataclass(frozen=True)
class Table:
    """An open table file. `names` is None if it has no header; `chunks` can be run through once."""

    format: str
    names: list[str] | None
    width: int
    chunks: Iterator[Chunk]
    delimiter: str | None = None


class _TextChunk(Chunk):
    """Cells are held row after row in one array, so that a wide table converts in one step."""

    def __init__(self, rows: list[Row], header: Header) -> None:
        self.lines = [line for line, _ in rows]
        self.cells = pc.utf8_trim_whitespace(pa.array([row for _, row in rows], pa.list_(pa.string())).values)
        self.starts = np.arange(len(rows)) * header.width
        self.kept = np.array(header.kept)

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def text(self, column: int) -> pa.Array:
        return self.cells.take(self.starts + self.kept[column])

    def frame(self, names: dict[int, str], conventions: Conventions) -> pd.DataFrame:
        free = [i for i, name in names.items() if columns.key(name) not in conventions.text]
        conventions.observe(self._block(free))
        parts = list(self._numeric_runs(free, names, conventions))
        done = {name for part in parts for name in part.columns}
        rest = {
            n: conventions.convert(n, self.text(i), self.where) for i, n in names.items() if n not in done
        }
        if len(parts) == 1 and not rest:
            return parts[0]
        return pd.concat([*parts, pd.DataFrame(rest)], axis=1)[list(names.values())]

    def _block(self, positions: list[int]) -> pa.Array:
        return self.cells.take((self.starts[:, None] + self.kept[positions]).ravel())

    def _numeric_runs(
        self, positions: list[int], names: dict[int, str], conventions: Conventions
    ) -> Iterator[pd.DataFrame]:
        """Runs of columns that hold plain numbers, found by halving. Short runs are not worth the search."""
        if len(positions) < _SHORTEST_RUN:
            return
        if (numbers := conventions.plain_numbers(self._block(positions))) is not None:
            yield pd.DataFrame(
                numbers.reshape(len(self), -1), columns=[names[i] for i in positions], copy=False
            )
        else:
            yield from self._numeric_runs(positions[: len(positions) // 2], names, conventions)
            yield from self._numeric_runs(positions[len(positions) // 2 :], names, conventions)


def open_table(
    file: File, sheet: str | None = None, header: bool | None = None, expected: Collection[str] = ()
) -> Table:
    """Find the columns of a table file. `expected` holds keys of likely column names."""
    if suffix(file) in PARQUET:
        from graphshift.io.parquet import open_parquet

        return open_parquet(file)
    delimiter = None if suffix(file) in WORKBOOKS else delimiter_of(file)
    all_rows = delimited_rows(file, delimiter) if delimiter else workbook_rows(file, sheet)
    rows = (row for row in all_rows if any(map(str.strip, row[1])))
    head = list(islice(rows, _HEAD_ROWS))
    if delimiter is None:
        width = max((len(cells) for _, cells in head), default=0)
        head = [(line, cells + [""] * (width - len(cells))) for line, cells in head]
    found = find_header(head, header, expected)
    even = _even_rows(chain(head[found.start :], rows), found, pad=delimiter is None)
    kind = "xlsx" if delimiter is None else "TSV" if delimiter == "\t" else "CSV"
    return Table(kind, found.names, len(found.kept), _chunks(even, found), delimiter)


def _even_rows(rows: Iterable[Row], header: Header, pad: bool) -> Iterator[Row]:
    """Rows of the header's width. Only empty cells outside the table are added or cut."""
    outside = sorted(set(range(header.width)) - set(header.kept))
    for line, cells in rows:
        if (count := len(cells)) != header.width:
            if count <= header.kept[-1] and not pad and cells[0].startswith(("#", "```")):
                note("comment lines were set aside")
                continue
            if (count <= header.kept[-1] and not pad) or "".join(cells[header.width :]).strip():
                raise InputError(f"line {line} has {count} cells, but the table has {header.width} columns")
            cells = (cells + [""] * (header.width - count))[: header.width]
        if outside and (stray := [cells[i] for i in outside if cells[i].strip()]):
            raise InputError(f"line {line}: {quote(stray[0])} is in a column that has no name")
        yield line, cells


def _chunks(rows: Iterator[Row], header: Header) -> Iterator[Chunk]:
    size = max(1, min(CHUNK_ROWS, CHUNK_CELLS // header.width))
    part = list(islice(rows, size))
    if not part:
        raise InputError("there is a header, but there are no rows")
    if 2 < len(part) < size and _is_total(part):
        note(f"the row of totals on line {part.pop()[0]} was set aside")
    while part:
        chunk = _TextChunk(part, header)
        part.clear()
        yield chunk
        part = list(islice(rows, size))


def _is_total(rows: list[Row]) -> bool:
    """Whether the last row is called a total, and holds the sum of some column."""
    if not _TOTAL.fullmatch(next(filter(None, map(str.strip, rows[-1][1])))):
        return False
    table = pd.DataFrame([cells for _, cells in rows])
    numbers = table.apply(lambda cells: pd.to_numeric(cells.str.replace(",", "."), errors="coerce"))
    return bool(np.isclose(numbers.iloc[:-1].sum(), numbers.iloc[-1], rtol=1e-3).any())


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with a column's position standing in for a name it lacks."""
    return [name or f"column {i + 1}" for i, name in enumerate(names)]


def mixed_columns(frames: Sequence[pd.DataFrame]) -> set[str]:
    """Keys of the columns that are text in some chunks and not in others, and so need reading again."""
    kinds = np.array([[dtype.kind == "O" for dtype in frame.dtypes] for frame in frames])
    return set(map(columns.key, frames[0].columns[kinds.any(axis=0) & ~kinds.all(axis=0)]))


def join_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The chunks end to end. A column that is empty in one chunk takes its type from the others."""
    joined = pd.concat(frames, ignore_index=True)
    for name in joined.columns[joined.dtypes == np.dtype(object)]:
        filled = [frame[name] for frame in frames if frame[name].notna().any()]
        if len({part.dtype for part in filled}) == 1:
            joined[name] = joined[name].astype(filled[0].dtype)
    return joined


def read_frame(
    path: str | Path, *, text: Collection[str] | Literal[True] = (), header: bool | None = None
) -> pd.DataFrame:
    """A CSV, TSV, xlsx or Parquet file as typed columns.

    Parameters
    ----------
    text : names, or True for all
        Columns to keep as text. Empty cells are missing values.
    header : bool, optional
        Whether the first row names the columns; by default its content decides. Columns with no name are
        called "column 1", "column 2" and so on.
    """
    with blame(path):
        file, sheet = split_address(path)
        return frame_of(file, sheet, text, header)


def frame_of(
    file: File, sheet: str | None, text: Collection[str] | Literal[True], header: bool | None
) -> pd.DataFrame:
    table = open_table(file, sheet, header, () if text is True else set(map(columns.key, text)))
    names = numbered(table.names or [""] * table.width)
    columns.positions(names)
    as_text = set(map(columns.key, names if text is True else text))
    conventions = Conventions(text=as_text)
    frames = [chunk.frame(dict(enumerate(names)), conventions) for chunk in table.chunks]
    if mixed := mixed_columns(frames) - as_text:
        return frame_of(file, sheet, as_text | mixed, header)
    return join_frames(frames)
