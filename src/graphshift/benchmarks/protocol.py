"""One run: draw the labels, fit without the target's, and score the finished predictions."""

import importlib
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphshift.benchmarks import authors, peers
from graphshift.benchmarks.domains import Labelled
from graphshift.benchmarks.suites import Pair, draw
from graphshift.core import labels, metrics, registry
from graphshift.core.data import subsample, take
from graphshift.core.errors import InputError, TrainingError, collect_notes
from graphshift.core.estimator import Adapter
from graphshift.core.graphs import Graphs

CONSTANT = "constant"
_EMBEDDED = 1000
Key = tuple[str, str, str, float, int]


@dataclass(frozen=True)
class Job:
    """`title` is the method as the results name it: with any settings that the user changed."""

    suite: str
    pair: Pair
    title: str
    method: str
    params: dict[str, Any]
    label_rate: float
    seed: int
    minus_one: labels.MinusOne = None
    authors_protocol: bool = False
    embed: bool = False
    plugins: tuple[str, ...] = ()

    @property
    def key(self) -> Key:
        return self.suite, self.pair.name, self.title, self.label_rate, self.seed


@dataclass
class Outcome:
    job: Job
    values: dict[str, Any] = field(default_factory=dict)
    embedding: dict[str, np.ndarray] | None = None
    failure: str | None = None


def build(method: str, params: dict[str, Any], seed: int) -> Adapter:
    model = peers.Skada(method, **params) if method in peers.NAMES else registry.make(method, **params)
    return model.set_params(random_state=seed)


def prepare(
    pair: Pair, label_rate: float, seed: int, minus_one: labels.MinusOne = None
) -> tuple[Labelled, Labelled, int]:
    """Both domains with their labels as class numbers, and the number of classes.

    The source keeps the drawn labels only; the others are -1, as are the target's missing ones.
    """
    source, target = pair.load(seed)
    encoded = labels.encode(source.y, minus_one)
    shown = draw(encoded.codes, label_rate, np.random.default_rng([seed, 0]))
    truth = labels.match(target.y, encoded.classes)
    if minus_one == "unlabelled":
        truth[labels.match(target.y, np.array([-1])) == 0] = labels.UNLABELLED
    if not ((truth >= 0) & (truth < len(encoded.classes))).any():
        raise InputError(f"{pair.name}: the target has no label that the source has")
    y = np.where(shown, encoded.codes, labels.UNLABELLED)
    return Labelled(source.X, y), Labelled(target.X, truth), len(encoded.classes)


def run(job: Job) -> Outcome:
    """Data that cannot be read stops the benchmark; a method that refuses or breaks down fails alone."""
    for module in job.plugins:
        importlib.import_module(module)
    source, target, n_classes = prepare(job.pair, job.label_rate, job.seed, job.minus_one)
    outcome = Outcome(job, {"graphs": isinstance(source.X, Graphs)})
    known = target.y >= 0
    if job.method == CONSTANT:
        truth = target.y[authors.split(len(known))[2]] if job.authors_protocol else target.y
        outcome.values |= {**metrics.constant_scores(truth[truth >= 0], n_classes), "seconds": 0.0}
        return outcome
    model = build(job.method, job.params, job.seed)
    start = time.perf_counter()
    try:
        with collect_notes():
            if job.authors_protocol:
                outcome.values |= authors.fit_and_score(model, source, target)
            else:
                proba = model.fit(source.X, source.y, target.X, minus_one="unlabelled").predict_proba(
                    target.X
                )
                outcome.values |= metrics.scores(target.y[known], proba[known])
            outcome.values["seconds"] = time.perf_counter() - start
            if hasattr(model, "signals_"):
                outcome.values["signals"] = model.signals_
            if job.embed:
                outcome.embedding = _embed(model, job.pair.load(job.seed)[0], target)
    except (InputError, TrainingError) as error:
        outcome.failure = str(error)
    if hasattr(model, "n_parameters_"):
        outcome.values["parameters"] = model.n_parameters_
    return outcome


def _embed(model: Adapter, source: Labelled, target: Labelled) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    ours, theirs = subsample(len(source.y), _EMBEDDED, rng), subsample(len(target.y), _EMBEDDED, rng)
    return {
        "source": model.embed(take(source.X, ours), "source"),
        "target": model.embed(take(target.X, theirs), "target"),
        "source_classes": labels.encode(source.y, "class").codes[ours],
        "target_classes": target.y[theirs],
    }
