"""A few numbers that describe each graph."""

import numpy as np

from graphshift.core.graphs import GraphSet, ranges
from graphshift.features import structural


def summarise(graphs: GraphSet, everything: bool = True) -> dict[str, np.ndarray]:
    """Named columns with a value per graph. Without `everything`, only an ego's own features."""
    columns: dict[str, np.ndarray] = {}
    egos = graphs.offsets[1:] - 1
    if graphs.ego:
        columns |= _named("ego's", graphs.attribute_names, graphs.attributes[egos])
    if not everything:
        return columns
    columns |= {"nodes": graphs.sizes, "edges": graphs.edge_counts, "density": graphs.densities}
    if graphs.ego:
        degrees = graphs.degrees[egos]
        friends = graphs.indices[ranges(graphs.indptr[egos], graphs.indptr[egos + 1])]
        friends = friends + np.repeat(graphs.offsets[:-1], degrees)
        totals = np.zeros((len(graphs), len(graphs.attribute_names)))
        np.add.at(
            totals, np.repeat(np.arange(len(graphs)), degrees), np.nan_to_num(graphs.attributes[friends])
        )
        means = totals / np.maximum(degrees, 1)[:, None]
        columns |= {"ego's sampled neighbours": degrees}
        return columns | _named("neighbours' mean", graphs.attribute_names, means)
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


def _named(prefix: str, names: tuple[str, ...] | list[str], values: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{prefix} {name}": values[:, i] for i, name in enumerate(names)}
