"""Weighing the candidates without a target label."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from graphshift.auto.shares import standardised
from graphshift.auto.shift import Shift
from graphshift.auto.trials import Trial
from graphshift.core.balance import offsets

_FORWARD = 0.3
_EAGERNESS = 6.0


@dataclass(frozen=True)
class Evidence:
    """What speaks for a candidate.

    Attributes
    ----------
    forward : float
        The correlation of its held-out scores with the source's labels.
    reverse : float or None
        The same for a model that learned only from its labels for the target, which falls when those do
        not carry over. A flexible model can pass by memorising, so only like candidates are compared on it.
    trust : float
        How far its source results can be expected to hold on the target.
    """

    forward: float
    reverse: float | None
    trust: float


def correlation(scores: np.ndarray, y: np.ndarray) -> float:
    """Between scores and 0/1 codes, over the examples that have scores."""
    scored = np.isfinite(scores).all(axis=1)
    if not scored.any():
        return 0.0
    codes = np.eye(scores.shape[1])[y[scored]]
    return float((standardised(scores[scored]) * standardised(codes)).mean())


def _information(correlations: list[float]) -> np.ndarray:
    """The mutual information of two Gaussian variables with this correlation."""
    return -np.log1p(-(np.clip(correlations, 0, 0.995) ** 2)) / 2


def _eagerness(n_labelled: int) -> float:
    """More labels make the evidence surer, and the weights more decided."""
    return _EAGERNESS * min(n_labelled, 4000) ** 0.25


def opinion_weights(forward: list[float], n_labelled: int) -> np.ndarray:
    """Each view's say in labelling the unlabelled source."""
    return softmax(_eagerness(n_labelled) / 2 * _information(forward))


def weigh(evidence: list[Evidence], shift: Shift, n_labelled: int, labelled_share: float) -> np.ndarray:
    """Weights that sum to one.

    Under a shift, source results only weed out poor candidates. They pick a winner to the degree that they
    speak for the target: the domains look alike, and there is little unlabelled source whose help they
    cannot show. The self-trained candidates then divide their joint weight by reverse validation.
    """
    eagerness = _eagerness(n_labelled)
    information = _information([each.forward for each in evidence])
    trust = np.log([max(each.trust, 1e-6) for each in evidence])
    prior = trust + eagerness * (1 - shift.size) * labelled_share * information
    weights = softmax(prior + 2 * np.log(information + 2 / n_labelled))
    mixed = {
        i: _FORWARD * each.forward + (1 - _FORWARD) * each.reverse
        for i, each in enumerate(evidence)
        if each.reverse is not None
    }
    if taught := list(mixed):
        division = softmax(trust[taught] + eagerness * _information(list(mixed.values())))
        weights[taught] = weights[taught].sum() * division
    return weights


def blend(scores: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """The weighted mean of standardised scores, over the examples that have all of them; NaN for others."""
    scored = np.isfinite(sum(scores)).all(axis=1)
    out = np.full(scores[0].shape, np.nan)
    if scored.any():
        out[scored] = standardised(np.tensordot(weights, [standardised(each[scored]) for each in scores], 1))
    return out


def expected_shares(
    trials: list[Trial], y: np.ndarray, source_shares: np.ndarray, shift: Shift
) -> np.ndarray:
    """The target's mean class probabilities, from the candidates that score both domains on one scale.

    Their scores are calibrated on held-out labels, so as to give the source its own shares. The further apart
    the domains, the less those say, so the prior moves up to half way, in log odds, towards equal shares.
    """
    estimates = []
    for trial in trials:
        scored = np.isfinite(trial.held_out).all(axis=1)
        if not trial.pooled or len(np.unique(y[scored])) < 2:
            continue
        centre, spread = trial.held_out[scored].mean(axis=0), trial.held_out[scored].std(axis=0).mean() + 1e-9
        held_out = (trial.held_out[scored] - centre) / spread
        slope = _slope(held_out, y[scored], np.log(source_shares))
        prior = offsets(slope * held_out, source_shares) - shift.size / 2 * np.log(source_shares)
        estimates.append(softmax(slope * (trial.target - centre) / spread + prior, axis=1).mean(axis=0))
    return np.mean(estimates, axis=0) if estimates else source_shares


def _slope(scores: np.ndarray, y: np.ndarray, prior: np.ndarray) -> float:
    """The factor that best turns scores into logits, drawn towards 1/2 where labels are few."""

    def loss(slope: float) -> float:
        return (
            4 * (slope - 0.5) ** 2 - log_softmax(slope * scores + prior, axis=1)[np.arange(len(y)), y].sum()
        )

    return float(minimize_scalar(loss, bounds=(0, 10), method="bounded").x)
