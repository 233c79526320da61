"""Weighted candidates as one inductive classifier."""

from abc import ABC

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from graphshift.auto.shares import SHARPNESS
from graphshift.auto.trials import Batch, Encoder, Trial
from graphshift.core.balance import offsets
from graphshift.core.data import Examples
from graphshift.core.estimator import Adapter, Domain
from graphshift.core.model_file import Stored

_NEGLIGIBLE = 0.005


class Committee(Stored):
    """Sums the candidates' standardised scores, then shifts each class's to meet the class shares."""

    def __init__(self, trials: list[Trial], weights: np.ndarray, shares: np.ndarray) -> None:
        kept = [(t, w) for t, w in zip(trials, weights, strict=True) if w >= min(_NEGLIGIBLE, weights.max())]
        self.scorers = [trial.scorer for trial, _ in kept]
        self.factors = np.array([weight / _spread(trial.target) for trial, weight in kept])
        total = np.tensordot(self.factors, [trial.target for trial, _ in kept], 1)
        sharpen = SHARPNESS / _spread(total)
        self.factors *= sharpen
        self.bias = -sharpen * total.mean(axis=0)
        self.bias += offsets(sharpen * total + self.bias, shares)
        self._logits = sharpen * total + self.bias
        self.temperature = 1.0

    def calibrate(self, accuracy: float) -> None:
        """Set the temperature at which the mean confidence on the target is `accuracy`. No label changes."""

        def excess(log_temperature: float) -> float:
            return softmax(self._logits / np.exp(log_temperature), axis=1).max(axis=1).mean() - accuracy

        low, high = np.log(0.3), np.log(30.0)
        found = low if excess(low) <= 0 else high if excess(high) >= 0 else brentq(excess, low, high)
        self.temperature = float(np.exp(found))

    def logits(self, batch: Batch) -> np.ndarray:
        scores = (
            factor * scorer.scores(batch) for factor, scorer in zip(self.factors, self.scorers, strict=True)
        )
        return (sum(scores) + self.bias) / self.temperature


def _spread(scores: np.ndarray) -> float:
    """The deviation about each class's mean; 1 if the target's examples all score alike."""
    spread = float((scores - scores.mean(axis=0)).std())
    return spread if spread > 1e-6 else 1.0


class CommitteeAdapter(Adapter, ABC):
    """A method whose `_fit` leaves an `encoder_` and a `committee_`."""

    encoder_: Encoder
    committee_: Committee

    def _proba(self, X: Examples) -> np.ndarray:
        return softmax(self.committee_.logits(Batch(self.encoder_, X, "target")), axis=1)

    def _embed(self, X: Examples, domain: Domain) -> np.ndarray:
        logits = self.committee_.logits(Batch(self.encoder_, X, domain))
        return logits - logits.mean(axis=1, keepdims=True)
