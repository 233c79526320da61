import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from torch_geometric.data import Data

import graphshift as gs
from graphshift.core.data import as_examples


@given(st.lists(st.tuples(st.integers(1, 8), st.floats(0, 1)), min_size=1, max_size=5), st.data())
def test_a_batch_holds_the_chosen_graphs(kinds, data):
    graphs = [nx.gnp_random_graph(n, p, seed=i) for i, (n, p) in enumerate(kinds)]
    rows = data.draw(st.lists(st.integers(0, len(graphs) - 1), min_size=1, max_size=6))
    batch = as_examples(graphs).take(np.array(rows))
    assert_array_equal(
        batch.adjacency().toarray(), nx.to_numpy_array(nx.disjoint_union_all(graphs[i] for i in rows))
    )


def test_direction_repeats_and_self_loops_make_no_difference():
    once = gs.GraphSet.from_edges([3, 1], [[0, 1], [1, 2]])
    messy = gs.GraphSet.from_edges([3, 1], [[2, 1], [1, 0], [0, 1], [0, 1], [3, 3]])
    assert_array_equal(messy.indptr, once.indptr)
    assert_array_equal(messy.indices, once.indices)
    assert once.densities.tolist() == [2 / 3, 0]


@pytest.mark.parametrize("edge", [[0, 2], [0, 4], [-1, 0]])
def test_an_edge_must_stay_in_its_graph(edge):
    with pytest.raises(gs.InputError, match="outside its graph"):
        gs.GraphSet.from_edges([2, 2], [edge])


def test_pyg_graphs_keep_their_isolated_nodes():
    x = torch.arange(6.0).reshape(3, 2)
    packed = as_examples([Data(x=x, edge_index=torch.tensor([[0, 1], [1, 0]])), Data(x=x[:1])])
    assert packed.sizes.tolist() == [3, 1]
    assert packed.degrees.tolist() == [1, 1, 0, 0]
    assert_array_equal(packed.attributes[:3], x)
