"""REDDIT-BINARY from zip to structural features: against networkx, and at ten times the size.

    python benchmarks/reading.py [--quick]

Reads tu/REDDIT-BINARY.zip in the folder that GRAPHSHIFT_DATA names. networkx is timed on a seeded share of
the graphs and scaled up by nodes plus edges; its time to parse the file is left out, in its favour.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv

from graphshift import GraphSet, read, structural_features


def zip_to_features(path: Path) -> tuple[float, float, float]:
    """Seconds to read, seconds for the features, and peak MB above what the imports take."""
    structural_features([nx.path_graph(3)])  # Loads the compiled kernels.
    before = psutil.Process().memory_info().rss
    start = time.perf_counter()
    graphs = read(path).X
    middle = time.perf_counter()
    structural_features(graphs)
    end = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return middle - start, end - middle, (peak - before) / 1e6


def in_fresh_process(function, *arguments):
    """So that each peak of memory is that step's own. A child's peak starts at its parent's size."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def networkx_features(graph: nx.Graph) -> np.ndarray:
    hubs, authorities = nx.hits(graph, max_iter=1000)
    features = [
        nx.core_number(graph),
        nx.pagerank(graph),
        hubs,
        authorities,
        nx.eigenvector_centrality(graph, max_iter=10_000),
        nx.clustering(graph),
        dict(graph.degree),
    ]
    return np.array([[feature[node] for feature in features] for node in graph])


def networkx_seconds(graphs: GraphSet, count: int) -> float:
    """The estimated time for all the graphs. The features that involve no iteration must equal ours."""
    rows = np.random.default_rng(0).choice(len(graphs), count, replace=False)
    seconds = 0.0
    for row in rows:
        one = graphs.take(np.array([row]))
        edges = [(u, v) for u, v in np.transpose(one.adjacency().nonzero()).tolist() if u < v]
        start = time.perf_counter()
        graph = nx.empty_graph(one.n_nodes)
        graph.add_edges_from(edges)
        theirs = networkx_features(graph)
        seconds += time.perf_counter() - start
        np.testing.assert_allclose(structural_features(one)[:, [0, 5, 6]], theirs[:, [0, 5, 6]])
    work = graphs.sizes + graphs.edge_counts
    return seconds * work.sum() / work[rows].sum()


def write_copies(source: Path, times: int, path: Path) -> None:
    """A TU zip that holds the source's graphs `times` over, with each edge listed both ways."""
    graphs = read(source).X
    ends = np.array(graphs.adjacency().nonzero(), np.int64) + 1
    indicator = np.repeat(np.arange(1, len(graphs) + 1), graphs.sizes)[None]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, columns, step in (("A", ends, graphs.n_nodes), ("graph_indicator", indicator, len(graphs))):
            with archive.open(f"copies_{name}.txt", "w") as member:
                for copy in range(times):
                    table = pa.table({str(i): column + copy * step for i, column in enumerate(columns)})
                    text = pa.BufferOutputStream()
                    pyarrow.csv.write_csv(table, text, pyarrow.csv.WriteOptions(include_header=False))
                    member.write(text.getvalue().to_pybytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="20 graphs for networkx, and twice the size")
    share, times = (20, 2) if parser.parse_args().quick else (100, 10)
    if not os.environ.get("GRAPHSHIFT_DATA"):
        parser.error("set GRAPHSHIFT_DATA to the folder of data")
    path = Path(os.environ["GRAPHSHIFT_DATA"]) / "tu" / "REDDIT-BINARY.zip"

    structural_features([nx.path_graph(3)])  # Compiles the kernels, if they are not yet cached.
    once = in_fresh_process(zip_to_features, path)
    with tempfile.TemporaryDirectory() as folder:
        in_fresh_process(write_copies, path, times, Path(folder) / "copies.zip")
        many = in_fresh_process(zip_to_features, Path(folder) / "copies.zip")
    peer = networkx_seconds(read(path).X, share)

    for name, (reading, features, memory) in (("graphshift", once), (f"graphshift, {times}x the data", many)):
        print(f"{name}: read {reading:.2f} s, features {features:.2f} s, peak {memory:,.0f} MB")
    print(f"networkx, estimated from {share} graphs: {peer:.1f} s")
    print(f"speed against networkx: {peer / sum(once[:2]):.1f}x")
    slower, larger = sum(many[:2]) / sum(once[:2]), many[2] / once[2]
    print(f"{times}x the data: {slower:.1f}x the time, {larger:.1f}x the memory")


if __name__ == "__main__":
    main()
