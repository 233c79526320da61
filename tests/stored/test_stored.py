"""What a release stored must open, and answer the same, in every later one."""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import graphshift as gs
from graphshift.core.model_file import FORMAT
from graphshift.workflows.predict import predict

pytestmark = pytest.mark.filterwarnings("ignore::graphshift.DataWarning")


@pytest.fixture(scope="module", params=range(1, FORMAT + 1))
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(Path(__file__).parent / f"format-{request.param}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def test_stored_models_predict_what_they_did(stored, tmp_path):
    models = sorted(stored.glob("*.zip"))
    assert len(models) > 20
    for model in models:
        predict(model, stored / f"target{model.suffixes[0]}", tmp_path / "now.csv")
        now, then = pd.read_csv(tmp_path / "now.csv"), pd.read_csv(model.with_suffix(".out"))
        pd.testing.assert_frame_equal(now, then, atol=1e-3, obj=model.name)


def test_a_stored_run_can_be_evaluated(stored):
    then = json.loads((stored / "run/summary.json").read_text())["scores"]
    assert gs.evaluate(stored / "run", stored / "target.csv")["confusion"] == then["confusion"]
