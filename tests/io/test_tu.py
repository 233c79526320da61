import numpy as np
import pytest

from graphshift import InputError, read
from graphshift.features.fingerprints import Fingerprints

EDGES = [(0, 1), (0, 2), (1, 2), (3, 4)]


def edges_of(graphs):
    return [(int(u), int(v)) for u, v in zip(*graphs.adjacency().nonzero(), strict=True) if u < v]


def names_of(labels):
    return [labels.names[code] for code in labels.codes]


def test_no_labels_and_no_node_data_make_a_valid_target(write_tu):
    data = read(write_tu())
    assert (data.y, list(data.ids), edges_of(data.X), data.notes) == (None, ["1", "2"], EDGES, [])


def test_last_graph_with_one_node_gets_its_row(write_tu):
    data = read(write_tu(graph_indicator="1\n1\n1\n2\n2\n3\n", graph_labels="-1\n1\n?\n"))
    assert (list(data.X.sizes), list(data.y)) == ([3, 2, 1], [-1, 1, None])


def test_one_graph_with_one_attribute_column(write_tu):
    data = read(write_tu(A="1,2", graph_indicator="1\n1", node_attributes="0.5\n-2", graph_labels="1.0"))
    assert (data.X.attributes.tolist(), list(data.y)) == ([[0.5], [-2]], [1])


def test_gaps_in_attributes_are_missing_values(write_tu):
    attributes = read(write_tu(node_attributes="1,2\n,4\n5,\n?,8\nnan,9\n")).X.attributes
    assert np.nan_to_num(attributes, nan=-1).tolist() == [[1, 2], [-1, 4], [5, -1], [-1, 8], [-1, 9]]


def test_no_edges_at_all(write_tu):
    assert list(read(write_tu(A="")).X.edge_counts) == [0, 0]


@pytest.mark.parametrize(
    "listed",
    [
        "1,2\n2,1\n1,3\n3,1\n2,3\n3,2\n4,5\n5,4\n",
        "1,2\n2,1\n1,3\n3,1\n2,3\n3,2\n4,5\n5,4\n" * 2,
        "1,1\n1,2\n1,3\n2,3\n4,5\n5,5\n",
        "0,1\n0,2\n1,2\n3,4\n",
        "\ufeff1\t2\r\n\r\n1 3\r\n2.0, 3.0\r\n4,5,\r\n",
    ],
    ids=["twice", "four times", "self-loops", "from 0", "untidy"],
)
def test_spellings_of_one_edge_list(write_tu, listed):
    assert edges_of(read(write_tu(A=listed)).X) == EDGES


@pytest.mark.parametrize("listed", ["1,2\n1,2\n1,3\n2,3\n", "1,2\n1,3\n1,2\n"])
def test_restarting_ids_that_cannot_be_placed_name_the_line(write_tu, listed):
    with pytest.raises(InputError, match=r"toy_A.txt: line \d"):
        read(write_tu(A=listed, graph_indicator="1\n1\n2\n2\n2\n"))


@pytest.mark.parametrize("listed", ["1,2\n2,1\n1,2\n2,1\n2,3\n3,2\n", "0,1\n1,0\n0,1\n1,0\n1,2\n2,1\n"])
def test_ids_that_restart_in_each_graph(write_tu, listed):
    data = read(write_tu(A=listed, graph_indicator="1\n1\n2\n2\n2\n"))
    assert edges_of(data.X) == [(0, 1), (2, 3), (3, 4)]


def test_restarting_ids_do_not_all_land_in_a_large_first_graph(write_tu):
    with pytest.raises(InputError, match=r"line 4: .*restart"):
        read(write_tu(A="1,2\n1,3\n2,3\n1,2\n"))


