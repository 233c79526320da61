"""Bias, skip connection, ReLU and dropout in one pass, in place."""

from typing import Any

import numpy as np
import torch
from numba import prange
from torch import Tensor

from graphshift.neural.batch import LANES
from graphshift.neural.fused.buffers import Buffers, array
from graphshift.neural.fused.simd import ZERO, threaded
from graphshift.neural.randomness import Windows


class Activate(torch.autograd.Function):
    """y <- mask * ReLU(y + bias + skip). No mask is kept: the gradient passes wherever y is positive."""

    @staticmethod
    def forward(
        ctx: Any, y: Tensor, bias: Tensor, skip: Tensor | None, mask: Windows, buffers: Buffers
    ) -> Tensor:
        _forward(array(y), array(bias), array(y[:0] if skip is None else skip), mask.pool, mask.starts)
        ctx.scale, ctx.buffers = mask.pool.max(), buffers
        ctx.mark_dirty(y)
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (y,) = ctx.saved_tensors
        d_y, d_bias = ctx.buffers.empty(*y.shape), y.new_zeros(LANES, y.shape[1])
        _backward(array(y), array(grad), ctx.scale, array(d_y), array(d_bias))
        return d_y, d_bias.sum(dim=0), d_y if ctx.needs_input_grad[2] else None, None, None


@threaded
def _forward(y: np.ndarray, bias: np.ndarray, skip: np.ndarray, pool: np.ndarray, starts: np.ndarray) -> None:
    for i in prange(len(y)):
        if len(skip):
            for c in range(y.shape[1]):
                y[i, c] += skip[i, c]
        start = starts[i]
        for c in range(y.shape[1]):
            value = y[i, c] + bias[c]
            y[i, c] = (ZERO if value < ZERO else value) * pool[start + c]


@threaded
def _backward(
    y: np.ndarray, grad: np.ndarray, scale: np.float32, d_y: np.ndarray, d_bias: np.ndarray
) -> None:
    for lane in prange(LANES):
        for i in range(np.int64(lane) * len(y) // LANES, (np.int64(lane) + 1) * len(y) // LANES):
            for c in range(y.shape[1]):
                value = grad[i, c] * (scale if y[i, c] > ZERO else ZERO)
                d_y[i, c] = value
                d_bias[lane, c] += value
