"""Two gloo processes under torchrun, on loopback, against one process."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.neural.graph_cases import NEURAL
from tests.neural.torchrun_worker import results


@pytest.fixture(scope="module")
def alone():
    return results()


@pytest.fixture(scope="module")
def folder(alone, tmp_path_factory):
    """Asks for `alone` so that the kernels are compiled once, before the workers start."""
    folder = tmp_path_factory.mktemp("torchrun")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    subprocess.run(
        [sys.executable, "-m", *launcher, "-m", "tests.neural.torchrun_worker", folder],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"},
        check=True,
        timeout=600,
    )
    return folder


@pytest.fixture(scope="module")
def ranks(folder):
    return [dict(np.load(folder / f"{rank}.npz")) for rank in range(2)]


@pytest.mark.parametrize("name", NEURAL)
def test_an_update_equals_the_single_process_one(name, alone, ranks):
    assert alone[f"{name} share"] == 1
    for rank in ranks:
        assert 0.4 < rank[f"{name} share"] < 0.6
        np.testing.assert_allclose(rank[f"{name} gradient"], alone[f"{name} gradient"], rtol=1e-3, atol=1e-5)
        np.testing.assert_allclose(rank[name], alone[name], atol=1e-4)


@pytest.mark.parametrize("name", [*NEURAL, "unseeded"])
def test_every_process_ends_with_the_same_model(name, ranks):
    np.testing.assert_array_equal(ranks[0][name], ranks[1][name])


def test_the_first_process_alone_keeps_the_checkpoint_and_all_resume_from_it(folder, ranks):
    assert [path.name for path in folder.glob("checkpoint-*")] == ["checkpoint-0"]
    for rank in ranks:
        assert rank["epochs after resuming"] == 1
        np.testing.assert_array_equal(rank["resumed"], rank["dnan"])


def test_processes_with_different_data_all_stop(ranks):
    assert all("different data" in str(rank["refusal"]) for rank in ranks)
