"""`tca` and `tjm` against skada's on office-caltech, and the time that `auto` takes on each task.

skada gets the same preprocessed rows, kernel, components and iterations, and the same nearest-neighbour
classifier; its time leaves the preprocessing out, and ours includes it.
"""

import argparse
import time
import warnings

import numpy as np
import skada
from sklearn.neighbors import KNeighborsClassifier

import graphshift as gs
from graphshift.benchmarks.protocol import prepare
from graphshift.benchmarks.suites import SUITES

TJM = {"kernel": "linear", "n_components": 20, "tradeoff": 1.0, "max_iter": 10}
PEERS = {
    "tca": lambda: skada.TransferComponentAnalysisAdapter(kernel="linear", n_components=30, mu=1.0),
    "tjm": lambda: skada.TransferJointMatchingAdapter(**TJM, tol=0),
    "tjm, skada stopping early": lambda: skada.TransferJointMatchingAdapter(**TJM),
}


def ours(method, source, target):
    start = time.perf_counter()
    model = gs.make(method).fit(source.X, source.y, target.X)
    accuracy = model.score(target.X, target.y)
    return model, time.perf_counter() - start, accuracy


def theirs(method, model, source, target):
    X = np.vstack([model.scaler_.transform(source.X, "source"), model.scaler_.transform(target.X, "target")])
    n, start = len(source.y), time.perf_counter()
    adapted = np.real(PEERS[method]().fit_transform(X, sample_domain=np.where(np.arange(len(X)) < n, 1, -1)))
    accuracy = KNeighborsClassifier(1).fit(adapted[:n], source.y).score(adapted[n:], target.y)
    return time.perf_counter() - start, accuracy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="compare with skada on every nth task")
    every = parser.parse_args().every
    warnings.simplefilter("ignore")
    tasks = [prepare(pair, 1.0, 0)[:2] for pair in SUITES["office-caltech"].pairs]
    for method in PEERS:
        rows = []
        for source, target in tasks[::every]:
            model, *measured = ours(method[:3], source, target)
            rows.append([*measured, *theirs(method, model, source, target)])
        seconds, accuracy, peer_seconds, peer_accuracy = np.mean(rows, axis=0)
        print(
            f"{method}: {seconds:.2f} s a task (accuracy {accuracy:.3f}), skada {peer_seconds:.2f} s "
            f"({peer_accuracy:.3f}): {peer_seconds / seconds:.1f} times as fast",
            flush=True,
        )
    for name in ("office-caltech", "tu-density"):
        times = [ours("auto", *prepare(pair, 1.0, 0)[:2])[1] for pair in SUITES[name].pairs]
        print(f"auto on {name}: {np.mean(times):.1f} s a task, at most {max(times):.1f} s", flush=True)


if __name__ == "__main__":
    main()
