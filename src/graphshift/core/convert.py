"""Packing networkx and PyTorch Geometric graphs, without importing either library."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from graphshift.core.columns import key
from graphshift.core.errors import InputError, listing, note, quote
from graphshift.core.graphs import GraphSet, Labels, offsets_of
from graphshift.core.labels import as_text, parse

Fields: TypeAlias = Mapping[Any, Any]

_LABEL_KEYS = ("label", "type")
_EDGE_LABEL_KEYS = (*_LABEL_KEYS, "bond_type", "bond")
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
    records = GraphRecords()
    for graph in graphs:
        records.add_networkx(graph)
    return records.pack()[0]


class GraphRecords:
    """Gathers graphs whose nodes and edges carry named fields, then packs them.

    A node's text fields, and any called label or type, make its label. Numbers and vectors are attributes.
    """

    def __init__(self, ignore: Iterable[str] = ()) -> None:
        self.ignore = set(map(key, ignore))
        self.sizes: list[int] = []
        self.edges: list[np.ndarray] = []
        self.nodes: list[Fields] = []
        self.links: list[Fields] = []

    def add(self, nodes: Sequence[Fields], edges: Any, links: Sequence[Fields], directed: bool) -> None:
        """Add one graph. `edges` holds pairs of positions in `nodes`, and `links` each pair's fields."""
        if directed:
            note(DIRECTION_NOTE)
        self.edges.append(np.array(edges, np.int64).reshape(-1, 2) + len(self.nodes))
        self.sizes.append(len(nodes))
        self.nodes += nodes
        self.links += links

    def add_networkx(self, graph: Any) -> None:
        position = {node: i for i, node in enumerate(graph)}
        listed = list(graph.edges(data=True))
        self.add(
            [data for _, data in graph.nodes(data=True)],
            [(position[u], position[v]) for u, v, _ in listed],
            [data for _, _, data in listed],
            graph.is_directed(),
        )

    def pack(self, known: Mapping[str, Any] | None = None) -> tuple[GraphSet, dict[str, Any]]:
        """The graphs, and each node field's shape (None for part of the label).

        Pass the shapes found in other graphs as `known`, to read these the same way.
        """
        edge_fields = self._columns(self.links)
        name = next((name for name in _EDGE_LABEL_KEYS if name in edge_fields), None)
        edge_labels = Labels.of([as_text(value) for value in edge_fields.pop(name)]) if name else None
        if unused := sorted(edge_fields.keys() - {"key"}):
            note(f"edge weights and attributes were set aside: {listing(unused)}")
        fields = self._columns(self.nodes)
        for name in set(_NAME_KEYS).intersection(fields):
            note(f"the node field {quote(name)} names nodes, and was set aside")
            del fields[name]
        shapes = {name: _shape(name, values) for name, values in fields.items()}
        if known and fields:
            shapes |= known
        parts, columns, names = [], [], []
        for name, shape in sorted(shapes.items()):
            values = fields.get(name, [None] * len(self.nodes))
            if shape is None:
                parts.append([as_text(value) for value in values])
            else:
                columns.append(_numbers(name, values, shape))
                names += [f"{name}[{i}]" for i in range(columns[-1].shape[1])] if shape else [name]
        graphs = GraphSet.from_edges(
            self.sizes,
            np.concatenate(self.edges),
            node_labels=Labels.of([" ".join(row) for row in zip(*parts, strict=True)]) if parts else None,
            edge_labels=edge_labels,
            attributes=np.hstack(columns) if columns else None,
            attribute_names=names,
        )
        return graphs, shapes

    def _columns(self, records: list[Fields]) -> dict[str, list[Any]]:
        """Each field's values, under a name that ignores letter case. Empty fields are left out."""
        found: dict[str, list[Any]] = {}
        for name in sorted({name for record in records for name in record}, key=str):
            values = [record.get(name) for record in records]
            if key(name) in found:
                pairs = list(zip(found[key(name)], values, strict=True))
                if any(old is not None and new is not None for old, new in pairs):
                    raise InputError(f"two fields are called {quote(name)} (letter case and spaces aside)")
                values = [new if old is None else old for old, new in pairs]
            if key(name) not in self.ignore and any(value is not None for value in values):
                found[key(name)] = values
        return found


def _shape(name: str, values: list[Any]) -> list[int] | None:
    """The shape of a numeric field's values, or None for a field of categories."""
    if name in _LABEL_KEYS:
        return None
    texts = {value for value in values if isinstance(value, str)}
    if words := sorted(text for text in texts if isinstance(_number(text), str)):
        numbers = {value for value in values if isinstance(value, Real)}
        if len(numbers) > max(10, 3 * len(words)):
            raise InputError(f"the node field {quote(name)} holds numbers, but also {listing(words, 3)}")
        return None
    first = next(value for value in values if value is not None)
    scalar = isinstance(first, str | Real | np.bool_)
    return [] if scalar else [_numbers(name, [first], None).shape[1]]


def _number(value: Any) -> Any:
    """Text as the number it spells, or None if it marks a gap; anything else as it is."""
    if not isinstance(value, str):
        return value
    return None if value.strip().lower() in ("n/a", "null") else parse(value)


def _numbers(name: str, values: list[Any], shape: list[int] | None) -> np.ndarray:
    try:
        gap = np.full(shape or (), np.nan)
        rows = [gap if value is None else value for value in map(_number, values)]
        if shape:
            rows = [np.asarray(row, float).reshape(shape) for row in rows]
        return np.array(rows, float).reshape(len(values), -1 if shape is None else gap.size)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"the node field {quote(name)} must hold text, numbers or vectors of one length"
        ) from error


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
