import json

import networkx as nx
import numpy as np
import pytest

from graphshift import InputError, read
from graphshift.core.data import as_examples
from graphshift.io.read import read_chunks


def chain(size, **fields):
    graph = nx.path_graph([f"n{i}" for i in range(size)])
    graph.graph.update(fields)
    for i, node in enumerate(graph):
        graph.nodes[node].update(element="CN"[i % 2], mass=i + 0.5)
    nx.set_edge_attributes(graph, "single", "type")
    return graph


def lines(graphs, edges="edges"):
    return "".join(json.dumps(nx.node_link_data(graph, edges=edges)) + "\n" for graph in graphs)


def assert_chains(graphs, sizes):
    assert (graphs.sizes.tolist(), graphs.edge_counts.tolist()) == (sizes, [n - 1 for n in sizes])
    assert graphs.attributes[:, 0].tolist() == [i + 0.5 for n in sizes for i in range(n)]
    found = [graphs.node_labels.names[code] for code in graphs.node_labels.codes]
    assert (found, graphs.edge_labels.names) == (["CN"[i % 2] for n in sizes for i in range(n)], ("single",))


GRAPHS = [chain(3, id="a", label=-1), chain(2, id="b", Label=1.0), chain(1, id="c")]
DOCUMENTS = [nx.node_link_data(graph, edges="edges") for graph in GRAPHS]


@pytest.mark.parametrize("text", [lines(GRAPHS), lines(GRAPHS, "links"), json.dumps(DOCUMENTS, indent=2)])
def test_node_link(write, text):
    data = read(write("g.jsonl", text))
    assert (list(data.ids), list(data.y)) == (["a", "b", "c"], [-1, 1, None])
    assert_chains(data.X, [3, 2, 1])


def test_networkx_graphs_pack_the_same_way():
    assert_chains(as_examples(GRAPHS), [3, 2, 1])


def test_pyg_graphs():
    torch, geometric = pytest.importorskip("torch"), pytest.importorskip("torch_geometric.data")
    first = geometric.Data(x=torch.tensor([[1.0], [2], [3]]), edge_index=torch.tensor([[0, 1], [1, 0]]))
    graphs = as_examples([first, geometric.Data(x=torch.tensor([[4.0]]))])
    assert (graphs.degrees.tolist(), graphs.attributes.ravel().tolist()) == ([1, 1, 0, 0], [1, 2, 3, 4])


def test_direction_and_weights_are_noted(write):
    graph = nx.DiGraph()
    graph.add_edge((0, 0), (0, 1), weight=2.0)
    data = read(write("g.jsonl", lines([graph])))
    assert data.X.degrees.tolist() == [1, 1]
    assert "direction" in data.notes[0] and "'weight'" in data.notes[1]


def test_later_files_stream_with_the_fields_of_the_source(write, small_chunks):
    layout = read(write("s.jsonl", lines(GRAPHS))).layout
    bare = nx.Graph()
    bare.add_node(0, element="O")
    path = write("t.jsonl", lines([chain(2)] * 4 + [bare]))
    first, last = read_chunks(path, layout=layout)
    assert (len(first), list(last.ids), np.isnan(last.X.attributes).tolist()) == (4, ["4"], [[True]])
    whole = read(path, layout=layout).X
    assert [whole.node_labels.names[code] for code in whole.node_labels.codes] == list("CNCNCNCNO")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"nodes": [', "not valid JSON"),
        ('{"nodes": [], "edges": []}', "at least one node"),
        ('{"nodes": [{"id": 1}, {"id": 1}], "edges": []}', "two nodes have the id"),
        ('{"nodes": [{"id": 1}], "edges": [{"source": 1, "target": 2}]}', "listed nodes"),
        ('{"nodes": [{"id": 1}], "adjacency": [[]]}', "no list called"),
        ("[" * 100_000, "nests deeper"),
    ],
    ids=lambda value: value[:20],
)
def test_node_link_faults_name_the_line(write, line, message):
    with pytest.raises(InputError, match=f"line 2.*{message}"):
        read(write("g.jsonl", lines(GRAPHS[:1]) + line))


@pytest.fixture
def folder(write, tmp_path):
    for name, size in (("g10", 1), ("g2", 2), ("g1", 3)):
        write(f"set/{name}.graphml", "\n".join(nx.generate_graphml(chain(size))))
    write("set/._g1.graphml", b"\0\5")
    return tmp_path / "set"


@pytest.mark.parametrize(
    "table", ["file,label\ng2.graphml,b\ng1.graphml,a\n", "toxic;name\nb;g2\na;g1\n", "g2,b\ng1,a\n"]
)
def test_graphml_folder(folder, write, write_zip, table):
    write("set/labels.csv", table)
    packed = write_zip("set.zip", {file.name: file.read_bytes() for file in folder.iterdir()})
    for data in read(folder), read(packed):
        assert (list(data.ids), list(data.y)) == (["g1", "g2", "g10"], ["a", "b", None])
        assert_chains(data.X, [3, 2, 1])


def test_graphml_without_a_table_is_a_target(folder):
    assert read(folder).y is None


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("labels.csv", "file,label\ng1,a\ng3,b\n", "no GraphML file for 'g3'"),
        ("labels.csv", "file,label\ng1,a\ng1,b\n", "listed twice"),
        ("g3.graphml", "<graphml><graph>", "g3.graphml: cannot be read as GraphML"),
    ],
)
def test_graphml_faults(folder, write, name, text, message):
    write(f"set/{name}", text)
    with pytest.raises(InputError, match=message):
        read(folder)
