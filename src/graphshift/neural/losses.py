"""The terms of the objectives, in plain torch. Equation numbers are those of the DNAN paper.

The fused backend has kernels for the node-level terms, which are tested against these.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from graphshift.neural.backend import LOG_SIGMA_RANGE
from graphshift.neural.batch import Batch
from graphshift.neural.randomness import send

_POLAR_ITERATIONS = 24


def split_moments(moments: Tensor) -> tuple[Tensor, Tensor]:
    """mu, and log sigma clamped to where its exponential is harmless."""
    mu, log_sigma = moments.chunk(2, dim=1)
    return mu, log_sigma.clamp(*LOG_SIGMA_RANGE)


def reparameterise(mu: Tensor, log_sigma: Tensor, noise: Tensor) -> Tensor:
    """Equation 4: z = mu + eps * sigma."""
    return mu + noise * log_sigma.exp()


def kl_divergence(mu: Tensor, log_sigma: Tensor, batch: Batch) -> Tensor:
    """The second term of Equation 3, for each graph.

    KL(q || N(0, I)) is summed over dimensions, averaged over nodes, and divided again by their number.
    """
    per_node = (0.5 * (mu**2 + (2 * log_sigma).exp() - 1) - log_sigma).sum(dim=1, keepdim=True)
    return batch.node_mean(per_node)[:, 0] / batch.sizes


def reconstruction_loss(h: Tensor, batch: Batch) -> Tensor:
    """The first term of Equation 3 for each graph, negated, with p(edge) = sigmoid(h_i . h_j) (Equation 5).

    It is half the mean loss on the clean graph's edges plus half that on a sample of its non-edges.
    """
    pairs = batch.pairs()
    i, j = send(pairs.nodes.astype(np.int64), h.device).T
    weights = send(pairs.weights, h.device)
    logits = (h.index_select(0, i) * h.index_select(0, j)).sum(dim=1)
    losses = weights.abs() * functional.softplus(-weights.sign() * logits)
    return h.new_zeros(len(batch.graphs)).index_add(0, batch.owners[i], losses)


def entropy_term(z: Tensor, batch: Batch) -> Tensor:
    """Equation 6, for each graph: the mean of s log s, with s = sigmoid(z)."""
    return batch.node_mean((z.sigmoid() * functional.logsigmoid(z)).mean(dim=1, keepdim=True))[:, 0]


def nuclear_norm(matrix: Tensor) -> Tensor:
    """The sum of the singular values, as <Q, matrix> with Q the matrix's polar factor, and its gradient.

    Q comes from the Newton-Schulz iteration. Unlike an SVD, that makes a GPU wait for nothing, and gives a
    singular value of zero no gradient instead of an arbitrary one. The relative error is about 1e-5.
    """
    with torch.no_grad():
        polar = matrix / matrix.norm().clamp(min=1e-30)
        for _ in range(_POLAR_ITERATIONS):
            polar = torch.addmm(polar, polar, polar.T @ polar, beta=1.5, alpha=-0.5)
    return (polar * matrix).sum()


def nuclear_wasserstein(source_logits: Tensor, target_logits: Tensor) -> Tensor:
    """Equation 7, over the batch: the gap between the nuclear norms of two domains' probabilities."""
    source, target = (
        nuclear_norm(part.softmax(dim=1)) / len(part) for part in (source_logits, target_logits)
    )
    return source - target


def reverse_gradient(x: Tensor, strength: float) -> Tensor:
    """`x`, with the gradient that flows back through it multiplied by `-strength` (Equation 8)."""
    constant = x.detach()
    return constant - strength * (x - constant)


def ramp(progress: float) -> float:
    """From 0 to nearly 1 as training goes from 0 to 1, so that an untrained adversary moves nothing."""
    return math.tanh(5 * progress)


def classification_loss(logits: Tensor, y: Tensor, weights: Tensor) -> Tensor:
    """Equation 9: cross-entropy, under weights that sum to one and are zero where there is no label."""
    return (functional.cross_entropy(logits, y, reduction="none") * weights).sum()


def domain_loss(source_logits: Tensor, target_logits: Tensor) -> Tensor:
    """Cross-entropy of a discriminator whose logit should be positive on the source."""
    return (functional.softplus(-source_logits).mean() + functional.softplus(target_logits).mean()) / 2
