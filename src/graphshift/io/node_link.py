"""Graphs in networkx's node-link JSON, one a line or all in an array."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.core.convert import GraphRecords
from graphshift.core.data import Dataset, row_ids
from graphshift.core.errors import InputError, blame, listing, note, quote
from graphshift.core.labels import as_text
from graphshift.io.label_cells import parse_labels
from graphshift.io.limits import MAX_NESTING
from graphshift.io.options import Options
from graphshift.io.roles import find, usual_label
from graphshift.io.streams import open_text

SUFFIXES = (".jsonl", ".ndjson", ".json")
_GRAPHS = 2**12
_STRUCTURE = ("nodes", "links", "edges", "graph", "directed", "multigraph")
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def node_link_chunks(path: Path, options: Options) -> Iterator[Dataset]:
    """Without a source's layout there is one chunk, as a field's type is told from all its values."""
    size = _GRAPHS if "node_fields" in options.layout else None
    start, documents = 0, _documents(path)
    while True:
        records, about = GraphRecords(options.ignore or options.layout.get("ignore", ())), []
        for place, document in islice(documents, size):
            with blame(place):
                about.append(_add(records, document))
        if not about:
            break
        yield graph_dataset(records, about, row_ids(len(about), start), options, "node-link JSON")
        start += len(about)
    if not start:
        raise InputError("there are no graphs")


def graph_dataset(
    records: GraphRecords, about: list[dict[str, Any]], ids: np.ndarray, options: Options, kind: str
) -> Dataset:
    """Pack the graphs, taking labels and ids from each graph's own fields in `about`."""
    names = list(dict.fromkeys(chain.from_iterable(about)))
    label = _field(names, "label", options.label, options)
    if label is None and (usual := usual_label(names, range(len(names)))) is not None:
        label = names[usual]
    id_ = _field(names, "id", options.id, options) or ("id" if "id" in names else None)
    if unused := [name for name in names if name not in (label, id_, *options.ignore)]:
        note(f"graph fields were set aside: {listing(unused)}")
    y = None if label is None else parse_labels([_scalar(label, fields) for fields in about])
    if id_ is not None:
        ids = np.array([_scalar(id_, fields) or i for fields, i in zip(about, ids, strict=True)], object)
    graphs, fields = records.pack(options.layout.get("node_fields"))
    layout = {"label": label, "id": id_, "ignore": sorted(records.ignore), "node_fields": fields}
    return Dataset(graphs, y, ids, kind, layout=layout)


def _field(names: list[str], role: str, wanted: str | None, options: Options) -> str | None:
    name = wanted or options.layout.get(role)
    found = None if name is None else find(names, name, by_position=False)
    if found is None and wanted and not options.layout:
        raise InputError(f"the graphs have no field {quote(wanted)}; they have {listing(names) or 'none'}")
    return None if found is None else names[found]


def _scalar(name: str, fields: dict[str, Any]) -> str:
    value = fields.get(name)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, list | dict):
        raise InputError(f"the graph field {quote(name)} must hold one value, not {quote(value)}")
    return value if isinstance(value, str) else as_text(value)


def _documents(path: Path) -> Iterator[tuple[str, Any]]:
    """Each graph's JSON value, and where it is."""
    with open_text(path) as stream:
        lines = ((number, line) for number, line in enumerate(stream, 1) if line.strip())
        number, first = next(lines, (1, "[]"))
        if first.lstrip().startswith("[") or first.strip() == "{":
            whole = _parse(first + stream.read(), number)
            for i, document in enumerate(whole if isinstance(whole, list) else [whole], 1):
                yield f"graph {i}", document
        else:
            for line_number, line in chain([(number, first)], lines):
                yield f"line {line_number}", _parse(line.rstrip(), line_number)


def _parse(text: str, line: int) -> Any:
    brackets = np.frombuffer(_STRING.sub(b"", text.encode()).translate(None, _NOT_BRACKETS), np.uint8)
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    if steps.cumsum(dtype=np.int32).max(initial=0) > MAX_NESTING:
        raise InputError(f"line {line}: the JSON nests deeper than the limit of {MAX_NESTING}")
    try:
        document = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(document, ensure_ascii=False).encode()  # Half a surrogate pair cannot be written out.
    except ValueError as error:
        at = line + getattr(error, "lineno", 1) - 1
        raise InputError(f"line {at} is not valid JSON ({getattr(error, 'msg', error)})") from error
    return document


def _add(records: GraphRecords, document: Any) -> dict[str, Any]:
    """Add one graph, and give its own fields."""
    if not isinstance(document, dict) or not document.get("nodes"):
        raise InputError(
            'expected a node-link graph with at least one node: {"nodes": [...], "edges": [...]}'
        )
    if "edges" not in document and "links" not in document:
        raise InputError('the graph has no list called "edges" or "links"')
    nodes, links = document["nodes"], document.get("edges") or document.get("links") or []
    if not all(isinstance(part, list) and all(isinstance(x, dict) for x in part) for part in (nodes, links)):
        raise InputError('"nodes" and "edges" must be lists of objects')
    position: dict[str, int] = {}
    for i, node in enumerate(nodes):
        if position.setdefault(name := _node_name(node.pop("id", i)), i) != i:
            raise InputError(f"two nodes have the id {quote(name)}")
    try:
        edges = [[position[_node_name(link.pop(end))] for end in ("source", "target")] for link in links]
    except KeyError as error:
        raise InputError(
            f"an edge's source and target must be listed nodes ({quote(error.args[0])})"
        ) from error
    records.add(nodes, edges, links, directed=document.get("directed") is True)
    own = document.get("graph")
    fields = (own if isinstance(own, dict) else {}) | document
    return {name.strip().lower(): value for name, value in fields.items() if name not in _STRUCTURE}


def _node_name(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
