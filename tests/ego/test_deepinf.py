import pickle

import networkx as nx
import numpy as np
import pytest

import graphshift as gs
from graphshift.core.graphs import GraphSet
from graphshift.features.summaries import summarise
from graphshift.io.deepinf import is_deepinf, read_deepinf

COUNT, VERTICES = 40, 300


@pytest.fixture
def folder(tmp_path):
    """As DeepInf lays it out, with no manifest. An example is positive if it has many active nodes."""
    rng = np.random.default_rng(0)
    upper = np.triu(rng.random((COUNT, 50, 50)) < 0.15, 1) | np.eye(50, k=1, dtype=bool)
    labels = np.arange(COUNT) % 2
    flags = np.zeros((COUNT, 50, 2))
    flags[:, :-1, 0] = rng.random((COUNT, 49)) < 0.1 + 0.7 * labels[:, None]
    flags[:, -1, 1] = 1
    np.save(tmp_path / "adjacency_matrix.npy", (upper | upper.swapaxes(1, 2)).astype(np.float32))
    np.save(tmp_path / "influence_feature.npy", flags)
    np.save(tmp_path / "label.npy", labels.astype(float))
    np.save(tmp_path / "vertex_id.npy", rng.integers(VERTICES, size=(COUNT, 50)))
    np.save(tmp_path / "vertex_feature.npy", rng.random((VERTICES, 7)))
    return tmp_path


def edit(folder, name, change):
    np.save(folder / name, change(np.load(folder / name)))


def put(index, value):
    def change(array):
        array[index] = value
        return array

    return change


def content(folder, **options):
    graphs = read_deepinf(folder, **options).X.take(np.arange(COUNT))
    return [a.tobytes() for a in (graphs.indptr, graphs.indices, graphs.attributes, graphs.node_labels.codes)]


def test_a_batch_matches_the_files(folder):
    data = read_deepinf(folder)
    assert is_deepinf(folder) and not is_deepinf(folder / "label.npy")
    assert list(data.y[:2]) == [0, 1] and list(data.ids[:2]) == ["0", "1"]
    adjacency, flags, ids, features = (
        np.load(folder / f"{name}.npy")
        for name in ("adjacency_matrix", "influence_feature", "vertex_id", "vertex_feature")
    )
    rows = np.array([7, 3, 7, 30])
    batch = data.X.take(rows)
    assert batch.ego
    for i, row in enumerate(rows):
        graph = batch.take([i])
        assert np.array_equal(graph.adjacency().toarray(), adjacency[row])
        assert np.allclose(graph.attributes[:, :7], features[ids[row]])
        found, whole = (
            dict(zip(graph.attribute_names, graph.attributes.T, strict=True)),
            nx.Graph(adjacency[row]),
        )
        assert np.array_equal(found["active"], flags[row, :, 0])
        overlaps = [value for _, _, value in nx.jaccard_coefficient(whole, [(i, 49) for i in whole])]
        assert found["overlap"] == pytest.approx(overlaps)
        assert np.array_equal(found["shared neighbours"], adjacency[row] @ adjacency[row, -1])
        friends = whole.subgraph(np.flatnonzero(flags[row, :, 0] * adjacency[row, -1]))
        expected = [len(friends), nx.density(friends), nx.number_connected_components(friends)]
        names = ("active neighbours", "active density", "active components")
        assert [found[name][-1] for name in names] == pytest.approx(expected)


def test_selections_stay_on_disk_even_when_sent_to_another_process(folder):
    graphs = read_deepinf(folder).X
    chosen = graphs[10:][np.array([5, 0])]
    sent = pickle.dumps(chosen)
    assert not isinstance(chosen, GraphSet) and len(sent) < 2000
    assert np.array_equal(pickle.loads(sent).take([0, 1]).attributes, graphs.take([15, 10]).attributes)
    assert len(graphs.take(np.arange(0))) == 0


def test_both_namings_give_the_same_graphs(folder):
    vectors = np.zeros((VERTICES, 64))
    vectors[5:200] = np.random.default_rng(1).integers(-8, 8, (195, 64)) / 4
    lines = [" ".join(map(str, [v, *vectors[v]])) for v in range(199, 4, -1)]
    (folder / "deepwalk.emb_64").write_text("\n".join(["195 64", *lines]))
    assert "set aside" in read_deepinf(folder).notes[0]
    plain, embedded = content(folder), content(folder, deepwalk=True)
    (folder / "deepwalk.emb_64").unlink()
    np.save(folder / "deepwalk.npy", vectors)
    edit(folder, "adjacency_matrix.npy", lambda array: np.asfortranarray(array.astype(np.int8)))
    (folder / "adjacency_matrix.npy").rename(folder / "adjacency_matrix_int8.npy")
    assert content(folder) == plain != embedded
    (folder / "graphshift.json").write_text('{"deepwalk": true}')
    assert content(folder) == embedded


