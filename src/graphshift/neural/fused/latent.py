"""Sampling, the KL divergence and the entropy term in one pass."""

from typing import Any

import numpy as np
import torch
from numba import prange
from torch import Tensor

from graphshift.neural.backend import LOG_SIGMA_RANGE
from graphshift.neural.batch import LANES, Batch
from graphshift.neural.fused.buffers import Buffers, array
from graphshift.neural.fused.readout import Pooled
from graphshift.neural.fused.simd import HALF, ONE, ZERO, exp, f32, inlined, sigmoid_and_log, threaded
from graphshift.neural.randomness import Windows

_LOW, _HIGH = map(f32, LOG_SIGMA_RANGE)


class Sample(torch.autograd.Function):
    """`Backend.latent`. The readout is part of it so that both gradients share one array."""

    @staticmethod
    def forward(
        ctx: Any, moments: Tensor, batch: Batch, noise: Windows, width: int, buffers: Buffers
    ) -> tuple[Tensor, ...]:
        z = buffers.empty(len(moments), noise.width)
        kl, entropy = moments.new_empty(len(batch.graphs)), moments.new_empty(len(batch.graphs))
        ctx.state = (batch.lanes, batch.offsets, noise.pool, noise.starts)
        _forward(*ctx.state, *map(array, (moments, z, kl, entropy)))
        ctx.pooled, ctx.buffers = Pooled(batch, width), buffers
        ctx.save_for_backward(moments)
        return z, ctx.pooled.forward(moments), kl, entropy

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        (moments,) = ctx.saved_tensors
        d_z, d_readout, d_kl, d_entropy = grads
        d_moments = ctx.buffers.empty(*moments.shape)
        _backward(*ctx.state, *map(array, (moments, d_z, d_kl, d_entropy, d_moments)))
        return ctx.pooled.add_gradient(d_readout, d_moments), None, None, None, None


@inlined
def _clamp(log_sigma: np.float32) -> np.float32:
    raised = _LOW if log_sigma < _LOW else log_sigma
    return _HIGH if raised > _HIGH else raised


@threaded
def _forward(
    lanes: np.ndarray,
    offsets: np.ndarray,
    pool: np.ndarray,
    starts: np.ndarray,
    moments: np.ndarray,
    z: np.ndarray,
    kl: np.ndarray,
    entropy: np.ndarray,
) -> None:
    width = z.shape[1]
    for lane in prange(LANES):
        for g in range(lanes[lane], lanes[lane + 1]):
            graph_kl = graph_entropy = np.float64(0)
            for i in range(offsets[g], offsets[g + 1]):
                node_kl = node_entropy = ZERO
                start = starts[i]
                for c in range(width):
                    mu, log_sigma = moments[i, c], _clamp(moments[i, width + c])
                    sigma = exp(log_sigma)
                    z[i, c] = mu + pool[start + c] * sigma
                    node_kl += HALF * (mu * mu + sigma * sigma - ONE) - log_sigma
                for c in range(width):
                    s, log_s = sigmoid_and_log(z[i, c])
                    node_entropy += s * log_s
                graph_kl += node_kl
                graph_entropy += node_entropy
            n = offsets[g + 1] - offsets[g]
            kl[g], entropy[g] = graph_kl / (n * n), graph_entropy / (n * width)


@threaded
def _backward(
    lanes: np.ndarray,
    offsets: np.ndarray,
    pool: np.ndarray,
    starts: np.ndarray,
    moments: np.ndarray,
    d_z: np.ndarray,
    d_kl: np.ndarray,
    d_entropy: np.ndarray,
    d_moments: np.ndarray,
) -> None:
    width = d_z.shape[1]
    for lane in prange(LANES):
        # Three short loops over these rows pipeline better than one long one.
        sigma, total = np.empty(width, f32), np.empty(width, f32)
        for g in range(lanes[lane], lanes[lane + 1]):
            n = offsets[g + 1] - offsets[g]
            per_kl, per_entropy = f32(d_kl[g] / (n * n)), f32(d_entropy[g] / (n * width))
            for i in range(offsets[g], offsets[g + 1]):
                start = starts[i]
                for c in range(width):
                    sigma[c] = exp(_clamp(moments[i, width + c]))
                for c in range(width):
                    s, log_s = sigmoid_and_log(moments[i, c] + pool[start + c] * sigma[c])
                    total[c] = d_z[i, c] + per_entropy * s * (ONE - s) * (log_s + ONE)
                for c in range(width):
                    d_moments[i, c] = total[c] + per_kl * moments[i, c]
                for c in range(width):
                    raw = moments[i, width + c]
                    slope = total[c] * pool[start + c] * sigma[c] + per_kl * (sigma[c] * sigma[c] - ONE)
                    d_moments[i, width + c] = slope if _clamp(raw) == raw else ZERO
