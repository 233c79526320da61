"""The rules that hold for every registered method, on every kind of data that it takes."""

import copy
import functools
import pickle
import random
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError

import graphshift as gs
from tests.examples import blobs, decorate, hide, shapes

NAMES = np.array(["=low", "mid dle", "Ünter"])
VECTOR_METHODS = [name for name, method in gs.METHODS.items() if not method.graphs_only]
CASES = [(name, "graphs") for name in gs.METHODS] + [(name, "vectors") for name in VECTOR_METHODS]


def make(name):
    model = gs.make(name, random_state=3)
    quick = {"epochs": 2, "hidden": 16, "rounds": 2} if model.graphs_only else {}
    return model.set_params(**{key: value for key, value in quick.items() if key in model.get_params()})


def domains(kind):
    if kind == "graphs":
        return *shapes(), *shapes(24, (8, 13), seed=1)
    return *blobs(), *blobs(45, shift=0.5, seed=1)


def snapshot(X):
    return (
        X.copy()
        if isinstance(X, np.ndarray)
        else [nx.node_link_data(g, edges="edges") for g in copy.deepcopy(X)]
    )


def global_state():
    numpy_state = np.random.get_state()  # noqa: NPY002
    settings = torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled(), np.geterr()
    return (
        random.getstate(),
        numpy_state[1].tolist(),
        numpy_state[2],
        torch.get_rng_state().tolist(),
        settings,
    )


@functools.cache
def fit_once(name, kind):
    X, y, target, truth = domains(kind)
    before = snapshot(X), snapshot(target), global_state()
    model = make(name).fit(X, NAMES[y], X_target=target)
    proba = model.predict_proba(target)
    after = snapshot(X), snapshot(target), global_state()
    return SimpleNamespace(**locals())


@pytest.fixture(params=CASES, ids="-".join)
def case(request):
    return fit_once(*request.param)


def test_probabilities_and_labels(case):
    assert case.proba.shape == (len(case.truth), 3)
    assert (case.proba >= 0).all()
    assert_allclose(case.proba.sum(axis=1), 1, atol=1e-6)
    assert case.model.classes_.tolist() == sorted(NAMES)
    assert_array_equal(case.model.predict(case.target), case.model.classes_[case.proba.argmax(axis=1)])
    for domain in ("source", "target"):
        assert np.isfinite(case.model.embed(case.target, domain)).all()


def test_target_labels_are_never_read_and_a_seed_repeats(case):
    both = case.X + case.target if case.kind == "graphs" else np.vstack([case.X, case.target])
    misleading = np.concatenate([NAMES[case.y], np.full(len(case.truth), "other")])
    domain = np.repeat([1, -1], [len(case.y), len(case.truth)])
    again = clone(case.model).fit(both, misleading, sample_domain=domain)
    assert_array_equal(again.predict_proba(case.target), case.proba)


def test_an_answer_does_not_depend_on_its_batch(case):
    unseen = shapes(6, (14, 17), seed=2)[0] if case.kind == "graphs" else list(blobs(6, shift=3, seed=2)[0])
    examples = [*case.target[:4], *unseen]
    together = case.model.predict_proba(examples)
    assert_allclose(together[:4], case.proba[:4], atol=1e-5)
    assert_allclose(case.model.predict_proba(examples[::-1])[::-1], together, atol=1e-5)
    assert_allclose(np.vstack([case.model.predict_proba([one]) for one in examples]), together, atol=1e-5)


@pytest.mark.parametrize("name", gs.METHODS)
def test_node_order_does_not_matter(name):
    case, rng = fit_once(name, "graphs"), np.random.default_rng(0)
    shuffled = []
    for graph in case.target:
        shuffled.append(nx.Graph())
        shuffled[-1].add_nodes_from((node, graph.nodes[node]) for node in rng.permutation(graph).tolist())
        shuffled[-1].add_edges_from(graph.edges)
    assert_allclose(case.model.predict_proba(shuffled), case.proba, atol=1e-4)


def test_a_saved_model_predicts_the_same_without_pickle(case, tmp_path, monkeypatch):
    case.model.save(tmp_path / "model.zip")
    assert sorted(zipfile.ZipFile(tmp_path / "model.zip").namelist()) == ["arrays.safetensors", "model.json"]
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.delattr(pickle, name)
    loaded = gs.load(tmp_path / "model.zip")
    monkeypatch.undo()
    assert loaded.get_params() == case.model.get_params()
    assert_array_equal(loaded.predict_proba(case.target), case.proba)
    assert_array_equal(loaded.predict(case.target), case.model.predict(case.target))


