import numpy as np
import pytest

import graphshift as gs
from graphshift.workflows.demo_data import machine_readings

MARKUP = {
    "healthy": "<img src=x onerror=alert(1)>",
    "worn": '"></td><script>alert(2)</script>',
    "misaligned": r"$\frac$ 猫 {{7*7}}",
}


@pytest.fixture(scope="session")
def marked_up(tmp_path_factory):
    """A run with markup in its classes, ids, columns, categories and file name."""
    folder, rng = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    for name, shifted in (("source.csv", False), ("&lt;target.csv", True)):
        table = machine_readings(100, shifted, rng).rename(columns={"temperature": "<b>$_$\x01</b>"})
        table = table.assign(id="<i>" + table["id"], label=table["label"].map(MARKUP), site=f"<u>{name}")
        table.to_csv(folder / name, index=False)
    return gs.adapt(folder / "source.csv", folder / "&lt;target.csv", folder / "run")
