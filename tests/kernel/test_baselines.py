"""Each baseline's own mechanism, against its formulas written out plainly."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

import graphshift as gs
from graphshift.kernel.classifiers import Forest, grow_forest
from graphshift.kernel.gfk import geodesic_flow
from graphshift.kernel.gsl import GuidedSubspace, shrink_singular_values
from graphshift.kernel.jgsa import CoupledProjections, class_scatter
from graphshift.kernel.linalg import gaussian, scatter
from graphshift.kernel.subspace import TransferComponents, marginal_difference
from tests.examples import blobs

(SOURCE, Y), (TARGET, TRUTH) = blobs(30), blobs(24, shift=1.0, seed=1)
BOTH = np.vstack([SOURCE, TARGET])


def assert_same_directions(A, B):
    assert_allclose(np.abs((normalize(A, axis=0) * normalize(B, axis=0)).sum(axis=0)), 1, atol=1e-6)


@pytest.mark.parametrize("g", [np.full(54, 0.5), np.linspace(0.5, 3, 54)], ids=["tca", "tjm"])
def test_transfer_components_solve_the_generalised_eigenproblem(g):
    K, e, H = BOTH @ BOTH.T, marginal_difference(30, 24), np.eye(54) - 1 / 54
    M = e @ e.T / np.linalg.norm(e @ e.T)
    plain = linalg.eigh(K @ H @ K, K @ M @ K + np.diag(g))[1][:, :-4:-1]
    assert_same_directions(TransferComponents(BOTH).solve(e, 1 / g if np.ptp(g) else 1 / g[0], 3), plain)


def test_refining_on_wide_data_finds_the_same_directions():
    X = np.random.default_rng(0).normal(size=(54, 40)) * 0.8 ** np.arange(40)
    problem, e = TransferComponents(X), marginal_difference(30, 24)
    for g in (np.linspace(0.5, 3, 54), np.linspace(3, 0.5, 54)):
        cosines = (problem.solve(e, 1 / g, 2) * problem.solve(e, 1 / g, 8)[:, :2]).sum(axis=0)
        assert_allclose(np.abs(cosines), 1, atol=1e-3)


def test_tca_brings_the_means_together():
    def gap(ours, theirs):
        return (
            np.linalg.norm(ours.mean(axis=0) - theirs.mean(axis=0))
            / np.vstack([ours, theirs]).std(axis=0).mean()
        )

    model = gs.TCA(n_components=2, scaling="none").fit(SOURCE, Y, TARGET)
    assert gap(model.embed(SOURCE, "source"), model.embed(TARGET)) < gap(SOURCE, TARGET) / 5


def test_tjm_turns_source_examples_down():
    once, often = (
        gs.TJM(2, iterations=n, scaling="none").fit(SOURCE, Y, TARGET).source_weights_ for n in (1, 10)
    )
    assert np.median(often / often.max()) < np.median(once / once.max()) / 2


def test_bda_matches_each_class_where_the_overall_means_agree():
    (ours, y), (theirs, truth) = blobs(90), blobs(90, seed=1)
    ours[:, -1] += 2 * (y - 1)

    def gap(balance):
        model = gs.BDA(3, balance, scaling="none").fit(ours, y, theirs)
        a, b = model.embed(ours, "source"), model.embed(theirs)
        return sum(np.linalg.norm(a[y == c].mean(axis=0) - b[truth == c].mean(axis=0)) for c in range(3))

    assert gap(0.9) < gap(0.0) / 2


def test_gfk_integrates_the_projectors_along_the_geodesic():
    rng = np.random.default_rng(0)
    start, end = (np.linalg.qr(rng.normal(size=(7, 2)))[0] for _ in range(2))
    U, tangents, Vt = np.linalg.svd((end - start @ start.T @ end) @ np.linalg.inv(start.T @ end), False)
    angles = np.arctan(tangents) * ((np.arange(500) + 0.5) / 500)[:, None]
    path = [start @ Vt.T * np.cos(angle) + U * np.sin(angle) for angle in angles]
    W = geodesic_flow(start, end)
    assert_allclose(W @ W.T, np.mean([basis @ basis.T for basis in path], axis=0), atol=1e-5)


def test_jgsa_solves_the_coupled_eigenproblem():
    (within, between), one = class_scatter(SOURCE, Y), np.eye(6)
    assert_allclose(within + between @ between.T, scatter(SOURCE))
    V = np.random.default_rng(0).normal(size=(12, 2))
    smallest = V @ V.T + np.block([[one + 0.1 * within, -one], [-one, 2 * one]])
    largest = linalg.block_diag(0.1 * between @ between.T, scatter(TARGET))
    plain = linalg.eigh(largest, smallest)[1][:, :-4:-1]
    assert_same_directions(CoupledProjections(SOURCE, Y, TARGET, 0.1).solve(V, 3), plain)


def test_tkl_keeps_the_targets_eigenvectors():
    model = gs.TKL(n_components=4, scaling="none").fit(SOURCE, Y, TARGET)
    assert_same_directions(
        model.embed(TARGET), np.linalg.eigh(gaussian(TARGET, TARGET, model.gamma_))[1][:, :-5:-1]
    )


def test_gsl_in_low_rank_form_takes_the_papers_steps():
    problem = GuidedSubspace(SOURCE, Y, TARGET, 0.1, 17)
    Xs, Xt, X, one = SOURCE.T, TARGET.T, BOTH.T, np.eye(6)
    codes = 2 * np.eye(3)[np.concatenate([Y, TRUTH])].T - 1
    M, mu, Ps = np.ones_like(codes), 0.1, problem.start
    Z = L = U = np.zeros((30, 24))
    for _ in range(5):
        right = X @ (codes * M).T + 2 * Xt @ Z.T @ Xs.T @ Ps + 34 * Ps
        Pt = np.linalg.solve(2 * Xt @ Xt.T + X @ X.T + 34 * one, right)
        M = np.maximum(codes * (Pt.T @ X), 0)
        Z = np.linalg.solve(
            mu * np.eye(30) + 2 * Xs.T @ Ps @ Ps.T @ Xs, mu * L - U + 2 * Xs.T @ Ps @ Pt.T @ Xt
        )
        L = shrink_singular_values(Z + U / mu, 0.1 / mu)
        U, mu = U + mu * (Z - L), mu * 1.01
        Ps = np.linalg.solve(Xs @ Z @ Z.T @ Xs.T + 17 * one, (Xs @ Z @ Xt.T + 17 * one) @ Pt)
    assert_allclose(problem.solve(TRUTH, 5), Pt, atol=1e-7)


@pytest.mark.parametrize("name", ["tca", "tjm", "bda", "jgsa", "gfk", "gsl", "tkl"])
def test_cubic_methods_refuse_large_data_with_advice(name):
    X = np.broadcast_to(np.zeros(128), (100_000, 128))
    with pytest.raises(gs.InputError, match=r"too many .* Use auto or dgl-rls"):
        gs.make(name).fit(X, np.arange(len(X)) % 2, X)


def test_the_yardstick_on_narrow_data():
    X = SOURCE.copy()
    X[::4, 0] = np.nan
    plain = make_pipeline(
        SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(class_weight="balanced")
    )
    assert_allclose(
        gs.SourceOnly().fit(X, Y, TARGET).predict_proba(X), plain.fit(X, Y).predict_proba(X), atol=1e-6
    )


def test_the_yardstick_on_counts():
    counts = np.random.default_rng(0).poisson(0.5, (54, 60))
    rows = TfidfTransformer().fit_transform(np.sqrt(counts))
    plain = LogisticRegression(C=10, class_weight="balanced").fit(rows[:30], Y)
    ours = gs.SourceOnly().fit(counts[:30], Y, counts[30:])
    assert_allclose(ours.predict_proba(counts[30:]), plain.predict_proba(rows[30:]), atol=1e-6)


def test_the_yardstick_on_graphs():
    graphs = [nx.gnp_random_graph(7, 0.3, seed) for seed in range(54)]
    prints = gs.Fingerprints(edge_labels=False, summaries=False).fit(graphs[:30], X_target=graphs[30:])
    X = prints.transform(graphs).toarray()
    linear = LogisticRegression(C=10, class_weight="balanced").fit(normalize(np.sqrt(X[:30])), Y)
    forest = RandomForestClassifier(class_weight="balanced", random_state=0).fit(X[:30], Y)
    plain = (linear.predict_proba(normalize(np.sqrt(X[30:]))) + forest.predict_proba(X[30:])) / 2
    assert_allclose(
        gs.SourceOnly().fit(graphs[:30], Y, graphs[30:]).predict_proba(graphs[30:]), plain, atol=1e-5
    )


def test_out_of_bag_votes_agree_with_scikit_learn():
    fitted = grow_forest(SOURCE, Y, 0, oob_score=True)
    assert_allclose(
        Forest(fitted).out_of_bag(SOURCE, np.arange(30)), fitted.oob_decision_function_, atol=1e-6
    )
