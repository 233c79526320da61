import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import graphshift as gs


def values(by_node):
    return [value for _, value in sorted(dict(by_node).items())]


@given(st.integers(1, 25), st.floats(0, 1), st.integers(0, 100))
def test_any_graph_agrees_with_networkx(n, p, seed):
    graph = nx.gnp_random_graph(n, p, seed)
    core, rank, _, _, _, clustering, degree = gs.structural_features([graph]).T
    assert_array_equal(core, values(nx.core_number(graph)))
    assert_array_equal(degree, values(graph.degree))
    assert_allclose(clustering, values(nx.clustering(graph)))
    assert_allclose(rank, values(nx.pagerank(graph, tol=1e-12, max_iter=1000)), atol=1e-6)


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.lollipop_graph(4, 5), nx.wheel_graph(7)])
def test_hubs_and_authorities_agree_with_networkx(graph):
    graph = nx.Graph(list(graph.edges))
    ours = gs.structural_features([graph])
    for column, theirs in zip((2, 3), nx.hits(graph, nstart=dict.fromkeys(graph, 1.0)), strict=True):
        assert_allclose(ours[:, column], [theirs[node] for node in graph], atol=1e-6)


@pytest.mark.parametrize("graph", [nx.star_graph(6), nx.balanced_tree(2, 3), nx.lollipop_graph(4, 5)])
def test_eigenvector_centrality_settles_on_trees_too(graph):
    assert_allclose(
        gs.structural_features([graph])[:, 4], values(nx.eigenvector_centrality_numpy(graph)), atol=1e-6
    )


def test_a_graph_is_unaffected_by_its_company():
    graphs = [nx.path_graph(30), nx.empty_graph(1), nx.disjoint_union(nx.cycle_graph(3), nx.path_graph(2))]
    assert_array_equal(
        gs.structural_features(graphs), np.vstack([gs.structural_features([g]) for g in graphs])
    )
