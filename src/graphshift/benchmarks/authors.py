"""The DNAN authors' protocol, which lets target labels choose the epoch and the threshold.

It exists to compare with their tables. No user can reach its scores, and only the benchmark calls it.
"""

from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve

from graphshift.benchmarks.domains import Labelled
from graphshift.core import metrics
from graphshift.core.errors import InputError
from graphshift.core.estimator import Adapter

MARK = "(uses target labels)"


def split(count: int) -> list[np.ndarray]:
    """Training, validation and test rows: 75, 12.5 and 12.5%, shuffled as the authors do."""
    return np.split(np.random.RandomState(27).permutation(count), [int(0.75 * count), int(0.875 * count)])


def best_threshold(truth: np.ndarray, score: np.ndarray) -> tuple[float, float]:
    """The highest binary F1 that any threshold gives, and that threshold."""
    precision, recall, thresholds = precision_recall_curve(truth, score)
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-12))[:-1]
    return float(f1.max()), float(thresholds[f1.argmax()])


def fit_and_score(model: Adapter, source: Labelled, target: Labelled) -> dict[str, Any]:
    if set(source.y) - {-1} != {0, 1} or set(target.y) != {0, 1}:
        raise InputError("the authors' protocol needs two classes and a fully labelled target")
    source = source.take(split(len(source.y))[0])
    train, validation, test = map(target.take, split(len(target.y)))
    epochs: list[tuple[float, np.ndarray]] = []

    def record(fitted: Adapter) -> None:
        f1, _ = best_threshold(validation.y, fitted.predict_proba(validation.X)[:, 1])
        epochs.append((f1, fitted.predict_proba(test.X)))

    record(model.fit(source.X, source.y, train.X, minus_one="unlabelled", on_epoch=record))
    _, proba = max(epochs, key=lambda epoch: epoch[0])
    chosen = proba[:, 1] >= best_threshold(test.y, proba[:, 1])[1]
    return metrics.scores(test.y, np.eye(2)[chosen.astype(int)]) | {
        "auc": metrics.scores(test.y, proba)["auc"]
    }
