"""What a file holds, and whether two files fit together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from graphshift.core import labels
from graphshift.core.data import Dataset, Examples, Matrix
from graphshift.core.errors import InputError, listing
from graphshift.core.graphs import Graphs, GraphSet, Labels
from graphshift.features import structural
from graphshift.features.vectors import Vectoriser
from graphshift.features.vocabulary import GraphVocabulary, sample_graphs
from graphshift.io.read import read
from graphshift.workflows.overlap import graph_digests, row_digests

_SAMPLE = 5000
_SHOWN = 12


@dataclass(frozen=True)
class Description:
    """One file. `classes` counts each label; `facts` are the lines that `graphshift inspect` prints."""

    path: str
    examples: int
    classes: dict[object, int]
    unlabelled: int
    facts: dict[str, str]


@dataclass(frozen=True)
class Comparison:
    """`problem` is why two files do not fit together; `shared` counts the second's examples in the first."""

    problem: str | None
    shared: int | None
    new_classes: list[object]


@dataclass(frozen=True)
class Inspection:
    files: list[Description]
    comparison: Comparison | None


def inspect(
    data: str | Path,
    other: str | Path | None = None,
    *,
    label: str | int | None = None,
    id: str | int | None = None,
    ignore: Sequence[str | int] = (),
    decimal: str | None = None,
) -> Inspection:
    """Describe `data`, and compare it with `other`, read as `adapt` reads a source and a target."""
    first = read(data, label=label, id=id, ignore=ignore, decimal=decimal)
    if other is None:
        return Inspection([_describe(data, first)], None)
    second = read(other, label=label, id=id, ignore=ignore, decimal=decimal, layout=first.layout)
    return Inspection([_describe(data, first), _describe(other, second)], _compare(first, second))


def _describe(path: str | Path, data: Dataset) -> Description:
    counts = Counter([None] * len(data) if data.y is None else labels.as_labels(data.y).tolist())
    unlabelled = counts.pop(None, 0)
    classes = {name: counts[name] for name in sorted(counts, key=lambda name: (isinstance(name, str), name))}
    facts = {"format": data.format, "examples": f"{len(data):,}"}
    if data.skipped:
        facts["skipped"] = f"{len(data.skipped):,}, with id {listing(row.id for row in data.skipped)}"
    origin = f", from {data.layout['id']!r}" if data.layout.get("id") else ""
    facts["ids"] = listing(data.ids, 3) + origin
    if classes:
        origin = f", from {data.layout['label']!r}" if data.layout.get("label") else ""
        facts["classes"] = f"{len(classes):,}{origin}: {_counted(classes)}"
    facts["no label"] = (
        f"{unlabelled:,}" if classes else "all: a target as it is; for a source, name a --label"
    )
    return Description(str(path), len(data), classes, unlabelled, facts | _features(data))


def _counted(counts: dict) -> str:
    shown = ", ".join(f"{str(name)[:40]} ({count:,})" for name, count in list(counts.items())[:_SHOWN])
    return shown if len(counts) <= _SHOWN else f"{shown} and {len(counts) - _SHOWN:,} more"


def _features(data: Dataset) -> dict[str, str]:
    if isinstance(data.X, Graphs):
        graphs = data.X if isinstance(data.X, GraphSet) else sample_graphs(data.X, _SAMPLE)
        sampled = {"sampled": f"the figures below are for {len(graphs):,}"} if len(graphs) < len(data) else {}
        return sampled | _graph_facts(graphs, data.layout.get("smiles"))
    return _table_facts(data.X) if isinstance(data.X, pd.DataFrame) else _matrix_facts(data.X)


def _graph_facts(graphs: GraphSet, smiles: str | None) -> dict[str, str]:
    facts = {"molecules": f"from the column {smiles!r}"} if smiles else {}
    for name, counts in (("nodes", graphs.sizes), ("edges", graphs.edge_counts)):
        spread = f"{counts.min():,} to {counts.max():,} a graph, median {np.median(counts):,.0f}"
        facts[name] = f"{counts.sum():,}; {spread}"
    facts["node labels"] = _label_facts(graphs.node_labels, 1)
    facts["edge labels"] = _label_facts(graphs.edge_labels, 2)
    facts["attributes"] = listing(graphs.attribute_names, _SHOWN) or "none"
    if missing := np.isnan(graphs.attributes).sum():
        facts["missing values"] = f"{missing:,}"
    if not graphs.ego:
        facts["from structure"] = ", ".join(structural.NAMES)
    return facts


def _label_facts(found: Labels | None, times_stored: int) -> str:
    if found is None or not len(found.codes):
        return "none"
    counts = np.bincount(found.codes) // times_stored
    commonest = {found.names[i]: counts[i] for i in np.argsort(-counts, kind="stable") if counts[i]}
    return f"{len(commonest):,}{' bare codes' if found.anonymous else ''}: {_counted(commonest)}"


def _table_facts(frame: pd.DataFrame) -> dict[str, str]:
    kinds = {"O": "categories", "b": "booleans", "M": "dates"}
    groups: dict[str, list[str]] = {}
    for name, dtype in frame.dtypes.items():
        groups.setdefault(kinds.get(dtype.kind, "numbers"), []).append(name)
    facts = {"columns": f"{frame.shape[1]:,}"}
    facts |= {kind: listing(names, 5 * _SHOWN) for kind, names in groups.items()}
    missing = frame.isna().sum()
    return facts | {"missing values": _counted(missing[missing > 0].to_dict()) or "none"}


def _matrix_facts(X: Matrix) -> dict[str, str]:
    values = X if isinstance(X, np.ndarray) else X.data
    filled = np.count_nonzero(values) / X.shape[0] / X.shape[1]
    form = "sparse" if sparse.issparse(X) else "dense"
    return {
        "columns": f"{X.shape[1]:,} numbers, matched by position; {form}, {filled:.1%} not zero",
        "missing values": f"{np.isnan(values).sum():,}" if np.isnan(values).any() else "none",
    }


def _compare(source: Dataset, target: Dataset) -> Comparison:
    new: list[object] = []
    if source.y is not None and target.y is not None:
        known, seen = (
            np.array(list(dict.fromkeys(labels.as_labels(y))), object) for y in (source.y, target.y)
        )
        new = list(seen[labels.match(seen, known) == len(known)])
    try:
        ours, theirs = _digests(source.X, target.X)
    except InputError as error:
        return Comparison(str(error), None, new)
    return Comparison(None, int(np.isin(theirs, ours).sum()), new)


def _digests(source: Examples, target: Examples) -> list[np.ndarray]:
    """Each example's digest, over the features that training would use."""
    if isinstance(source, Graphs) and isinstance(target, Graphs):
        vocabulary = GraphVocabulary().fit(sample_graphs(source, _SAMPLE), sample_graphs(target, _SAMPLE))
        return [graph_digests(graphs, vocabulary) for graphs in (source, target)]
    if isinstance(source, Graphs) or isinstance(target, Graphs):
        raise InputError("one holds graphs and the other vectors")
    return [row_digests(X) for X in Vectoriser().fit_transform(source, target)]
