import numpy as np
import pandas as pd
import pytest

import graphshift as gs
from graphshift.io import frames
from graphshift.io.csv_out import write_csv
from graphshift.workflows.demo_data import machine_readings
from graphshift.workflows.predict import predict


@pytest.fixture(scope="module")
def run(tables):
    write_csv(machine_readings(9000, True, np.random.default_rng(1)), tables / "long.csv")
    return gs.adapt(tables / "source.csv", tables / "long.csv", tables / "run", method="source-only").folder


@pytest.mark.parametrize("chunk_rows", [1000, 4096, 5000])
def test_streaming_repeats_the_run_in_the_same_batches(chunk_rows, run, tables, tmp_path, monkeypatch):
    batches, original = [], gs.SourceOnly._proba
    monkeypatch.setattr(frames, "CHUNK_ROWS", chunk_rows)
    monkeypatch.setattr(gs.SourceOnly, "_proba", lambda self, X: batches.append(len(X)) or original(self, X))
    assert predict(run / "model.zip", tables / "long.csv", tmp_path / "again.csv") == 9000
    assert (tmp_path / "again.csv").read_bytes() == (run / "predictions.csv").read_bytes()
    assert batches == [4096, 4096, 808]


def test_a_fault_late_in_the_file_leaves_the_old_output(run, tables, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "CHUNK_ROWS", 4096)
    (tmp_path / "bad.csv").write_text((tables / "long.csv").read_text() + "one,two\n")
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(gs.InputError, match=r"bad\.csv: line 9002"):
        predict(run, tmp_path / "bad.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_missing_column_is_named_with_its_file(run, tables, tmp_path):
    pd.read_csv(tables / "target.csv").drop(columns="torque").to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(gs.InputError, match=r"new\.csv: .*'torque'"):
        predict(run, tmp_path / "new.csv", tmp_path / "out.csv")


def test_inputs_are_never_overwritten(run, tables):
    for out in (tables / "long.csv", run / "model.zip"):
        with pytest.raises(gs.InputError, match="one of the inputs"):
            predict(run, tables / "long.csv", out)
