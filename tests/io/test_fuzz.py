"""Any input gives data or an InputError. FUZZ_EXAMPLES sets how many inputs each test tries."""

import io
import json
import os
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from graphshift import InputError, read
from graphshift.core.data import as_examples
from graphshift.features.table import TableEncoder

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 100)))

WORDS = [
    "",
    " ",
    "?",
    "NA",
    "id",
    "label",
    "y",
    "smiles",
    "Total",
    "#",
    "# a",
    "sep=;",
    '"',
    "true",
    "é",
    "\0",
]
NUMBERS = ["0", "1", "2", "-1", "1.5", "1,5", "1.234", "1,234", "1e999", "nan", "(1.5)", "9" * 30, "\u0663"]
OTHERS = ["2024-01-31", "31/01/2024", "01/02/24", "0000-00-00", "1 Jan 2024", "CC(=O)O", "1:2", "3:x"]
cells = st.sampled_from(WORDS + NUMBERS + OTHERS) | st.text(max_size=3)


@st.composite
def tables(draw, cell=cells):
    width = draw(st.integers(1, 4))
    rows = draw(st.lists(st.lists(cell, min_size=width, max_size=width), max_size=6))
    rows.insert(draw(st.integers(0, 3)), draw(st.lists(cell, max_size=5)))
    return "\n".join(map(draw(st.sampled_from(",;\t ")).join, rows))


def check(path, **options):
    try:
        data = read(path, **options)
        if isinstance(data.X, pd.DataFrame):
            assert TableEncoder().fit(data.X, data.X).transform(data.X).shape[0] == len(data)
    except InputError:
        return
    assert as_examples(data).shape[0] == len(data.ids) == len(data.ids if data.y is None else data.y)
    json.dumps(data.layout)


@fuzz
@given(tables(), st.sampled_from(["a.csv", "a.txt", "a.svm"]), st.sampled_from([None, None, 1, -1]))
def test_tables(write, text, name, label):
    check(write(name, text), label=label)


@fuzz
@given(
    st.binary(max_size=60), st.sampled_from(["csv", "jsonl", "zip", "mat", "npz", "npy", "xlsx", "parquet"])
)
def test_bytes(write, content, ending):
    check(write(f"a.{ending}", content))


ids = st.integers(0, 6)


@fuzz
@given(
    st.lists(st.tuples(ids, ids), max_size=6),
    st.lists(st.integers(0, 3), max_size=6),
    st.dictionaries(
        st.sampled_from(
            ["A", "graph_indicator", "graph_labels", "node_labels", "edge_labels", "node_attributes"]
        ),
        tables(st.sampled_from([*NUMBERS, "", "?", "x"])),
        max_size=2,
    ),
)
def test_tu(write_zip, edges, indicator, others):
    parts = {"A": "\n".join(f"{u},{v}" for u, v in edges), "graph_indicator": "\n".join(map(str, indicator))}
    check(write_zip("a.zip", {f"a_{part}.txt": text for part, text in (parts | others).items()}))


keys = st.sampled_from(["id", "label", "Label", "x", "type", "source", "target", "nodes", "edges", "graph"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | cells | st.just(10**400) | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=3,
)
fields = st.dictionaries(keys, values, max_size=2)
documents = st.builds(
    lambda nodes, links, own: (
        {"nodes": nodes, "edges": [{"source": 0, "target": 1} | x for x in links]} | own
    ),
    st.lists(fields, max_size=3),
    st.lists(fields, max_size=2),
    fields,
)


@fuzz
@given(st.lists(documents, min_size=1, max_size=2))
def test_node_link(write, graphs):
    check(write("a.jsonl", "\n".join(map(json.dumps, graphs))))


def sound(ending):
    """The bytes of a small valid file."""
    stream, frame = io.BytesIO(), pd.DataFrame({"a": [1.5, 2], "label": ["p", "q"]})
    match ending:
        case "mat":
            savemat(stream, {"X": np.eye(3, 2), "y": [1, 2, 1]}, do_compression=True)
        case "npz":
            np.savez(stream, X=np.eye(3, 2), y=[1, 2, 1])
        case "parquet":
            frame.to_parquet(stream)
        case "xlsx":
            frame.to_excel(stream)
        case "graphml":
            nx.write_graphml(nx.path_graph(3), stream)
        case "zip":
            with zipfile.ZipFile(stream, "w") as archive:
                archive.writestr("a_A.txt", "1,2\n")
                archive.writestr("a_graph_indicator.txt", "1\n1\n")
    return stream.getvalue()


@pytest.mark.parametrize("ending", ["mat", "npz", "parquet", "xlsx", "graphml", "zip"])
def test_damaged_files(write, ending):
    content, rng = sound(ending), np.random.default_rng(0)
    assert len(read(write(f"a.{ending}", content)))
    for _ in range(fuzz.max_examples // 2):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[rng.integers(len(content), size=2)] = rng.integers(256, size=2)
        check(write(f"a.{ending}", damaged[: rng.integers(4 * len(content))].tobytes()))
