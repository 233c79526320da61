"""A few numbers that describe each graph."""

import numpy as np
from scipy import sparse

from graphshift.core.graphs import GraphSet, offsets_of, ranges
from graphshift.features import structural
from graphshift.io.deepinf.layout import ACTIVE, EGO_NET_FEATURES


def summarise(graphs: GraphSet, everything: bool = True) -> dict[str, np.ndarray]:
    """Named columns with a value per graph. Without `everything`, only an ego's own features."""
    columns: dict[str, np.ndarray] = {}
    if graphs.ego:
        columns |= _named("ego's", graphs.attribute_names, graphs.attributes[graphs.offsets[1:] - 1])
    if not everything:
        return columns
    columns |= {"nodes": graphs.sizes, "edges": graphs.edge_counts, "density": graphs.densities}
    if graphs.ego:
        return columns | _around_ego(graphs)
    distinct = [i for i, name in enumerate(structural.NAMES) if name != "authority"]
    names = [f"log {structural.NAMES[i]}" for i in distinct] + list(graphs.attribute_names)
    values = np.hstack([structural.size_free(graphs)[:, distinct], graphs.attributes], dtype=np.float64)
    starts, present = graphs.offsets[:-1], ~np.isnan(values)
    count = np.maximum(np.add.reduceat(present, starts, dtype=np.int64), 1)
    mean = np.add.reduceat(np.nan_to_num(values), starts) / count
    squares = np.nan_to_num(values - np.repeat(mean, graphs.sizes, axis=0)) ** 2
    columns |= _named("mean", names, mean)
    columns |= _named("deviation of", names, np.sqrt(np.add.reduceat(squares, starts) / count))
    return columns | _named("largest", names, np.nan_to_num(np.fmax.reduceat(values, starts)))


def _around_ego(graphs: GraphSet) -> dict[str, np.ndarray]:
    """Attribute means over the ego's neighbours, and over the active ones. With no value to average, NaN."""
    egos = graphs.offsets[1:] - 1
    degrees = graphs.indptr[egos + 1] - graphs.indptr[egos]
    friends = graphs.indices[ranges(graphs.indptr[egos], graphs.indptr[egos + 1])]
    rows = graphs.attributes[friends + np.repeat(graphs.offsets[:-1], degrees)]
    # The ego-net features are the same at every node of a graph, so their means would add nothing.
    varying = [i for i, name in enumerate(graphs.attribute_names) if name not in EGO_NET_FEATURES]
    names, values = [graphs.attribute_names[i] for i in varying], rows[:, varying]
    groups = {"neighbours' mean": np.ones(len(rows))}
    if ACTIVE in names:
        groups["active neighbours' mean"] = (values[:, names.index(ACTIVE)] > 0).astype(float)
    columns = {"ego's sampled neighbours": degrees}
    for prefix, members in groups.items():
        shape = (len(graphs), len(rows))
        summing = sparse.csr_array((members, np.arange(len(rows)), offsets_of(degrees)), shape=shape)
        totals, counts = summing @ np.nan_to_num(values), summing @ ~np.isnan(values)
        columns |= _named(prefix, names, totals / np.where(counts > 0, counts, np.nan))
    return columns


def _named(prefix: str, names: tuple[str, ...] | list[str], values: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{prefix} {name}": values[:, i] for i, name in enumerate(names)}
