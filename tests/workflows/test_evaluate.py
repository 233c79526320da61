import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from graphshift import DataWarning, InputError, adapt, evaluate
from graphshift.workflows.scoring import index_truth


@pytest.fixture(scope="module")
def run(tables):
    return adapt(tables / "source.csv", tables / "target.csv", tables / "run", method="dgl-rls").folder


@pytest.fixture
def truth(tables):
    return pd.read_csv(tables / "labelled.csv", dtype=str).set_index("id")["label"]


@pytest.fixture
def filled(run, truth):
    sample = pd.read_csv(run / "to-label.csv", dtype=str)
    return sample.assign(label=truth[sample["id"]].to_numpy())


def score(run, table, folder, **options):
    table.to_csv(folder / "labels.csv", index=False)
    return evaluate(run, folder / "labels.csv", **options)


def test_scores_agree_with_scikit_learn(run, tables, truth):
    scores = evaluate(run, tables / "labelled.csv")
    for name, found in (("predictions.csv", scores), ("source-only.csv", scores["source_only"])):
        table = pd.read_csv(run / name)
        assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, table["prediction"]))
        assert found["macro_f1"] == pytest.approx(
            metrics.f1_score(truth, table["prediction"], average="macro")
        )
        area = metrics.roc_auc_score(truth, table.iloc[:, 2:], multi_class="ovr")
        assert found["auc"] == pytest.approx(area, abs=1e-3)
    predicted = pd.read_csv(run / "predictions.csv")["prediction"]
    assert scores["confusion"] == metrics.confusion_matrix(truth, predicted).tolist()
    assert scores["constant"]["accuracy"] == truth.value_counts(normalize=True).max()
    assert scores["interval"]["basis"] == "all"


SAVES = {
    "labels.csv": lambda table, path: table.to_csv(path, sep=";", index=False, encoding="utf-8-sig"),
    "labels.txt": lambda table, path: table.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "labels.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2),
    "indexed.csv": lambda table, path: table.to_csv(path),
    "bare.csv": lambda table, path: table.to_csv(path, index=False, header=False),
    "noted.csv": lambda table, path: table.assign(remark="ok").iloc[:, ::-1].to_csv(path, index=False),
}


@pytest.mark.parametrize("name", SAVES)
def test_a_spreadsheet_changes_nothing(name, run, filled, tmp_path):
    clean = score(run, filled, tmp_path)
    mangled = pd.DataFrame({"ID": filled["id"].astype(int), "Label ": filled["label"].str.title()})
    SAVES[name](mangled.sort_values("ID"), tmp_path / name)
    assert evaluate(run, tmp_path / name) == clean
    assert (clean["labelled"], clean["interval"]["basis"]) == (50, "sample")


def test_labels_that_are_not_the_sample_are_not_trusted_as_one(run, truth, tmp_path):
    scores = score(run, truth[:50].reset_index(), tmp_path)
    assert scores["interval"]["basis"] == "unknown"
    assert scores["interval"]["high"] - scores["interval"]["low"] == pytest.approx(100 / 150)


def test_a_file_without_ids_must_cover_the_target(run, truth, tables, tmp_path):
    with pytest.warns(DataWarning, match="row order"):
        assert score(run, truth, tmp_path) == evaluate(run, tables / "labelled.csv")
    with pytest.raises(InputError, match="149 rows and no ids"):
        score(run, truth[1:], tmp_path)


def test_unknown_ids_are_named(run, filled, tmp_path):
    with pytest.warns(DataWarning, match="left out: 1, for 'other'"):
        scores = score(run, pd.concat([filled, filled[:1].assign(id="other")]), tmp_path)
    assert scores["labelled"] == 50


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(label=""), "no labels yet; fill some in with 'healthy'"),
        (lambda t: t.assign(id="x" + t["id"]), "none of its ids"),
        (lambda t: t.assign(label=["helthy", *t["label"][1:]]), "'helthy' looks like a slip"),
        (lambda t: t.assign(label="yes"), "not named like the source's classes"),
        (lambda t: pd.concat([t.assign(label="worn"), t.assign(label="healthy")]), "different labels"),
        (lambda t: t.rename(columns={"label": "a"}).assign(b="worn"), "--label"),
    ],
)
def test_bad_labels_name_the_file_and_the_cause(change, message, run, filled, tmp_path):
    with pytest.raises(InputError, match=rf"labels\.csv: .*{message}"):
        score(run, change(filled), tmp_path)


def test_a_run_that_was_sorted_since_is_refused(run, tables, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    pd.read_csv(run / "predictions.csv", dtype=str)[::-1].to_csv(copy / "predictions.csv", index=False)
    with pytest.raises(InputError, match="changed after the run"):
        evaluate(copy, tables / "labelled.csv")


def test_a_matrix_file_serves_as_labels(tmp_path):
    rng, y = np.random.default_rng(0), np.arange(80) % 2 * 2 - 1
    for name in ("a", "b"):
        np.savez(tmp_path / name, X=rng.normal(size=(80, 3)) + y[:, None], y=y)
    run = adapt(tmp_path / "a.npz", tmp_path / "b.npz", tmp_path / "run", method="source-only")
    assert evaluate(run.folder, tmp_path / "b.npz")["accuracy"] == np.mean(run.predictions == y) > 0.8


def test_the_meanings_of_minus_one():
    classes, labels = np.array([0, 1]), np.array([-1, 0, 1, None])
    assert index_truth(labels, classes, "unlabelled").tolist() == [-1, 0, 1, -1]
    assert index_truth(labels, classes, "class").tolist() == [2, 0, 1, -1]
    assert index_truth(np.array([-1, 1]), classes, None).tolist() == [0, 1]
    with pytest.raises(InputError, match="--minus-one"):
        index_truth(labels, classes, None)


def test_a_new_class_counts_as_an_error():
    for classes, new in (([3, 4], 9), (["type 1", "type 2"], "type 3"), (["cat", "dog"], "bird")):
        with pytest.warns(DataWarning, match="count as errors"):
            assert index_truth(np.array([*classes, new]), np.array(classes), None).tolist() == [0, 1, 2]


def test_classes_counted_from_another_start_are_not_scored():
    with pytest.raises(InputError, match="not named like"):
        index_truth(np.array([1, 2, 2]), np.array([0, 1]), None)