def test_direction_self_loops_and_the_egos_own_flag_are_ignored(folder):
    before = content(folder)
    edit(folder, "adjacency_matrix.npy", lambda array: np.triu(array) + np.eye(50))
    edit(folder, "influence_feature.npy", put(np.s_[1::2, -1, 0], 1))
    assert content(folder) == before


@pytest.mark.parametrize("filler", [0, -1])
def test_padding_is_no_node(folder, filler):
    adjacency = np.load(folder / "adjacency_matrix.npy")
    adjacency[0, 10:40] = adjacency[0, :, 10:40] = 0
    np.save(folder / "adjacency_matrix.npy", adjacency)
    edit(folder, "influence_feature.npy", put(np.s_[0, 10:40], 0))
    edit(folder, "vertex_id.npy", put(np.s_[0, 10:40], filler))
    real = np.r_[:10, 40:50]
    assert np.array_equal(read_deepinf(folder).X.take([0]).adjacency().toarray(), adjacency[0][real][:, real])


def test_missing_labels(folder):
    edit(folder, "label.npy", put(0, np.nan))
    assert list(read_deepinf(folder).y[:2]) == [None, 1]
    (folder / "label.npy").unlink()
    assert read_deepinf(folder).y is None


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("label.npy", lambda array: array[1:]),
        ("label.npy", lambda array: array.astype(object)),
        ("label.npy", lambda array: array.astype(str)),
        ("adjacency_matrix.npy", lambda array: array[:, 1:]),
        ("influence_feature.npy", lambda array: array[:, ::-1]),
        ("influence_feature.npy", put((3, 3, 0), np.nan)),
        ("vertex_id.npy", put((3, 3), VERTICES)),
        ("vertex_id.npy", put((3, 3), -1)),
        ("vertex_id.npy", lambda array: array / 2),
        ("vertex_feature.npy", put((3, 3), np.inf)),
        ("vertex_feature.npy", lambda array: array[:, 0]),
    ],
)
def test_an_inconsistent_file_is_named(folder, name, change):
    edit(folder, name, change)
    with pytest.raises(gs.InputError, match=name):
        content(folder)


@pytest.mark.parametrize("keep", [None, 0, 30, -100])
def test_a_missing_or_cut_file_is_named(folder, keep):
    path = folder / "adjacency_matrix.npy"
    path.unlink() if keep is None else path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(gs.InputError, match=path.name):
        gs.read(folder)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("graphshift.json", "[1"),
        ("graphshift.json", '{"version": 2}'),
        ("graphshift.json", '{"features": ["a"]}'),
        ("graphshift.json", '{"classes": ["a"]}'),
        ("examples.csv", "id,user\na,a\n"),
        ("deepwalk.emb_64", "2 2\n0 1 1\n"),
        ("deepwalk.emb_64", "1 2\n900 1 1\n"),
    ],
)
def test_a_damaged_side_file_is_named(folder, name, text):
    (folder / name).write_text(text)
    with pytest.raises(gs.InputError, match=name):
        read_deepinf(folder, deepwalk=name.startswith("deepwalk"))


def test_summaries_describe_the_ego_and_its_neighbours(build, links, actions):
    eve = {name: values[0] for name, values in summarise(build(links, actions=actions).graphs).items()}
    assert eve["ego's rarity"] == 1 / 4 and eve["ego's active neighbours"] == 3
    assert eve["neighbours' mean rarity"] == pytest.approx((1 / 3 + 1 / 3 + 1 / 2 + 1 / 2) / 4)
    assert eve["active neighbours' mean rarity"] == pytest.approx((1 / 3 + 1 / 3 + 1 / 2) / 3)


def test_a_method_learns_from_a_folder(folder):
    data = gs.read(folder)
    model = gs.SourceOnly(random_state=0).fit(data.X[:30], data.y[:30], X_target=data.X[30:])
    assert list(model.predict(data.X[30:])) == list(data.y[30:])
