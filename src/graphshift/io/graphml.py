"""A folder of GraphML files, with their labels in a table beside them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from graphshift.core import columns
from graphshift.core.convert import GraphRecords
from graphshift.core.data import Dataset
from graphshift.core.errors import InputError, blame, listing, note, quote
from graphshift.io.frames import TABLES, frame_of
from graphshift.io.label_cells import parse_labels
from graphshift.io.node_link import graph_dataset
from graphshift.io.options import Options
from graphshift.io.roles import find, usual_label
from graphshift.io.streams import File, open_bytes, parsing, suffix

_ENDING = re.compile(r"\.graphml(\.gz)?$", re.IGNORECASE)


def read_graphml(files: Mapping[str, File], options: Options) -> Dataset:
    """A graph's id is its file's name. Graphs come in order of name, with g2 before g10."""
    import networkx as nx

    names = sorted(filter(_ENDING.search, files), key=lambda name: re.sub(r"\d+", _padded, name))
    ids = [_stem(name) for name in names]
    if len(set(ids)) < len(ids):
        raise InputError("graphs in different folders have the same file name; give one folder")
    records, about = GraphRecords(options.ignore or options.layout.get("ignore", ())), []
    for name in names:
        with blame(name), parsing("GraphML"), open_bytes(files[name]) as stream:
            graphs = list(nx.GraphMLReader()(string=stream.read()))
            if len(graphs) != 1 or not len(graphs[0]):
                raise InputError("must hold one graph in the GraphML namespace, with at least one node")
            graph = graphs[0]
            node_default, edge_default = (graph.graph.pop(f"{of}_default", {}) for of in ("node", "edge"))
            for _, data in graph.nodes(data=True):
                data.update(node_default | data)
            for _, _, data in graph.edges(data=True):
                data.update(edge_default | data)
                data.pop("id", None)
            records.add_networkx(graph)
            about.append({key.lower(): value for key, value in graph.graph.items() if key != "id"})
    table = _labels_table(files)
    own = replace(options, id=None, label=None if table else options.label)
    data = graph_dataset(records, about, np.array(ids, object), own, "GraphML")
    if table:
        with blame(table):
            data.y, data.layout["label"] = _table_labels(files[table], ids, options)
    return data


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(20)


def _stem(name: str) -> str:
    return _ENDING.sub("", PurePosixPath(name.replace("\\", "/")).name)


def _labels_table(files: Mapping[str, File]) -> str | None:
    tables = [name for name, file in files.items() if suffix(file) in (*TABLES, ".txt")]
    found = [name for name in tables if "label" in files[name].name.lower()]
    found = found or [name for name in tables if suffix(files[name]) != ".txt"]
    if len(found) > 1:
        raise InputError(f"{listing(found)} could each hold the labels; call just one of them labels.csv")
    return found[0] if found else None


def _table_labels(file: File, ids: list[str], options: Options) -> tuple[np.ndarray | None, str | None]:
    """The labels in the order of `ids`, and their column's name."""
    frame = frame_of(file, None, True, None).fillna("")
    if any(_stem(str(name)) in ids for name in frame.columns):
        frame = frame_of(file, None, True, False).fillna("")
    names, known = list(frame.columns), set(ids)
    stems = [[_stem(cell) for cell in frame[name]] for name in names]
    key = find(names, options.id) if options.id else None
    if key is None:
        key = max(range(len(names)), key=lambda i: len(known.intersection(stems[i])))
    others = [i for i in range(len(names)) if i != key]
    wanted = options.label or options.layout.get("label")
    label = find(names, wanted) if wanted else None
    if label is None and options.label and not options.layout:
        raise InputError(f"there is no column {quote(options.label)}; there are {listing(names)}")
    if label is None:
        label = others[0] if len(others) == 1 and not options.layout else usual_label(names, others)
    if label is None:
        note(f"{quote(file.name)} has no column of labels; name one with --label")
        return None, None
    labels: dict[str, object] = {}
    for stem, value in zip(stems[key], parse_labels(frame.iloc[:, label].tolist()), strict=True):
        if labels.setdefault(stem, value) != value:
            raise InputError(f"{quote(stem)} is listed twice, with different labels")
    if unknown := [stem for stem in labels if stem not in known]:
        raise InputError(f"there is no GraphML file for {listing(unknown)}")
    if unlisted := [stem for stem in ids if stem not in labels]:
        note(f"graphs that {quote(file.name)} does not list have no label: {listing(unlisted)}")
    return np.array([labels.get(stem) for stem in ids], object), columns.key(names[label])
