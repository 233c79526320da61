import os
import sys

import pandas as pd
from distributed import LocalCluster

import graphshift as gs

SABOTEUR = '''
import os, signal, sys
from pathlib import Path
import graphshift as gs

class Saboteur(gs.SourceOnly):
    """Kills the first worker that runs it with seed 1."""

    def _fit(self, task):
        mark = Path(__file__).with_name("killed")
        if task.seed == 1 and os.getpid() != {parent} and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        super()._fit(task)

gs.register("saboteur", Saboteur)
'''


def scores(folder):
    runs = pd.read_csv(folder / "results.csv").drop(columns="seconds")
    return runs.sort_values(["task", "method", "seed"], ignore_index=True)


def test_local_processes_give_the_same_results(labs, tmp_path):
    for jobs in (1, 2):
        gs.benchmark(labs, tmp_path / str(jobs), methods=["rls"], seeds=2, label_rates=[0.2], jobs=jobs)
    pd.testing.assert_frame_equal(scores(tmp_path / "1"), scores(tmp_path / "2"))


def test_a_cluster_that_loses_a_worker_loses_and_doubles_nothing(labs, tmp_path, monkeypatch):
    (tmp_path / "saboteur.py").write_text(SABOTEUR.format(parent=os.getpid()))
    monkeypatch.syspath_prepend(tmp_path)
    options = {"methods": ["saboteur"], "seeds": 4, "label_rates": [0.2], "plugins": ["saboteur"]}
    try:
        gs.benchmark(labs, tmp_path / "here", **options)
        with LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster:
            gs.benchmark(labs, tmp_path / "there", scheduler=cluster.scheduler_address, **options)
    finally:
        gs.METHODS.pop("saboteur", None)
        sys.modules.pop("saboteur", None)
    assert (tmp_path / "killed").exists()
    pd.testing.assert_frame_equal(scores(tmp_path / "here"), scores(tmp_path / "there"))
