"""Packing networkx and PyTorch Geometric graphs, without importing either library."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from graphshift.core.errors import InputError, listing, note, quote
from graphshift.core.graphs import GraphSet, Labels, offsets_of
from graphshift.core.labels import as_text

_LABEL_KEYS = ("label", "type")
_NAME_KEYS = ("id", "name")
DIRECTION_NOTE = "edge direction was set aside: graphs are read as undirected"


def is_graph(value: Any) -> bool:
    return hasattr(value, "edge_index") or hasattr(value, "is_directed")


def pack(graphs: Sequence[Any]) -> GraphSet:
    """Pack a sequence of networkx graphs, or of PyTorch Geometric `Data`."""
    if all(hasattr(graph, "adj") and hasattr(graph, "nodes") for graph in graphs):
        return _from_networkx(graphs)
    if all(hasattr(graph, "edge_index") for graph in graphs):
        return _from_pyg(graphs)
    raise InputError("graphs must be all networkx graphs or all PyTorch Geometric Data")


def _from_networkx(graphs: Sequence[Any]) -> GraphSet:
    nodes: list[Mapping[Any, Any]] = []
    links: list[Mapping[Any, Any]] = []
    edges = []
    for graph in graphs:
        position = {node: len(nodes) + i for i, node in enumerate(graph)}
        nodes.extend(data for _, data in graph.nodes(data=True))
        for u, v, data in graph.edges(data=True):
            edges.append((position[u], position[v]))
            links.append(data)
    if any(graph.is_directed() for graph in graphs):
        note(DIRECTION_NOTE)
    edge_keys = {key for data in links for key in data}
    label_key = next((key for key in _LABEL_KEYS if key in edge_keys), None)
    if unused := sorted(map(str, edge_keys - {label_key})):
        note(f"edge weights and attributes were set aside: {listing(unused)}")
    node_labels, attributes, names = _node_data(nodes)
    return GraphSet.from_edges(
        [len(graph) for graph in graphs],
        np.array(edges, np.int64),
        node_labels=node_labels,
        edge_labels=Labels.of([as_text(data.get(label_key)) for data in links]) if label_key else None,
        attributes=attributes,
        attribute_names=names,
    )


def _node_data(nodes: list[Mapping[Any, Any]]) -> tuple[Labels | None, np.ndarray | None, list[str]]:
    """Text and anything called label or type make the node's label; numbers and vectors are attributes."""
    parts, columns, names = [], [], []
    for key in sorted({key for data in nodes for key in data}, key=str):
        values = [data.get(key) for data in nodes]
        if str(key).lower() in _NAME_KEYS:
            note(f"the node field {quote(key)} names nodes, and was set aside")
        elif str(key).lower() in _LABEL_KEYS or any(isinstance(value, str) for value in values):
            parts.append([as_text(value) for value in values])
        elif (first := next((value for value in values if value is not None), None)) is not None:
            try:
                gap = np.full(np.shape(first), np.nan)
                column = np.array([gap if value is None else np.asarray(value) for value in values], float)
            except (TypeError, ValueError, OverflowError) as error:
                raise InputError(
                    f"the node field {quote(key)} must hold text, numbers or vectors of one length"
                ) from error
            columns.append(column.reshape(len(nodes), -1))
            scalar = isinstance(first, Real | np.bool_)
            names += [str(key)] if scalar else [f"{key}[{i}]" for i in range(columns[-1].shape[1])]
    labels = Labels.of([" ".join(row) for row in zip(*parts, strict=True)]) if parts else None
    return labels, np.hstack(columns) if columns else None, names


def _from_pyg(graphs: Sequence[Any]) -> GraphSet:
    sizes = np.array([graph.num_nodes or 0 for graph in graphs])
    edges = [
        np.zeros((0, 2), np.int64)
        if graph.edge_index is None
        else _numpy(graph.edge_index).reshape(2, -1).T + start
        for graph, start in zip(graphs, offsets_of(sizes), strict=False)
    ]
    if any(graph.edge_attr is not None or graph.edge_weight is not None for graph in graphs):
        note("edge weights and attributes were set aside")
    rows = [
        _numpy(graph.x).reshape(len(graph.x), -1) for graph in graphs if graph.x is not None and len(graph.x)
    ]
    if len({row.shape[1] for row in rows}) > 1:
        raise InputError("every graph's x must have the same number of columns")
    listed = np.concatenate(edges)
    packed = GraphSet.from_edges(sizes, listed, attributes=np.concatenate(rows) if rows else None)
    note_direction(listed, packed)
    return packed


def note_direction(listed: np.ndarray, packed: GraphSet) -> None:
    """Say so if an edge list holds some edges both ways and others one way, as a directed graph's does."""
    keys = np.sort((listed[:, 0] * packed.n_nodes + listed[:, 1])[listed[:, 0] != listed[:, 1]])
    arcs = np.count_nonzero(np.diff(keys, prepend=-1))
    if len(packed.indices) // 2 < arcs < len(packed.indices):
        note(DIRECTION_NOTE)
    elif arcs < len(packed.indices) and len(np.unique(np.sign(listed[:, 0] - listed[:, 1]))) > 1:
        note("each edge is listed one way only: any direction was set aside")


def _numpy(tensor: Any) -> np.ndarray:
    return tensor.detach().cpu().to_dense().numpy()