def test_inputs_and_global_state_are_left_alone(case):
    np.testing.assert_equal(case.after, case.before)


def test_a_clone_is_unfitted(case):
    fresh = clone(case.model)
    assert is_classifier(fresh)
    assert fresh.get_params() == case.model.get_params()
    with pytest.raises(NotFittedError):
        fresh.predict(case.target)


def test_one_label_per_class_and_minus_one_as_a_class(case):
    y = hide(np.where(case.y == 0, -1, 1), keep=0)
    model = clone(case.model).fit(case.X, y, X_target=case.target)
    assert model.classes_.tolist() == [-1, 1]
    assert np.isfinite(model.predict_proba(case.target)).all()


def test_a_target_of_one_example(case):
    model = clone(case.model).fit(case.X, case.y, X_target=case.target[:1])
    assert np.isfinite(model.predict_proba(case.target)).all()


@pytest.mark.parametrize("name", gs.METHODS)
def test_edgeless_one_node_and_complete_graphs_anywhere(name):
    rng = np.random.default_rng(0)
    odd = [decorate(graph, 0, rng) for graph in (nx.empty_graph(1), nx.empty_graph(4), nx.complete_graph(5))]
    X, y = shapes(9)
    X, y = [*odd, *X[:4], *odd, *X[4:], *odd[::-1]], [0, 1, 2, *y[:4], 0, 1, 2, *y[4:], 2, 1, 0]
    model = make(name).fit(X, y, X_target=X[::-1])
    proba = model.predict_proba(X)
    assert np.isfinite(proba).all()
    assert_allclose(proba[-3:][::-1], proba[:3], atol=1e-5)
    assert_allclose(model.predict_proba(odd[:1]), proba[:1], atol=1e-5)


@pytest.mark.parametrize("name", gs.METHODS)
def test_a_node_label_first_seen_at_prediction(name):
    graph = shapes(1, seed=5)[0][0]
    graph.nodes[0]["label"] = "Xe"
    assert np.isfinite(fit_once(name, "graphs").model.predict_proba([graph])).all()


@pytest.mark.parametrize("name", VECTOR_METHODS)
def test_easy_data_is_learned(name):
    case = fit_once(name, "vectors")
    assert np.mean(case.model.predict(case.target) == NAMES[case.truth]) > 0.85


@pytest.mark.parametrize("name", VECTOR_METHODS)
def test_columns_match_by_name_and_nothing_is_dropped_in_silence(name):
    X, y, target, _ = domains("vectors")
    ours, theirs = (pd.DataFrame(part, columns=list("abcdef")).assign(site="x") for part in (X, target))
    ours.loc[::2, "site"], theirs.loc[::3, "site"], theirs.loc[0, "a"] = "y", "z", np.nan
    model = make(name).fit(ours, y, X_target=theirs.iloc[:, ::-1])
    renamed = theirs.iloc[:, ::-1].rename(columns=lambda column: f" {column.upper()}")
    assert_array_equal(model.predict_proba(renamed), model.predict_proba(theirs))
    with pytest.warns(gs.DataWarning, match="extra"):
        model.predict(theirs.assign(extra=1))
    with pytest.raises(gs.InputError, match="'b'"):
        model.predict(theirs.drop(columns="b"))


@pytest.mark.parametrize("name", VECTOR_METHODS)
def test_wide_sparse_text(name):
    rng = np.random.default_rng(0)
    y = np.arange(80) % 2
    words = np.where(rng.random((80, 30)) < 0.5, rng.integers(20, size=(80, 30)) + 20 * y[:, None], -1)
    words = np.where(words < 0, rng.integers(100_000, size=words.shape), words)
    X = sparse.csr_array((np.ones(words.size), (np.repeat(np.arange(80), 30), words.ravel())), (80, 100_000))
    assert make(name).fit(X[:50], y[:50], X_target=X[50:]).score(X[50:], y[50:]) > 0.8


@pytest.mark.parametrize("name", VECTOR_METHODS)
def test_constant_columns(name):
    model = make(name).fit(np.ones((12, 3)), np.arange(12) % 2, X_target=np.ones((12, 3)))
    assert np.isfinite(model.predict_proba(np.ones((2, 3)))).all()


def test_help_and_the_vector_methods_do_not_import_torch():
    script = f"""
import sys, numpy as np, graphshift as gs, graphshift.cli
graphshift.cli.main(["--help"])
X = np.random.default_rng(0).normal(size=(30, 3))
for name in {VECTOR_METHODS}:
    gs.make(name).fit(X, X[:, 0] > 0, X_target=X).predict(X)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
