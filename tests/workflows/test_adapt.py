import json
import shutil

import numpy as np
import pandas as pd
import pytest

import graphshift as gs
from graphshift.report import page
from graphshift.workflows.predict import predict

OUTPUTS = {"predictions.csv", "source-only.csv", "to-label.csv", "model.zip", "summary.json", "report.html"}


def adapt(tables, out, target="target.csv", method="dgl-rls", **options):
    return gs.adapt(tables / "source.csv", tables / target, out, method=method, **options)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_outputs_describe_the_run(tables, tmp_path):
    run = adapt(tables, tmp_path / "run", method="auto", seed=5)
    assert {file.name for file in tmp_path.rglob("*")} == {"run", *OUTPUTS}
    table, ids = (
        pd.read_csv(f, dtype={"id": str}) for f in (run.folder / "predictions.csv", tables / "target.csv")
    )
    assert list(table) == ["id", "prediction", "p_healthy", "p_misaligned", "p_worn"]
    assert table["id"].tolist() == ids["id"].tolist()
    assert table["prediction"].tolist() == run.model.predict(gs.read(tables / "target.csv")).tolist()
    np.testing.assert_allclose(table.iloc[:, 2:].sum(axis=1), 1, atol=1e-6)
    summary = json.loads((run.folder / "summary.json").read_text())
    assert summary == run.summary
    assert (summary["method"], summary["seed"], summary["params"]["random_state"]) == ("auto", 5, 5)
    assert (summary["source"]["examples"], summary["target"]["examples"], summary["scores"]) == (
        120,
        150,
        None,
    )
    estimate = summary["estimated_accuracy"]
    assert 0 <= estimate["low"] <= estimate["value"] <= estimate["high"] <= 1
    assert sum(candidate["weight"] for candidate in summary["candidates"]) == pytest.approx(1)
    sample = pd.read_csv(run.folder / "to-label.csv", dtype=str)
    assert list(sample) == ["id", "label"] and sample["label"].isna().all()
    assert len(set(sample["id"]) & set(table["id"])) == 50


def test_target_labels_only_score(tables, tmp_path):
    labelled = pd.read_csv(tables / "labelled.csv", dtype=str)
    labelled.assign(label=np.arange(150) / 7).to_csv(tables / "nonsense.csv", index=False)
    bare, scored, nonsense = (
        adapt(tables, tmp_path / n, f"{n}.csv") for n in ("target", "labelled", "nonsense")
    )
    for name in ("predictions.csv", "model.zip", "to-label.csv"):
        assert contents(bare.folder)[name] == contents(scored.folder)[name] == contents(nonsense.folder)[name]
    assert bare.summary["estimated_accuracy"] == scored.summary["estimated_accuracy"]
    assert scored.summary["scores"]["accuracy"] == np.mean(scored.predictions == labelled["label"])
    assert nonsense.summary["scores"] is None and "was not scored" in nonsense.summary["warnings"][0]


def test_source_only_predictions_are_kept(tables, tmp_path):
    adapted, plain = adapt(tables, tmp_path / "a"), adapt(tables, tmp_path / "b", method="source-only")
    kept = pd.read_csv(adapted.folder / "source-only.csv")["prediction"]
    assert kept.tolist() == plain.predictions.tolist()
    assert adapted.summary["differs_from_source_only"] == (kept != adapted.predictions).sum() > 0


def test_data_sets_may_come_from_python(tables, tmp_path):
    source, target = gs.read(tables / "source.csv"), gs.read(tables / "target.csv")
    run = gs.adapt(source, target, tmp_path / "a", method="dgl-rls")
    assert run.summary["command"] is None
    np.testing.assert_array_equal(run.proba, adapt(tables, tmp_path / "b").proba)


