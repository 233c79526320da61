"""The numeric files of a TU data set, and which nodes its edge list means."""

import io
from itertools import islice
from typing import SupportsIndex

import numpy as np

from graphshift.core.errors import InputError, note, quote
from graphshift.core.graphs import offsets_of

MAX_ID = 2**31 - 1
_SEPARATORS = bytes.maketrans(b",", b" ")


def line_of(text: str, row: SupportsIndex) -> int:
    """The line that holds a row, counting blank lines too."""
    filled = (number for number, line in enumerate(text.split("\n"), 1) if line.replace(",", "").strip())
    return next(islice(filled, row.__index__(), None), 1)


def number_rows(text: str, width: int | None = None, whole: bool = False) -> np.ndarray:
    """Rows of numbers between commas or spaces."""
    if not text.replace(",", "").strip():
        return np.zeros((0, width or 0), np.int64)
    try:
        values = np.loadtxt(io.BytesIO(text.encode().translate(_SEPARATORS)), ndmin=2, comments=None)
    except ValueError as error:
        raise InputError(_first_fault(text, width)) from error
    if width not in (None, values.shape[1]):
        raise InputError(_first_fault(text, width))
    if whole and not (fine := (np.abs(values) <= MAX_ID) & (values == np.floor(values))).all():
        line = line_of(text, fine.all(axis=1).argmin())
        raise InputError(f"line {line}: an id must be a whole number, and the limit is {MAX_ID:,}")
    return values.astype(np.int64) if whole else values


def _first_fault(text: str, width: int | None) -> str:
    for number, line in enumerate(text.split("\n"), 1):
        cells = line.replace(",", " ").split()
        width = width or len(cells)
        if cells and len(cells) != width:
            return f"line {number} has {len(cells)} values, not {width}"
        for cell in cells:
            try:
                float(cell.encode().replace(b"_", b"?"))
            except ValueError:
                return f"line {number}: {quote(cell)} is not a number"
    return "holds characters that are neither numbers nor separators"


def resolve_edges(text: str, graph_of: np.ndarray, from_zero: bool) -> np.ndarray:
    """The edges as positions in `graph_of`.

    The format numbers nodes from 1 across all graphs. Numbering from 0, or afresh in each graph, is taken
    only where the file leaves no doubt. `from_zero` says that the graphs themselves are numbered from 0.
    """
    listed = number_rows(text, width=2, whole=True)
    if not len(listed):
        return listed
    base = 0 if listed.min() == 0 else 1
    if base == 1 and from_zero and not _faulty(listed, graph_of).any():
        if not _faulty(listed - 1, graph_of).any():
            raise InputError(
                f"line {line_of(text, 0)}: graphs are numbered from 0, and the edges fit nodes numbered "
                "from 0 or from 1; number both from 1"
            )
        base = 0
    edges = listed - base
    faulty = _faulty(edges, graph_of)
    sizes = np.bincount(graph_of)
    if not faulty.any():
        _check_not_restarted(text, edges, graph_of, sizes)
        if base == 0:
            note("node ids start at 0")
        return edges
    if (np.diff(graph_of) >= 0).all() and (restarted := _restarted(edges, sizes)) is not None:
        note("node ids restart in each graph")
        return restarted
    row = faulty.argmax()
    inside = edges[row].min() >= 0 and edges[row].max() < len(graph_of)
    problem = "joins two graphs" if inside else f"names a node that is not among the {len(graph_of):,} listed"
    raise InputError(
        f"line {line_of(text, row)}: the edge {listed[row, 0]}, {listed[row, 1]} {problem}; "
        "nodes must be numbered from 1 across all graphs"
    )


def _faulty(edges: np.ndarray, graph_of: np.ndarray) -> np.ndarray:
    outside = (edges < 0) | (edges >= len(graph_of))
    graphs = graph_of.take(edges, mode="clip")
    return outside[:, 0] | outside[:, 1] | (graphs[:, 0] != graphs[:, 1])


def _restarted(edges: np.ndarray, sizes: np.ndarray) -> np.ndarray | None:
    """Edges numbered within each graph, if they fall into sorted runs that each span exactly one graph."""
    linked = np.flatnonzero(sizes > 1)
    if edges.min() < 0:
        return None
    for sort_key in (edges[:, 0], edges.min(axis=1), edges.max(axis=1)):
        run = np.cumsum(np.diff(sort_key, prepend=sort_key[0]) < 0)
        if run[-1] + 1 == len(linked) and (edges < sizes[linked][run, None]).all():
            placed = edges + offsets_of(sizes)[linked][run, None]
            if len(np.unique(placed)) == sizes[linked].sum():
                return placed
    return None


def _check_not_restarted(text: str, edges: np.ndarray, graph_of: np.ndarray, sizes: np.ndarray) -> None:
    """Ids that restart also fit the usual reading if the first graph is the largest. It gets every edge."""
    bare = np.count_nonzero(sizes[1:] > 1)
    if not bare or graph_of[edges].any():
        return
    _, first, counts = np.unique(edges, axis=0, return_index=True, return_counts=True)
    if counts.max() > 1 and (counts.min() < counts.max() or _restarted(edges, sizes) is not None):
        repeat = np.setdiff1d(np.arange(len(edges)), first)[0]
        raise InputError(
            f"line {line_of(text, repeat)}: edges repeat and all fall in the first graph, so node ids may "
            "restart in each graph; number nodes from 1 across all graphs"
        )
    note("only the first graph has edges; if node ids restart in each graph, number them across all graphs")
