"""The reconstruction loss, without gathering the two ends of each pair."""

from typing import Any

import numpy as np
import torch
from numba import prange
from torch import Tensor

from graphshift.neural.batch import LANES, Batch
from graphshift.neural.fused.buffers import Buffers, array
from graphshift.neural.fused.simd import ONE, ZERO, add_row, clear_rows, dot, sigmoid_and_log, threaded


class EdgeLoss(torch.autograd.Function):
    """`Backend.edge_loss`. All that is kept for each pair is the slope of its loss."""

    @staticmethod
    def forward(ctx: Any, h: Tensor, batch: Batch, buffers: Buffers) -> Tensor:
        pairs = batch.pairs()
        losses = h.new_empty(len(batch.graphs))
        ctx.state = (batch.lanes, pairs.offsets, pairs.nodes, np.empty_like(pairs.weights))
        _forward(*ctx.state, pairs.weights, array(h), array(losses))
        ctx.offsets, ctx.buffers = batch.offsets, buffers
        ctx.save_for_backward(h)
        return losses

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (h,) = ctx.saved_tensors
        d_h = ctx.buffers.empty(*h.shape)
        _backward(*ctx.state, ctx.offsets, array(h), array(grad), array(d_h))
        return d_h, None, None


@threaded
def _forward(
    lanes: np.ndarray,
    bounds: np.ndarray,
    nodes: np.ndarray,
    slopes: np.ndarray,
    weights: np.ndarray,
    h: np.ndarray,
    losses: np.ndarray,
) -> None:
    for lane in prange(LANES):
        for g in range(lanes[lane], lanes[lane + 1]):
            for p in range(bounds[g], bounds[g + 1]):
                slopes[p] = dot(h, nodes[p, 0], h, nodes[p, 1])
            values, signed = slopes[bounds[g] : bounds[g + 1]], weights[bounds[g] : bounds[g + 1]]
            total = ZERO
            for p in range(len(values)):
                s, log_s = sigmoid_and_log(values[p] if signed[p] > ZERO else -values[p])
                total -= abs(signed[p]) * log_s
                values[p] = signed[p] * (s - ONE)
            losses[g] = total


@threaded
def _backward(
    lanes: np.ndarray,
    bounds: np.ndarray,
    nodes: np.ndarray,
    slopes: np.ndarray,
    offsets: np.ndarray,
    h: np.ndarray,
    grad: np.ndarray,
    d_h: np.ndarray,
) -> None:
    for lane in prange(LANES):
        for g in range(lanes[lane], lanes[lane + 1]):
            clear_rows(d_h, offsets[g], offsets[g + 1])
            for p in range(bounds[g], bounds[g + 1]):
                i, j, slope = nodes[p, 0], nodes[p, 1], grad[g] * slopes[p]
                add_row(d_h, i, slope, h, j)
                add_row(d_h, j, slope, h, i)
