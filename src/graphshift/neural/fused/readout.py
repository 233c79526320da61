"""From nodes to graphs: the ego's row, or the mean beside the maximum."""

from typing import Any

import numpy as np
import torch
from numba import prange
from torch import Tensor

from graphshift.neural.batch import LANES, Batch
from graphshift.neural.fused.buffers import Buffers, array
from graphshift.neural.fused.simd import f32, threaded


class Pooled:
    """The readout of the first `width` columns, and what its gradient needs."""

    def __init__(self, batch: Batch, width: int) -> None:
        self.batch, self.width = batch, width
        self.winners = np.empty((len(batch.graphs), width), np.int32)

    def forward(self, x: Tensor) -> Tensor:
        if self.batch.graphs.ego:
            return x[self.batch.egos, : self.width]
        mean, largest = x.new_zeros(2, *self.winners.shape)
        _forward(self.batch.lanes, self.batch.offsets, self.winners, array(x), array(mean), array(largest))
        return torch.cat([mean, largest], dim=1)

    def add_gradient(self, grad: Tensor, d_x: Tensor) -> Tensor:
        if self.batch.graphs.ego:
            d_x[self.batch.egos, : self.width] += grad
        else:
            _backward(self.batch.lanes, self.batch.offsets, self.winners, array(grad), array(d_x))
        return d_x


class Readout(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, batch: Batch, width: int, buffers: Buffers) -> Tensor:
        ctx.pooled, ctx.shape, ctx.buffers = Pooled(batch, width), x.shape, buffers
        return ctx.pooled.forward(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.pooled.add_gradient(grad, ctx.buffers.empty(*ctx.shape).zero_()), None, None, None


@threaded
def _forward(
    lanes: np.ndarray,
    offsets: np.ndarray,
    winners: np.ndarray,
    x: np.ndarray,
    mean: np.ndarray,
    largest: np.ndarray,
) -> None:
    for lane in prange(LANES):
        for g in range(lanes[lane], lanes[lane + 1]):
            share = f32(1 / (offsets[g + 1] - offsets[g]))
            for c in range(mean.shape[1]):
                largest[g, c], winners[g, c] = x[offsets[g], c], offsets[g]
            for i in range(offsets[g], offsets[g + 1]):
                node = np.int32(i)
                for c in range(mean.shape[1]):
                    value, best, winner = x[i, c], largest[g, c], winners[g, c]
                    mean[g, c] += share * value
                    winners[g, c] = max(winner, node * np.int32(value > best))
                    largest[g, c] = max(best, value)


@threaded
def _backward(
    lanes: np.ndarray, offsets: np.ndarray, winners: np.ndarray, grad: np.ndarray, d_x: np.ndarray
) -> None:
    width = winners.shape[1]
    for lane in prange(LANES):
        for g in range(lanes[lane], lanes[lane + 1]):
            share = f32(1 / (offsets[g + 1] - offsets[g]))
            for i in range(offsets[g], offsets[g + 1]):
                for c in range(width):
                    d_x[i, c] += share * grad[g, c]
            for c in range(width):
                d_x[winners[g, c], c] += grad[g, width + c]