def test_rows_that_give_no_molecule_keep_their_place(tmp_path):
    pytest.importorskip("rdkit")
    smiles = [f"{'C' * (1 + i % 9)}{'ON'[i % 2]}" for i in range(40)]
    table = pd.DataFrame({"id": [f"m{i}" for i in range(40)], "smiles": smiles, "label": [0, 1] * 20})
    table.to_csv(tmp_path / "source.csv", index=False)
    table.loc[[0, 17, 39], "smiles"] = "C1CC(("
    table.to_csv(tmp_path / "target.csv", index=False)
    run = adapt(tmp_path, tmp_path / "run", method="source-only")
    written = pd.read_csv(run.folder / "predictions.csv", dtype=str)
    assert written["id"].tolist() == table["id"].tolist()
    assert np.flatnonzero(written["prediction"].isna()).tolist() == [0, 17, 39]
    assert written["prediction"].dropna().tolist() == table["label"].drop([0, 17, 39]).astype(str).tolist()
    assert [row["id"] for row in run.summary["target"]["skipped"]] == ["m0", "m17", "m39"]
    assert any("'m17'" in warning for warning in run.summary["warnings"])
    assert predict(run.folder, tmp_path / "target.csv", tmp_path / "again.csv") == 37
    assert (tmp_path / "again.csv").read_bytes() == contents(run.folder)["predictions.csv"]
    scores = gs.evaluate(run.folder, tmp_path / "target.csv")
    assert (scores["labelled"], scores["accuracy"]) == (37, 1)


def test_formulas_stay_text_and_still_match(tables, tmp_path):
    for name, saved in (("source", "source"), ("labelled", "target")):
        table = pd.read_csv(tables / f"{name}.csv", dtype=str)
        table.assign(id="=A" + table["id"], label="@" + table["label"]).to_csv(
            tmp_path / f"{saved}.csv", index=False
        )
    run = adapt(tmp_path, tmp_path / "run")
    for name in ("predictions.csv", "source-only.csv", "to-label.csv"):
        assert pd.read_csv(run.folder / name)["id"].str.startswith("'=A").all()
    assert pd.read_csv(run.folder / "predictions.csv")["prediction"].str.startswith("'@").all()
    assert gs.evaluate(run.folder, run.folder / "predictions.csv", label="prediction")["accuracy"] == 1
    assert gs.evaluate(run.folder, tmp_path / "target.csv")["accuracy"] == run.summary["scores"]["accuracy"]


def test_overwriting_keeps_typed_labels_and_other_files(tables, tmp_path):
    out = adapt(tables, tmp_path / "run").folder
    typed = (out / "to-label.csv").read_text().replace(",\n", ",worn\n", 3)
    (out / "to-label.csv").write_text(typed)
    (out / "mine.txt").write_text("mine")
    assert adapt(tables, out, overwrite=True).summary["spot_check"]["file"] == "to-label.csv"
    assert adapt(tables, out, overwrite=True, seed=1).summary["spot_check"]["file"] == "to-label-2.csv"
    assert (out / "to-label.csv").read_text() == typed
    assert set(contents(out)) == {*OUTPUTS, "mine.txt", "to-label-2.csv"}


def test_an_input_is_never_overwritten(tables, tmp_path):
    shutil.copy(tables / "target.csv", tmp_path / "predictions.csv")
    with pytest.raises(gs.InputError, match="is an input"):
        adapt(tables, tmp_path, tmp_path / "predictions.csv", overwrite=True)


def test_an_interrupted_run_leaves_what_was_there(tables, tmp_path, monkeypatch):
    def interrupt(summary, evidence):
        raise KeyboardInterrupt

    before = contents(adapt(tables, tmp_path / "old").folder)
    monkeypatch.setattr(page, "render", interrupt)
    for name in ("old", "new"):
        with pytest.raises(KeyboardInterrupt):
            adapt(tables, tmp_path / name, overwrite=True, seed=1)
    assert [file.name for file in tmp_path.iterdir()] == ["old"]
    assert contents(tmp_path / "old") == before


def test_only_the_first_rank_writes(tables, tmp_path, monkeypatch):
    monkeypatch.setenv("RANK", "1")
    assert adapt(tables, tmp_path / "run") is None
    assert not list(tmp_path.iterdir())
