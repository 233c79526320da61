import io
from dataclasses import replace

import matplotlib
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import sparse, stats

import graphshift as gs
from graphshift.core.data import as_examples, row_ids
from graphshift.report import drawings, figures, page
from graphshift.report.evidence import SAMPLE, Doubtful, gather
from graphshift.report.measures import Measures, measure

VALUES = st.lists(st.integers(0, 5), min_size=1, max_size=30)


def evidence_for(source, target, assessment):
    y = np.arange(source.shape[0]) % 3
    source, target = (gs.Dataset(X, y, row_ids(X.shape[0]), "test") for X in (source, target))
    model = gs.SourceOnly().fit(source, X_target=target)
    return gather(model, source, target, model.predict_proba(target), assessment)


@given(VALUES, VALUES)
def test_the_distance_is_kolmogorov_smirnov(ours, theirs):
    measures = Measures(["x"], np.array(ours, float)[:, None], np.array(theirs, float)[:, None])
    assert measures.distances()[0] == pytest.approx(stats.ks_2samp(ours, theirs).statistic, abs=1e-12)


def test_moved_and_missing_columns_come_first():
    source, target = np.random.default_rng(0).normal(size=(2, 300, 5))
    target[:, 3] += 3
    target[:150, 1] = np.nan
    assert measure(source, target).most_moved(2).tolist() == [3, 1]


def test_graph_statistics_agree_with_networkx():
    graphs = [nx.empty_graph(1), nx.disjoint_union(nx.cycle_graph(4), nx.path_graph(3)), nx.complete_graph(5)]
    measures = measure(as_examples(graphs), as_examples(graphs[::-1]))
    found = dict(zip(measures.names, measures.source.T.tolist(), strict=True))
    assert found["connected components"] == list(map(nx.number_connected_components, graphs))
    assert found["independent cycles"] == [len(nx.cycle_basis(graph)) for graph in graphs]
    assert found["share of nodes with one neighbour"] == pytest.approx([0, 2 / 7, 0])


def test_the_least_certain_examples_are_shown(marked_up):
    shown = [example.choices[0][1] for example in marked_up.evidence.doubtful]
    assert shown == np.sort(marked_up.proba.max(axis=1))[:12].tolist()


@pytest.mark.filterwarnings("ignore:Glyph")
def test_figures_are_free_standing_and_leave_settings_alone(marked_up):
    settings = matplotlib.rcParams.copy()
    drawn = marked_up.figures()
    assert list(drawn) == ["shift", "class_shares", "projection"]
    assert all(isinstance(figure, Figure) and figure.canvas.manager is None for figure in drawn.values())
    drawn["class_shares"].savefig(io.BytesIO(), format="png")
    written = (marked_up.folder / "report.html").read_text(encoding="utf-8")
    assert page.render(marked_up.summary, marked_up.evidence) == written
    assert dict.items(matplotlib.rcParams) == dict.items(settings)


def test_wide_sparse_data_is_sampled_in_both_directions(marked_up):
    source, target = (sparse.random_array((900, 50_000), density=2e-4, rng=i, format="csr") for i in (0, 1))
    assert evidence_for(source, target, marked_up.assessment).measures.source.shape == (SAMPLE, 1000)


@pytest.mark.parametrize("target", [np.ones((1, 1)), np.full((5, 1), np.nan)])
def test_degenerate_data_still_draws(target, marked_up):
    evidence = evidence_for(np.ones((6, 1)), target, marked_up.assessment)
    assert np.isfinite(evidence.projection.before).all() and np.isfinite(evidence.projection.after).all()
    assert "projection-figure" in page.render(marked_up.summary, evidence)


def test_the_page_stays_under_3_mb_when_everything_is_large(marked_up):
    rng, long = np.random.default_rng(0), "<" * 10_000
    evidence = evidence_for(*rng.normal(size=(2, 2000, 8)), marked_up.assessment)
    dense = as_examples([nx.gnp_random_graph(300, 0.5, seed=0)])
    doubtful = [Doubtful(long, [(long, 0.5)] * 2, dense, None, {})] * 12
    evidence = replace(evidence, doubtful=doubtful, history={str(i): rng.random(10**5) for i in range(20)})
    target = marked_up.summary["target"] | {"skipped": [{"id": long, "reason": long}] * 10**4}
    summary = marked_up.summary | {"warnings": [long] * 10**4, "target": target}
    assert len(page.render(summary, evidence).encode()) < 3_000_000


def test_an_estimate_that_the_labels_contradict_is_called_out(marked_up, monkeypatch):
    monkeypatch.setattr(page, "_data_url", lambda figure: "")
    for low, high, called_out in ((0.0, 1.0, False), (0.0, 0.1, True)):
        summary = marked_up.summary | {"estimated_accuracy": {"value": 0.05, "low": low, "high": high}}
        assert ("estimate to be too low" in page.render(summary, marked_up.evidence)) == called_out


def test_odd_graphs_are_drawn_and_large_ones_cut():
    panel = Figure().add_subplot()
    assert drawings.draw_graph(panel, as_examples([nx.empty_graph(1)])).startswith("1 node,")
    assert drawings.draw_graph(panel, as_examples([nx.empty_graph(500)])).startswith("part of 500 nodes")
    assert drawings.draw_graph(panel, as_examples([nx.star_graph(5000)])).startswith("part of 5,001 nodes")
    assert len(panel.lines[-1].get_xdata()) == drawings.MAX_NODES


def test_molecules_show_their_bonds_and_heteroatoms():
    pytest.importorskip("rdkit")
    panel = Figure().add_subplot()
    drawings.draw_molecule(panel, "N#Cc1ccccc1C(=O)[O-].[NH4+]")
    assert sorted(text.get_text() for text in panel.texts) == ["N", "NH₄⁺", "O", "O⁻"]
    assert len(panel.collections[0].get_segments()) == 3 + 1 + 9 + 1 + 2 + 1


def test_training_curves_show_each_loss():
    drawn = figures.training({"class": [3.0, 2.0], "entropy": [1.0, 0.5]})
    assert [panel.lines[0].get_ydata().tolist() for panel in drawn.axes] == [[3, 2], [1, 0.5]]
