"""Reading true labels: from a table of ids and labels, or from any data file that has them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphshift.core import labels
from graphshift.core.errors import InputError, blame, collect_notes, listing, quote
from graphshift.io import frames, node_link, svmlight
from graphshift.io.csv_out import unescape
from graphshift.io.label_cells import parse_labels, tidy_labels
from graphshift.io.read import read
from graphshift.io.roles import find, usual_label
from graphshift.io.streams import split_address, suffix
from graphshift.workflows.id_matching import first_number

_NOT_TABLES = {
    ".zip",
    ".npz",
    ".npy",
    ".mat",
    ".graphml",
    ".xls",
    ".ods",
    *node_link.SUFFIXES,
    *svmlight.SUFFIXES,
}
_UNNAMED = frames.numbered(["", ""])


def read_labels(
    path: str | Path, label: str | None, id: str | None, layout: dict[str, Any], classes: np.ndarray
) -> tuple[np.ndarray | None, np.ndarray]:
    """Ids as text, or None if the file has none, and labels with None where one is missing.

    `layout` says how the run's own files were read.
    """
    with blame(path):
        file = split_address(path)[0]
        other = file.is_dir() or suffix(file) in _NOT_TABLES
        other = other or (suffix(file) not in frames.TABLES and svmlight.is_svmlight(file))
    if other:
        with collect_notes():  # They are about features, which play no part here.
            data = read(path, label=label, id=id, layout=layout)
        y = np.full(len(data), None) if data.y is None else data.y
        return data.ids if first_number(data.ids) is None else None, y
    table = frames.read_frame(path, text=True)
    with blame(path):
        id_column, label_column = _columns(list(table.columns), label, id, layout)
    given = parse_labels([unescape(text) for text in _cells(table, label_column)])
    tidied = tidy_labels(given)
    # A word that is one of the run's classes is that class, even if it looks like a mark for "no value".
    y = np.where(labels.match(given, classes) < len(classes), given, tidied)  # type: ignore[arg-type]
    return None if id_column is None else _cells(table, id_column), y


def _cells(table: pd.DataFrame, column: int) -> np.ndarray:
    return table.iloc[:, column].fillna("").to_numpy(object)


def _columns(
    names: list[str], label: str | None, id: str | None, layout: dict[str, Any]
) -> tuple[int | None, int]:
    """Where the ids and the labels are."""
    id_column = _column(names, "id", id, [layout.get("id"), "id"])
    label_column = _column(names, "label", label, [layout.get("label")])
    if id is None and names[0] == _UNNAMED[0] and label_column != 0:
        # A first column with no name is an index, unless the file has no header and is the target itself.
        is_index = names[1:2] != _UNNAMED[1:] or (len(names) == 2 and layout.get("label") not in _UNNAMED)
        if (named := find(names, "id")) is not None and id_column == 0:
            id_column = named
        elif id_column is None and is_index and len(names) > 1:
            id_column = 0
    others = [i for i in range(len(names)) if i != id_column]
    if label_column is None:
        label_column = others[0] if len(others) == 1 else usual_label(names, others)
    if label_column is None or label_column == id_column:
        raise InputError(f"which column holds the labels? Name one of {listing(names, 12)} with --label")
    return id_column, label_column


def _column(names: list[str], role: str, wanted: str | None, usual: list[str | None]) -> int | None:
    if wanted is None:
        found = (find(names, name, by_position=False) for name in usual if name)
        return next((position for position in found if position is not None), None)
    if (position := find(names, wanted)) is None:
        raise InputError(f"there is no column {quote(wanted)} for --{role}; there are {listing(names, 12)}")
    return position
