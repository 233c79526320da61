import numpy as np
import pytest

from graphshift.io.csv_out import write_csv
from graphshift.report import page
from graphshift.workflows.demo_data import machine_readings


@pytest.fixture(scope="module", autouse=True)
def no_drawing():
    """Drawing takes most of a small run's time, and has tests of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(page, "render", lambda summary, evidence: "")
        yield


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """source.csv, target.csv, and the target with its labels as labelled.csv. Ids have leading zeros."""
    folder, rng = tmp_path_factory.mktemp("tables"), np.random.default_rng(0)
    write_csv(machine_readings(120, False, rng), folder / "source.csv")
    target = machine_readings(150, True, rng).assign(id=[f"{i:04}" for i in range(1001 - 150, 1001)])
    write_csv(target, folder / "labelled.csv")
    write_csv(target.drop(columns="label"), folder / "target.csv")
    return folder