def test_nodes_of_different_graphs_may_interleave(write_tu):
    data = read(write_tu(A="1,3\n2,4\n", graph_indicator="7\n5\n7\n5\n", node_labels="a\nb\nc\nd\n"))
    assert (list(data.ids), edges_of(data.X)) == (["5", "7"], [(0, 1), (2, 3)])
    assert names_of(data.X.node_labels) == ["b", "d", "a", "c"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"A": "1,2\n\n3,4\n4,5\n"}, "toy_A.txt: line 3: the edge 3, 4 joins two graphs"),
        ({"A": "1,2\n4,6\n"}, "toy_A.txt: line 2: .* not among the 5"),
        ({"A": "1,2\n1,2,3\n"}, "toy_A.txt: line 2 has 3 values"),
        ({"A": "1,2\n1,x\n"}, "toy_A.txt: line 2: 'x' is not a number"),
        ({"A": "1,2\n1,99999999999\n"}, "toy_A.txt: line 2: .*limit"),
        ({"node_attributes": "1,2\n3,4\n5\n7,8\n9,0\n"}, "toy_node_attributes.txt: line 3 has 1 values"),
        ({"node_labels": "1\n2\n3,1\n1\n1\n"}, "toy_node_labels.txt: line 3 has 2 values"),
        ({"node_labels": "1\n2\n"}, "2 labels for 5 nodes"),
        ({"graph_labels": "1\n2\n1\n"}, "3 labels for 2 graphs; graph 3 has no nodes"),
        ({"graph_indicator": ""}, "lists no nodes"),
    ],
)
def test_faults_are_located(write_tu, parts, message):
    with pytest.raises(InputError, match=message):
        read(write_tu(**parts))


def test_direction_and_weights_are_not_dropped_in_silence(write_tu):
    notes = " ".join(read(write_tu(A="1,2\n2,1\n1,3\n4,5\n", edge_attributes="1\n1\n2\n3\n")).notes)
    assert "direction" in notes and "weights" in notes


def test_zip_with_doubled_slashes_and_desktop_files(write_zip):
    members = {
        "toy//toy_A.txt": "1,2\n1,3\n2,3\n4,5\n",
        "toy//toy_graph_indicator.txt": "1\n1\n1\n2\n2\n",
        "__MACOSX/toy/._toy_A.txt": b"\0\5\x16\7",
        "toy/._toy_graph_indicator.txt": b"\0\5\x16\7",
        "toy/.DS_Store": b"\0",
    }
    assert edges_of(read(write_zip("toy.zip", members)).X) == EDGES


def test_one_of_several_data_sets_is_named_after_a_colon(write_tu, tmp_path):
    write_tu("a"), write_tu("b", graph_labels="3\n4\n")
    with pytest.raises(InputError, match="PATH:NAME"):
        read(tmp_path)
    assert list(read(f"{tmp_path}:b").y) == list(read(tmp_path / "b" / "b_A.txt").y) == [3, 4]


def test_many_node_labels_stay_codes(write_tu):
    count = 40_000
    numbers = "\n".join(map(str, range(count)))
    labels = read(write_tu(A="", graph_indicator="1\n" * count, node_labels=numbers)).X.node_labels
    assert labels.codes.shape == (count,) and len(labels.names) == count and labels.anonymous


@pytest.mark.parametrize(
    "readme",
    [
        "Node labels:\n\n  0  O\n  1  C\n\nEdge labels:\n\n  0  single\n",
        "Node labels were converted to integer values using this map:\n\nComponent 0:\n\t0\tO\n\t1\tC\n",
    ],
)
def test_readme_names_the_codes(write_tu, readme):
    labels = read(write_tu(node_labels="1\n1\n0\n1\n0\n", readme=readme)).X.node_labels
    assert (names_of(labels), labels.anonymous) == (list("CCOCO"), False)


def test_node_label_first_seen_at_prediction_time(write_tu):
    known, new = (read(write_tu(name, node_labels=f"0\n0\n0\n0\n{code}\n")).X for name, code in ("a1", "b9"))
    fingerprints = Fingerprints(depth=0, min_graphs=1, summaries=False).fit(known)
    assert fingerprints.transform(new).sum(axis=1).tolist() == [3, 1]


@pytest.mark.parametrize(
    ("name", "counts", "classes"),
    [
        ("IMDB-BINARY", (1000, 19_773, 96_531), {0, 1}),
        ("Mutagenicity", (4337, 131_488, 133_447), {0, 1}),
        ("PROTEINS", (1113, 43_471, 81_044), {1, 2}),
        ("PTC_MR", (344, 4915, 5054), {-1, 1}),
    ],
)
def test_real_collections(data, name, counts, classes):
    found = read(data / "tu" / f"{name}.zip")
    assert (len(found), found.X.n_nodes, found.X.edge_counts.sum()) == counts
    assert set(found.y) == classes
