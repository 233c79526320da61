"""What the clusters in the target's scores say about its class shares.

The scores are modelled as a mixture of round Gaussians, laid out like the source's class means but scaled
and displaced freely. Where classes overlap, all shares fit about equally well, and this changes nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from graphshift.auto.shares import balanced
from graphshift.kernel.linalg import squared_distances

# The model is rough, so its likelihood counts as that of a few examples: fewer, the more the clusters blur.
_EXAMPLES = 60
_STEPS = 15


class Mixture(NamedTuple):
    shares: np.ndarray
    log_likelihood: float
    explained_variance: float


def fit_mixture(scores: np.ndarray, layout: np.ndarray, shares: np.ndarray, free: bool) -> Mixture:
    """By expectation-maximisation. The shares are refitted only if `free`."""
    scores, layout = (each - each.mean(axis=1, keepdims=True) for each in (scores, layout))
    labels, dimensions = balanced(scores, shares), len(shares) - 1
    for _ in range(_STEPS):
        mass = labels.mean(axis=0)
        if free:
            shares = (labels.sum(axis=0) + 0.5) / (len(labels) + 0.5 * len(shares))
        means = layout - mass @ layout
        scale = max(
            (labels.T @ scores * means).sum() / len(scores) / (mass @ (means**2).sum(axis=1) + 1e-12), 0
        )
        distances = squared_distances(scores, scale * means)
        variance = (labels * distances).sum() / (len(scores) * dimensions) + 1e-3
        joint = np.log(shares) - distances / (2 * variance) - dimensions * np.log(variance) / 2
        labels = softmax(joint, axis=1)
    explained = 1 - dimensions * variance / (scores.var(axis=0).sum() + 1e-9)
    return Mixture(shares, float(logsumexp(joint, axis=1).mean()), max(float(explained), 0.0))


def settle(scores: np.ndarray, layout: np.ndarray, favoured: np.ndarray, rival: np.ndarray) -> np.ndarray:
    """The `favoured` shares, unless the clusters clearly prefer the `rival` or others still."""
    fits = [
        fit_mixture(scores, layout, shares, free) for free in (False, True) for shares in (favoured, rival)
    ]
    examples = min(len(scores), _EXAMPLES) * max(fit.explained_variance for fit in fits) ** 4
    evidence = examples * np.array([fit.log_likelihood for fit in fits])
    return softmax(np.log([0.88, 0.08, 0.02, 0.02]) + evidence) @ np.array([fit.shares for fit in fits])
