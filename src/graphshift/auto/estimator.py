"""The default method."""

from dataclasses import asdict
from typing import Any

import numpy as np

from graphshift.auto import shares, signals
from graphshift.auto.committee import Committee, CommitteeAdapter
from graphshift.auto.learners import taught_learners
from graphshift.auto.panel import Panel, convene
from graphshift.auto.trials import Batch, Sample
from graphshift.auto.weighing import Evidence
from graphshift.core.estimator import Task
from graphshift.core.params import Positive, Seed


class Auto(CommitteeAdapter):
    """Fits several adapted and unadapted models, and weighs them without any target label.

    docs/auto.md describes the candidates, the evidence and the estimate of the class shares.

    Parameters
    ----------
    budget : float
        Scales the number of examples and kernel landmarks that the candidates learn from: less is faster,
        more can be more accurate on large data.
    class_shares : dict, sequence or "source", optional
        The target's class shares if they are known: by class, in class order, or the same as the source's.
        By default they are estimated.

    Attributes
    ----------
    candidates_ : list of dict
        Each candidate's name, description, weight and source accuracy, and why it has that weight.
    source_shares_, target_shares_ : ndarray of shape (n_classes,)
    estimated_accuracy_ : dict
        The `value`, `low` and `high` of the estimated accuracy on the target.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 2)) + np.repeat([[0], [5]], 100, axis=0)
    >>> Auto().fit(X, ["a"] * 100 + ["b"] * 100, X_target=X + 5).predict([[5, 5], [10, 10]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self, budget: Positive = 1.0, class_shares: Any = None, random_state: Seed | None = 0
    ) -> None:
        self.budget = budget
        self.class_shares = class_shares
        self.random_state = random_state

    def _fit(self, task: Task) -> None:
        known = shares.given(self.class_shares, self.classes_, task.shares)
        sample = Sample(task, self.budget)
        panel = convene(sample, taught_learners(sample), known)
        weights = panel.weights()
        self.encoder_, self.unadapted_ = sample.encoder, panel.trials[0].scorer
        self.source_shares_, self.target_shares_ = panel.source_shares, panel.target_shares
        self.candidates_ = _describe(panel, weights)
        found = signals.read_signals(panel, weights, task.target.shape[0])
        value, low, high = signals.estimate(found)
        self.signals_ = asdict(found)
        self.estimated_accuracy_ = {"value": value, "low": low, "high": high}
        self.committee_ = Committee(panel.trials, weights, panel.target_shares)
        self.committee_.calibrate(value)

    def predict_proba_unadapted(self, X: Any) -> np.ndarray:
        """What `source-only` gives for the same examples."""
        return self._by_block(
            X, lambda rows: self.unadapted_.scores(Batch(self.encoder_, rows, "target")), "Comparing"
        )


def _describe(panel: Panel, weights: np.ndarray) -> list[dict[str, Any]]:
    return [
        {
            "name": trial.name,
            "description": trial.description,
            "weight": float(weight),
            "source_accuracy": signals.accuracy(trial.held_out, panel.y, panel.source_shares),
            "why": _why(panel.evidence(trial)),
        }
        for trial, weight in zip(panel.trials, weights, strict=True)
    ]


def _why(evidence: Evidence) -> str:
    why = f"Correlation with held-out source labels: {evidence.forward:.2f}."
    if evidence.reverse is not None:
        why += f" Predicting them back from its target labels: {evidence.reverse:.2f}."
    if evidence.trust < 0.95:
        why += f" Weight times {evidence.trust:.2f}, as its source results may not carry over."
    return why
