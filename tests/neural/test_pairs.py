"""Non-edge sampling, edge noise, random draws and batch order."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift.neural.batch import Batch
from graphshift.neural.pairs import perturb, reconstruction_pairs
from graphshift.neural.randomness import dropout_mask, normal_noise
from graphshift.neural.sampling import Stream, source_groups
from tests.neural.graph_cases import CPU, awkward, pack

keys = st.integers(0, 2**62)
densities = st.sampled_from([0, 0.1, 0.5, 0.9, 1])
graph_lists = st.lists(
    st.builds(nx.gnp_random_graph, st.integers(1, 12), densities, st.integers(0, 99)), min_size=1, max_size=4
)


def pairs_of(pairs, graphs, g):
    """One graph's edges and sampled non-edges, and their weights."""
    rows = slice(*pairs.offsets[g : g + 2])
    nodes, weights = pairs.nodes[rows] - graphs.offsets[g], pairs.weights[rows]
    return [list(map(tuple, nodes[sign * weights > 0].tolist())) for sign in (1, -1)], weights


def arcs(graphs, indptr, indices, g):
    nodes = range(*graphs.offsets[g : g + 2])
    return [(i - nodes[0], int(j)) for i in nodes for j in indices[indptr[i] : indptr[i + 1]]]


@given(graph_lists, keys)
def test_pairs_are_all_edges_and_distinct_true_non_edges(graphs, key):
    packed = pack(graphs)
    pairs = reconstruction_pairs(packed, np.arange(len(graphs)), key)
    for g, graph in enumerate(graphs):
        (edges, non_edges), weights = pairs_of(pairs, packed, g)
        possible = set(nx.complement(graph).edges)
        assert sorted(edges) == sorted(graph.edges)
        assert set(non_edges) <= possible
        assert len(set(non_edges)) == len(non_edges) == min(len(possible), max(len(edges), len(graph)))
        assert weights[weights > 0].sum() == pytest.approx(0.5 * bool(edges))
        assert weights[weights < 0].sum() == pytest.approx(-0.5 * bool(non_edges))


def test_every_non_edge_is_equally_likely():
    graph, copies = nx.lollipop_graph(4, 6), 3000
    packed = pack([graph]).take(np.zeros(copies, int))
    pairs = reconstruction_pairs(packed, np.arange(copies), 0)
    counts = Counter(pair for g in range(copies) for pair in pairs_of(pairs, packed, g)[0][1])
    assert set(counts) == set(nx.complement(graph).edges)
    np.testing.assert_allclose(list(counts.values()), copies * len(graph.edges) / len(counts), rtol=0.1)


def test_a_huge_sparse_graph_needs_nothing_quadratic():
    n = 200_000
    pairs = reconstruction_pairs(pack([nx.path_graph(n)]), np.arange(1), 0)
    i, j = pairs.nodes[pairs.weights < 0].T
    assert len(i) == n and (j - i > 1).all() and j.max() < n


@given(graph_lists, keys, densities, densities)
def test_noise_keeps_graphs_simple_and_symmetric(graphs, key, p_add, p_drop):
    packed = pack(graphs)
    indptr, indices = perturb(packed, np.arange(len(graphs)), key, p_add, p_drop)
    for g, graph in enumerate(graphs):
        found = arcs(packed, indptr, indices, g)
        assert len(set(found)) == len(found)
        assert set(found) == {(j, i) for i, j in found}
        assert all(i != j and 0 <= j < len(graph) for i, j in found)


def test_noise_drops_and_adds_the_stated_shares_even_in_small_graphs():
    graph, copies = nx.cycle_graph(7), 3000
    packed = pack([graph]).take(np.zeros(copies, int))
    indptr, indices = perturb(packed, np.arange(copies), 3, p_add=0.1, p_drop=0.3)
    old = Counter(graph.has_edge(*arc) for g in range(copies) for arc in arcs(packed, indptr, indices, g))
    assert old[True] / len(packed.indices) == pytest.approx(0.7, abs=0.01)
    assert old[False] / len(packed.indices) == pytest.approx(0.1, abs=0.01)


def test_a_noisy_batch_still_reconstructs_the_clean_edges():
    graphs = awkward()
    noisy = Batch(pack(graphs), CPU, key=0).noisy(p_add=0.0, p_drop=1.0)
    assert len(noisy.indices) == 0
    assert (noisy.pairs().weights > 0).sum() == sum(len(graph.edges) for graph in graphs)


def test_a_graphs_draws_depend_on_its_slot_and_not_on_its_company():
    graphs = pack(awkward())
    whole, alone = Batch(graphs, CPU, key=5), Batch(graphs.take(np.array([6])), CPU, np.array([6]), key=5)
    assert pairs_of(whole.pairs(), graphs, 6)[0] == pairs_of(alone.pairs(), alone.graphs, 0)[0]
    ours, theirs = whole.noisy(0.3, 0.3), alone.noisy(0.3, 0.3)
    assert arcs(graphs, ours.indptr, ours.indices, 6) == arcs(alone.graphs, theirs.indptr, theirs.indices, 0)
    np.testing.assert_array_equal(whole.node_ids[slice(*graphs.offsets[6:8])], alone.node_ids)


def test_pooled_draws_have_the_right_distribution():
    rows = np.arange(500)
    noise = np.stack([normal_noise(key, rows, 16).tensor(CPU) for key in range(40)])
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.02)
    assert abs(np.mean(noise[:, 1:] * noise[:, :-1])) < 0.02
    assert abs(np.mean(noise[:, :, 1:] * noise[:, :, :-1])) < 0.02
    masks = np.stack([dropout_mask(key, rows, 16, 0.25).tensor(CPU) for key in range(40)])
    assert ((masks == 0).mean(), masks.mean()) == pytest.approx((0.25, 1), abs=0.01)


def test_a_stream_shows_each_example_once_a_lap_in_a_new_order():
    stream = Stream([np.arange(10)], key=0)
    laps = np.concatenate([stream.rows(step, 4) for step in range(5)]).reshape(2, 10)
    assert sorted(laps[0]) == sorted(laps[1]) == list(range(10))
    assert laps[0].tolist() != laps[1].tolist()
    np.testing.assert_array_equal(Stream([np.arange(10)], key=0).rows(3, 4), laps[1, 2:6])


def test_a_handful_of_labels_fills_half_of_every_batch_with_classes_weighted_equally():
    y = np.full(1000, -1)
    y[:4] = 0, 1, 1, 1
    stream = Stream(source_groups(y), key=0)
    assert all((y[stream.rows(step, 8)] >= 0).sum() == 4 for step in range(20))
    weights = stream.class_weights(y, 2)
    assert weights[0] == pytest.approx(3 * weights[1])
