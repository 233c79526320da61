"""Parquet files, whose columns come with their types."""

import io
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphshift.core import columns
from graphshift.core.errors import InputError, quote
from graphshift.io.cells import Conventions
from graphshift.io.frames import CHUNK_CELLS, CHUNK_ROWS, Chunk, Table
from graphshift.io.limits import check_unpacked
from graphshift.io.streams import File, parsing

_PANDAS_INDEX = "__index_level_0__"


class _TypedChunk(Chunk):
    def __init__(self, batch: pa.RecordBatch, start: int) -> None:
        self.batch, self.start = batch, start

    def __len__(self) -> int:
        return self.batch.num_rows

    def where(self, row: int) -> str:
        return f"row {self.start + row + 1}"

    def text(self, column: int) -> pa.Array:
        with parsing(f"text in column {quote(self.batch.schema.names[column])}"):
            return pc.utf8_trim_whitespace(self.batch[column].cast(pa.string()).fill_null(""))

    def sample(self, column: int) -> list[str]:
        return [] if pa.types.is_nested(self.batch[column].type) else super().sample(column)

    def frame(self, names: dict[int, str], conventions: Conventions) -> pd.DataFrame:
        typed: dict[str, Any] = {}
        for i, name in names.items():
            values = self.batch[i]
            if pa.types.is_nested(values.type):
                typed |= _spread(name, values)
            elif columns.key(name) in conventions.text:
                typed[name] = conventions.convert(name, self.text(i), self.where)
            elif pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
                typed[name] = values.to_numpy(zero_copy_only=False).astype(float, copy=False)
            elif pa.types.is_timestamp(values.type) or pa.types.is_duration(values.type):
                typed[name] = values.to_pandas().array
            else:
                typed[name] = conventions.convert(name, self.text(i), self.where)
        return pd.DataFrame(typed)


def _spread(name: str, vectors: pa.Array) -> dict[str, Any]:
    """A column of vectors, such as embeddings, as a column for each entry."""
    with parsing(f"vectors of one length in column {quote(name)}"):
        (length,) = pc.unique(pc.list_value_length(vectors)).to_pylist()
        values = vectors.flatten().cast(pa.float64()).to_numpy(zero_copy_only=False)
        return {f"{name}[{i}]": column for i, column in enumerate(values.reshape(len(vectors), length).T)}


def open_parquet(file: File) -> Table:
    with parsing("Parquet"), file.open("rb") as stream:
        reader = pq.ParquetFile(stream)
        about, names = reader.metadata, reader.schema_arrow.names
        encoded = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        check_unpacked(max(encoded, about.num_rows * len(names)), stream.seek(0, io.SEEK_END))
    if not about.num_rows or not names:
        raise InputError("there are no rows")
    names.sort(key=lambda name: name != _PANDAS_INDEX)
    shown = ["" if name == _PANDAS_INDEX else name.strip() for name in names]
    return Table("Parquet", shown, len(names), _chunks(file, names))


def _chunks(file: File, names: list[str]) -> Iterator[Chunk]:
    with parsing("Parquet"), file.open("rb") as stream:
        start, size = 0, max(1, min(CHUNK_ROWS, 4 * CHUNK_CELLS // len(names)))
        reader = pq.ParquetFile(stream, buffer_size=2**16, pre_buffer=False)
        for batch in reader.iter_batches(size):
            batch.validate(full=True)
            yield _TypedChunk(batch.select(names), start)
            start += batch.num_rows
        if start != reader.metadata.num_rows:
            raise InputError(f"is damaged: it lists {reader.metadata.num_rows:,} rows, but holds {start:,}")
