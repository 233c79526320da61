"""A table file as examples: its rows as features, or its SMILES as molecules."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from graphshift.core import columns
from graphshift.core.data import Dataset, Skipped, row_ids
from graphshift.io.cells import Conventions
from graphshift.io.frames import Chunk, Table, mixed_columns, open_table
from graphshift.io.label_cells import parse_labels
from graphshift.io.molecules import molecule_graphs
from graphshift.io.options import Options
from graphshift.io.roles import assign_roles
from graphshift.io.streams import File


def table_chunks(file: File, options: Options, text: frozenset[str] = frozenset()) -> Iterator[Dataset]:
    """`text` holds keys of columns to keep as text, beside those that were text in the source."""
    expected = [options.label, options.id, *options.ignore, *options.layout.get("columns", ())]
    table = open_table(file, options.part, expected={columns.key(name) for name in expected if name})
    first = next(table.chunks)
    roles = assign_roles(table, options, first.sample)
    features = {i: roles.names[i] for i in roles.features}
    conventions = _conventions(table, options)
    conventions.text |= text
    start = 0
    for chunk in chain([first], table.chunks):
        ids = row_ids(len(chunk), start) if roles.id is None else _strings(chunk, roles.id)
        y = None if roles.label is None else parse_labels(_strings(chunk, roles.label))
        if roles.smiles is not None:
            yield _molecules(_strings(chunk, roles.smiles), y, ids, table, roles.layout, start)
        else:
            X = chunk.frame(features, conventions)
            words = {columns.key(name) for name, dtype in X.dtypes.items() if dtype.kind == "O"}
            spelling = {
                "delimiter": table.delimiter,
                "decimal": conventions.decimal,
                "text": sorted(words),
                "day_first": dict(conventions.day_first),
            }
            yield Dataset(X, y, ids, table.format, layout=roles.layout | spelling)
        start += len(chunk)


def whole_table(file: File, options: Options) -> list[Dataset]:
    """All the chunks, with each column of one type throughout."""
    parts = list(table_chunks(file, options))
    if parts[0].smiles is None and (mixed := mixed_columns([part.X for part in parts])):
        parts.clear()
        return list(table_chunks(file, options, frozenset(mixed)))
    return parts


def _conventions(table: Table, options: Options) -> Conventions:
    """Semicolons go with decimal commas often enough that 1.234 alone proves nothing there."""
    source = options.layout
    assumed = source.get("decimal") if source.get("delimiter") == table.delimiter else None
    return Conventions(
        decimal=options.decimal,
        assumed_decimal=assumed or (None if table.delimiter == ";" else "."),
        text=set(source.get("text", ())),
        day_first=dict(source.get("day_first", {})),
        strict=True,
    )


def _strings(chunk: Chunk, column: int) -> np.ndarray:
    return chunk.text(column).to_numpy(zero_copy_only=False)


def _molecules(
    smiles: np.ndarray, y: np.ndarray | None, ids: np.ndarray, table: Table, layout: dict, start: int
) -> Dataset:
    graphs, failures = molecule_graphs(smiles)
    kept = np.delete(np.arange(len(smiles)), list(failures))
    return Dataset(
        graphs,
        None if y is None else y[kept],
        ids[kept],
        f"SMILES in {table.format}",
        skipped=[Skipped(start + row, ids[row], reason) for row, reason in failures.items()],
        smiles=smiles[kept],
        layout=layout,
    )
