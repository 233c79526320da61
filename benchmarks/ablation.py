"""What each part of `auto` is worth: the same fit, with one part taken out at a time.

Resumable. `publish.py` turns the results into the table in docs/auto.md.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn import datasets

from graphshift.auto import clusters, learners, shares
from graphshift.auto.panel import Panel, convene, estimate_shares
from graphshift.auto.trials import Sample
from graphshift.auto.weighing import blend
from graphshift.benchmarks import suites
from graphshift.benchmarks.domains import Domain, Labelled
from graphshift.benchmarks.protocol import Job, Outcome, prepare
from graphshift.benchmarks.results import Results
from graphshift.core import metrics
from graphshift.core.data import subsample
from graphshift.core.estimator import Task

VECTORS = ("office-caltech", "reuters", "digits", "amazon-reviews", "heart")


def bundled_half(name: str, half: int) -> Labelled:
    data = Labelled(*getattr(datasets, f"load_{name}")(return_X_y=True))
    return data.take(np.random.default_rng(0).permutation(len(data.y))[half::2])


def easy_suite() -> suites.Suite:
    """Halves of scikit-learn's bundled data: well-separated classes whose shares alone change."""
    pairs = [
        suites.Pair(f"{name} {first}", *(Domain(name, bundled_half, (name, h)) for h in (first, 1 - first)))
        for name, first in product(("breast_cancer", "digits", "wine"), (0, 1))
    ]
    return suites.in_form(suites.Suite("easy", tuple(pairs)), "skewed")


def variants(sample: Sample) -> Iterator[tuple[str, np.ndarray]]:
    taught = learners.taught_learners(sample)
    panel = convene(sample, taught, None)
    supervised = panel.trials[: -len(taught)]

    def decide(panel: Panel, weights: np.ndarray | None = None) -> np.ndarray:
        scores = blend(
            [trial.target for trial in panel.trials], panel.weights() if weights is None else weights
        )
        return shares.balanced(scores, panel.target_shares)

    def retaught(taught=taught, target_shares=None, rounds=learners.TARGET_ROUNDS) -> np.ndarray:
        if target_shares is None:
            target_shares = estimate_shares(sample, supervised, taught, panel.shift)
        trials = supervised + [each.teach_target(target_shares, rounds) for each in taught]
        return decide(replace(panel, trials=trials, target_shares=target_shares))

    for trial in panel.trials:
        yield (
            f"the {trial.name} candidate",
            decide(replace(panel, trials=[t for t in panel.trials if t is not trial])),
        )
    yield "weighing", decide(panel, np.ones(len(panel.trials)))
    yield "estimating class shares", retaught(target_shares=sample.shares)
    yield "self-training on the target", retaught(rounds=0)
    yield "self-training on the source", retaught(learners.taught_learners(sample, rounds=0))
    yield "smoothing over neighbours", retaught(learners.taught_learners(sample, pull=0.0))
    if not sample.graphs:
        nothing = np.zeros(sample.task.n_classes)
        for name, module, function, stand_in in (
            ("shares from drift", shares, "from_drift", lambda *_: nothing),
            ("shares from shape", shares, "from_shape", lambda *_: nothing),
            ("shares from clusters", clusters, "settle", lambda scores, layout, favoured, rival: favoured),
        ):
            with mock.patch.object(module, function, stand_in):
                yield name, retaught()
        yield "shares from source-only", retaught(target_shares=learners.estimate_shares(sample, taught))
    yield "nothing", decide(panel)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results/ablation")
    results = Results(parser.parse_args().out)
    done = results.open()
    chosen = [suites.find(name, form) for form in (None, "skewed") for name in VECTORS]
    for suite in [*chosen, easy_suite(), *map(suites.find, ("tu-density", "herg", "influence"))]:
        # Of each skewed task's two thinnings, one is run at each label rate.
        for (index, pair), rate in product(enumerate(suite.pairs), (0.05, 1.0)):
            skipped = pair.thin is not None and (pair.thin + index // 2 + (rate == 1)) % 2
            skipped = skipped or (suite.name == "herg" and rate == 1)  # minutes a task
            if skipped or (suite.name, pair.name, "nothing", rate, 0) in done:
                continue
            source, target, n_classes = prepare(pair, rate, 0)
            target = target.take(subsample(len(target.y), 4000, np.random.default_rng(0)))
            for name, proba in variants(Sample(Task(source.X, source.y, target.X, n_classes, 0), 1.0)):
                job = Job(suite.name, pair, name, "auto", {}, rate, 0)
                if job.key not in done:
                    results.append(Outcome(job, metrics.scores(target.y, proba) | {"seconds": None}))


if __name__ == "__main__":
    main()
