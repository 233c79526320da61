"""The TU graph collection's format: NAME_A.txt, NAME_graph_indicator.txt and optional others."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from graphshift.core import convert
from graphshift.core.data import Dataset
from graphshift.core.errors import InputError, blame, listing, note, quote
from graphshift.core.graphs import GraphSet, Labels
from graphshift.core.labels import as_text
from graphshift.io.label_cells import parse_labels
from graphshift.io.streams import File, read_text
from graphshift.io.tu_numbers import line_of, number_rows, resolve_edges

PART = re.compile(
    r"(.*?)_?(?<![^_/])(A|graph_indicator|(?:graph|node|edge)_(?:labels|attributes))\.txt(?:\.gz)?",
    re.IGNORECASE,
)


def tu_sets(files: Mapping[str, File]) -> dict[str, dict[str, File]]:
    """The parts of each TU data set among the files, by the data set's path and name."""
    sets: dict[str, dict[str, File]] = {}
    for name, file in files.items():
        if match := PART.fullmatch(name):
            sets.setdefault(match[1], {})[match[2].lower()] = file
    return sets


def read_tu(files: Mapping[str, File], wanted: str | None) -> Dataset:
    stem, parts = _choose(tu_sets(files), wanted)
    for part in ("A", "graph_indicator"):
        if part.lower() not in parts:
            raise InputError(f"{PurePosixPath(stem).name}_{part}.txt is missing")
    with blame(parts["graph_indicator"].name):
        indicator = number_rows(read_text(parts["graph_indicator"]), width=1, whole=True)[:, 0]
        if not len(indicator):
            raise InputError("lists no nodes")
    ids, graph_of, sizes = np.unique(indicator, return_inverse=True, return_counts=True)
    with blame(parts["a"].name):
        edges = resolve_edges(read_text(parts["a"]), graph_of, from_zero=bool(ids[0] == 0))
    order = np.argsort(graph_of, kind="stable")
    edges = np.argsort(order, kind="stable")[edges]
    readme = _readme(files, stem)
    node_labels = _labels(parts.get("node_labels"), len(order), "node", readme)
    attributes = _attributes(parts.get("node_attributes"), len(order))
    graphs = GraphSet.from_edges(
        sizes,
        edges,
        node_labels=node_labels and node_labels.take(order),
        edge_labels=_labels(parts.get("edge_labels"), len(edges), "edge", readme),
        attributes=None if attributes is None else attributes[order],
    )
    convert.note_direction(edges, graphs)
    if "edge_attributes" in parts:
        note(f"edge weights and attributes were set aside: {quote(parts['edge_attributes'].name)}")
    if "graph_attributes" in parts:
        note(f"graph attributes were set aside: {quote(parts['graph_attributes'].name)}")
    y = _graph_labels(parts["graph_labels"], ids) if "graph_labels" in parts else None
    return Dataset(graphs, y, ids.astype(str).astype(object), "TU")


def _choose(sets: dict[str, dict[str, File]], wanted: str | None) -> tuple[str, dict[str, File]]:
    found = [stem for stem in sets if wanted in (None, stem, PurePosixPath(stem).name)]
    found = [stem for stem in found if "graph_indicator" in sets[stem]] or found
    if wanted in found or len(found) == 1:
        stem = wanted if wanted in sets else found[0]
        return str(stem), sets[str(stem)]
    raise InputError(f"it holds the TU data sets {listing(sets)}; add one to the path, as in PATH:NAME")


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _graph_labels(file: File, ids: np.ndarray) -> np.ndarray:
    """One label a line. An empty line is a missing label if the count of lines says so."""
    with blame(file.name):
        text = read_text(file)
        lines = _lines(text)
        if len(lines) != len(ids):
            with_gaps = text.removesuffix("\n").split("\n")
            if len(with_gaps) != len(ids) and lines:
                absent = np.setdiff1d(np.arange(1, len(lines) + 1), ids)
                hint = f"; graph {absent[0]} has no nodes" if len(lines) > len(ids) and ids[0] else ""
                raise InputError(f"holds {len(lines):,} labels for {len(ids):,} graphs{hint}")
            lines = with_gaps if lines else [""] * len(ids)
        if several := [i for i, line in enumerate(lines) if "," in line.strip(", ")]:
            raise InputError(f"line {text.split(chr(10)).index(lines[several[0]]) + 1} holds several labels")
        return parse_labels([line.strip(", ") for line in lines])


def _attributes(file: File | None, count: int) -> np.ndarray | None:
    if file is None:
        return None
    with blame(file.name):
        text = read_text(file).replace("?", "nan")
        if re.search(r",[ \t]*(,|$)|^[ \t]*,", text, re.MULTILINE):
            text = re.sub(r"^[ \t]*(?=,)|(?<=,)[ \t]*(?=,|$)", "nan", text, flags=re.MULTILINE)
        values = number_rows(text)
        if len(values) != count:
            raise InputError(f"holds {len(values):,} rows for {count:,} nodes")
        if (huge := (np.abs(values) > np.finfo(np.float32).max).any(axis=1)).any():
            raise InputError(f"line {line_of(text, huge.argmax())} holds a number that is too large")
        # A comma at the end of every line is not one more attribute.
        return values[:, :-1] if values.shape[1] > 1 and np.isnan(values[:, -1]).all() else values


def _labels(file: File | None, count: int, kind: str, readme: str) -> Labels | None:
    """Node or edge labels. Several columns make one label."""
    if file is None:
        return None
    with blame(file.name):
        text = read_text(file)
        codes, distinct = pd.factorize(np.array(_lines(text), dtype=object))
        if len(codes) != count:
            raise InputError(f"holds {len(codes):,} labels for {count:,} {kind}s")
        rows = [[as_text(cell) for cell in line.strip().rstrip(",").split(",")] for line in distinct]
        if ragged := [i for i, row in enumerate(rows) if len(row) != len(rows[0])]:
            line = line_of(text, np.argmax(codes == ragged[0]))
            raise InputError(f"line {line} has {len(rows[ragged[0]])} values, not {len(rows[0])}")
    tables = _code_tables(readme, kind)
    names = [" ".join(tables.get((i, code), code) for i, code in enumerate(row)) for row in rows]
    numbered = all(code.lstrip("-").isdigit() for row in rows for code in row if code)
    return Labels.of(names, anonymous=numbered and not tables).take(codes)


def _readme(files: Mapping[str, File], stem: str) -> str:
    folder = stem[: stem.rfind("/") + 1]
    pattern = rf"(?:{re.escape(stem)}_(?:label_)?|{re.escape(folder)})readme(?:\.txt|\.md)?"
    return "\n.\n".join(
        read_text(f) for name, f in files.items() if re.fullmatch(pattern, name, re.IGNORECASE)
    )


def _code_tables(readme: str, kind: str) -> dict[tuple[int, str], str]:
    """Names by (column, code), from the lines under "Node labels:" or "Edge labels were converted..."."""
    names: dict[tuple[int, str], str] = {}
    column = None
    for line in map(str.strip, _lines(readme)):
        if re.match(rf"\W*{kind} labels(:?\W*$| were converted)", line, re.IGNORECASE):
            column = 0
        elif column is not None and (match := re.fullmatch(r"Component (\d{1,4}):", line)):
            column = int(match[1])
        elif column is not None and (match := re.fullmatch(r"(-?\d{1,18})[\s:=]+(\S.*)", line)):
            names[column, str(int(match[1]))] = match[2]
        else:
            column = None
    return names
