"""Generated pairs of domains with a known kind of shift."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from graphshift.io.csv_out import write_csv

GRAPH_CLASSES = ("friends", "followers", "strangers")
TABLE_CLASSES = ("healthy", "worn", "misaligned")
_SENSORS = ("temperature", "vibration", "current", "noise", "pressure", "torque")


def social_graphs(count: int, shifted: bool, rng: np.random.Generator) -> list[nx.Graph]:
    """Groups whose links form by one of three rules. Shifted groups are larger, with more chance links."""
    graphs = []
    for number in range(count):
        label = GRAPH_CLASSES[rng.integers(len(GRAPH_CLASSES))]
        size, seed = int(rng.integers(24, 44) if shifted else rng.integers(14, 28)), int(rng.integers(2**31))
        if label == "friends":
            graph = nx.watts_strogatz_graph(size, 4, 0.3, seed=seed)
        elif label == "followers":
            graph = nx.barabasi_albert_graph(size, 2, seed=seed)
        else:
            graph = nx.gnm_random_graph(size, 2 * size - 2, seed=seed)
        chance_links = rng.integers(size, size=(rng.poisson(size * (0.5 if shifted else 0.05)), 2)).tolist()
        graph.add_edges_from((u, v) for u, v in chance_links if u != v)
        graph.graph = {"id": f"group-{number + 1}", "label": label}
        graphs.append(graph)
    return graphs


def machine_readings(count: int, shifted: bool, rng: np.random.Generator) -> pd.DataFrame:
    """Six sensors on machines in three states. Shifted sensors have other gains and zero points."""
    signatures = np.array([[0, 0, 0, 0, 0, 0], [2, 1.5, 0.5, 1.5, -1, 0], [0.5, 2, 2, 0, 0.5, -1.5]])
    state = rng.integers(len(TABLE_CLASSES), size=count)
    signal = signatures[state] + rng.normal(size=(count, len(_SENSORS)))
    if shifted:
        signal = signal * [1.3, 0.8, 1.1, 1.4, 0.9, 1.2] + [1.5, 0.6, -0.8, 1.0, -0.5, 0.7]
    frame = pd.DataFrame(signal * [4, 0.5, 1.2, 3, 0.3, 6] + [60, 3, 12, 70, 4, 80], columns=_SENSORS).round(
        2
    )
    frame.insert(0, "id", [f"machine-{number + 1}" for number in range(count)])
    return frame.assign(label=np.array(TABLE_CLASSES)[state])


def write_inputs(folder: Path, seed: int) -> None:
    """Write graphs-DOMAIN.jsonl and table-DOMAIN.csv for the source and the target."""
    rng = np.random.default_rng(seed)
    for domain, shifted in (("source", False), ("target", True)):
        graphs = social_graphs(300, shifted, rng)
        lines = (json.dumps(nx.node_link_data(graph, edges="edges")) + "\n" for graph in graphs)
        (folder / f"graphs-{domain}.jsonl").write_text("".join(lines), encoding="utf-8")
        write_csv(machine_readings(400, shifted, rng), folder / f"table-{domain}.csv")
