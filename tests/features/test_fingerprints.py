from collections import Counter

import networkx as nx
import numpy as np
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import graphshift as gs
from tests.examples import shapes


def subtrees(graph, depth):
    names = dict(graph.nodes(data="label"))
    found = Counter(names.values())
    for _ in range(depth):
        names = {node: (names[node], tuple(sorted(names[other] for other in graph[node]))) for node in graph}
        found.update(names.values())
    return found


def test_counts_give_the_weisfeiler_lehman_kernel():
    graphs, _ = shapes(12)
    X = gs.Fingerprints(depth=3, min_graphs=1, summaries=False).fit_transform(graphs)
    bags = [subtrees(graph, 3) for graph in graphs]
    assert_array_equal((X @ X.T).toarray(), [[sum(a[key] * b[key] for key in a) for b in bags] for a in bags])


def test_rare_subtrees_are_counted_over_both_domains():
    source, target = [nx.star_graph(3), nx.star_graph(3), nx.cycle_graph(3)], [nx.star_graph(3)]
    alone = gs.Fingerprints(depth=1, summaries=False).fit(source)
    assert (len(alone.subtrees_), len(alone.fit(source, X_target=target).subtrees_)) == (1, 3)


def test_edge_labels_tell_graphs_apart_if_asked():
    graphs = [nx.Graph([(0, 1, {"label": bond})]) for bond in ("single", "double")]
    for use, same in ((True, False), (False, True)):
        X = gs.Fingerprints(min_graphs=1, edge_labels=use).fit_transform(graphs).toarray()
        assert np.array_equal(X[0], X[1]) == same


def test_hashes_are_the_same_in_every_process():
    """Stored models hold these numbers."""
    graph = nx.Graph([(0, 1)])
    nx.set_node_attributes(graph, "C", "label")
    assert gs.Fingerprints(depth=1).fit([graph]).subtrees_.tolist() == [
        809599947829910117,
        2678746029234612568,
    ]


def test_in_a_pipeline():
    (X, y), (unseen, truth) = shapes(30), shapes(15, seed=1)
    pipeline = make_pipeline(gs.Fingerprints(), LogisticRegression(max_iter=1000)).fit(X, y)
    assert pipeline.score(unseen, truth) > 0.9
    assert len(pipeline[0].get_feature_names_out()) == pipeline[1].n_features_in_
