import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift.core.graphs import GraphSet, offsets_of
from graphshift.features.ego.deepwalk import deepwalk
from graphshift.features.ego.sampler import SIZE, sample


def packed(graph):
    return GraphSet.from_edges([len(graph)], np.array(graph.edges))


def draw(graph, egos, active, seed=0):
    flat = np.array([user for users in active for user in users], np.int32)
    return sample(packed(graph), np.array(egos), offsets_of([len(users) for users in active]), flat, seed)


def check(graph, ego, active, seed=0):
    adjacency, flags, ids = (array[0] for array in draw(graph, [ego], [active], seed))
    real = ids < len(graph)
    assert ids[-1] == ego and flags[:, 1].tolist() == [0] * (SIZE - 1) + [1]
    assert len(set(ids[real])) == real.sum() == min(SIZE, len(nx.node_connected_component(graph, ego)))
    assert nx.is_connected(graph.subgraph(ids[real].tolist()))
    assert np.array_equal(adjacency[real][:, real], nx.to_numpy_array(graph, ids[real].tolist(), weight=None))
    assert not adjacency[~real].any() and not flags[~real].any()
    seated = min(len(active), SIZE - 1)
    assert flags[:, 0].tolist() == [1] * seated + [0] * (SIZE - seated) and set(ids[:seated]) <= set(active)


@given(st.integers(2, 150), st.floats(0, 6), st.integers(0, 2**32 - 1))
def test_a_sample_is_a_connected_induced_subgraph(size, degree, seed):
    graph = nx.gnp_random_graph(size, degree / size, seed=seed)
    check(graph, seed % size, sorted(graph[seed % size])[::2], seed)


def test_a_walk_that_stalls_is_completed():
    check(nx.path_graph(200), 0, [])


def test_hubs_and_more_active_neighbours_than_slots():
    graph = nx.complete_bipartite_graph(4, 700)
    graph.add_edges_from([(0, 1), (1, 3)])
    check(graph, 0, list(range(4, 700)))
    for ego in (0, 3, 10):
        check(graph, ego, [])


def test_surplus_active_neighbours_are_chosen_evenly():
    star, active = nx.star_graph(98), list(range(1, 99))
    chosen = np.concatenate([draw(star, [0], [active], seed).vertex_id[0, :-1] for seed in range(400)])
    assert np.bincount(chosen)[1:] == pytest.approx(200, abs=45)


def test_a_sample_depends_on_the_seed_and_not_on_its_batch():
    graph = nx.barabasi_albert_graph(1500, 3, seed=0)
    together = draw(graph, range(1500), [[]] * 1500).vertex_id
    assert np.array_equal(together[1400], draw(graph, [1400], [[]]).vertex_id[0])
    assert not np.array_equal(together[1400], draw(graph, [1400], [[]], seed=1).vertex_id[0])


def test_deepwalk_tells_communities_apart():
    pytest.importorskip("gensim")
    vectors = deepwalk(packed(nx.barbell_graph(15, 0)), seed=0)
    vectors -= vectors.mean(axis=0)
    assert ((vectors @ vectors[0] > 0) == (np.arange(30) < 15)).all()
