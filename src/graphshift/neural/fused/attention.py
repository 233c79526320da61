"""Attention scores, softmax and aggregation in one pass over each graph."""

from typing import Any

import numpy as np
import torch
from numba import prange
from torch import Tensor

from graphshift.neural.backend import NEGATIVE_SLOPE
from graphshift.neural.batch import LANES, Batch
from graphshift.neural.fused.buffers import Buffers, array
from graphshift.neural.fused.simd import ONE, ZERO, add_row, clear_rows, dot, exp, f32, inlined, threaded

_SLOPE = f32(NEGATIVE_SLOPE)


class Aggregate(torch.autograd.Function):
    """out_i = sum_j alpha_ij x_j over i and its neighbours, with alpha_ij from v_0 . x_j + v_1 . x_i."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, vectors: Tensor, batch: Batch, buffers: Buffers) -> Tensor:
        n = len(x)
        out = buffers.empty(*x.shape)
        # Row i's entries of alpha start at indptr[i] + i: its self-loop, then its neighbours.
        scores, alpha = np.empty((n, 2), f32), np.empty(len(batch.indices) + n, f32)
        ctx.state = (batch.lanes, batch.offsets, batch.indptr, batch.indices, scores, alpha)
        _forward(*ctx.state, array(x), array(vectors), array(out))
        ctx.buffers = buffers
        ctx.save_for_backward(x, vectors)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, vectors = ctx.saved_tensors
        wanted = ctx.needs_input_grad[0]
        d_x = ctx.buffers.empty(len(x) if wanted else 0, x.shape[1])
        d_vectors = x.new_zeros(2 * LANES, x.shape[1])
        scratch = np.zeros((len(x), 2), f32), np.empty_like(ctx.state[-1])
        _backward(*ctx.state, *map(array, (x, vectors, grad, d_x, d_vectors)), *scratch)
        return d_x if wanted else None, d_vectors.view(LANES, 2, -1).sum(dim=0), None, None


@inlined
def _leaky(score: np.float32) -> np.float32:
    return score if score > ZERO else _SLOPE * score


@threaded
def _forward(
    lanes: np.ndarray,
    offsets: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    scores: np.ndarray,
    alpha: np.ndarray,
    x: np.ndarray,
    vectors: np.ndarray,
    out: np.ndarray,
) -> None:
    for lane in prange(LANES):
        for g in range(lanes[lane], lanes[lane + 1]):
            first, last = offsets[g], offsets[g + 1]
            for i in range(first, last):
                scores[i, 0], scores[i, 1] = dot(x, i, vectors, 0), dot(x, i, vectors, 1)
            for i in range(first, last):
                top = scores[i, 0]
                for e in range(indptr[i], indptr[i + 1]):
                    top = max(top, scores[first + indices[e], 0])
                top = _leaky(top + scores[i, 1])
                alpha[indptr[i] + i] = _leaky(scores[i, 0] + scores[i, 1]) - top
                for e in range(indptr[i], indptr[i + 1]):
                    alpha[e + i + 1] = _leaky(scores[first + indices[e], 0] + scores[i, 1]) - top
            # One flat loop, since most rows are too short to vectorise.
            entries = alpha[indptr[first] + first : indptr[last] + last]
            for k in range(len(entries)):
                entries[k] = exp(entries[k])
            for i in range(first, last):
                total = ZERO
                for k in range(indptr[i] + i, indptr[i + 1] + i + 1):
                    total += alpha[k]
                scale = ONE / total
                own = alpha[indptr[i] + i] * scale
                alpha[indptr[i] + i] = own
                for c in range(x.shape[1]):
                    out[i, c] = own * x[i, c]
                for e in range(indptr[i], indptr[i + 1]):
                    weight = alpha[e + i + 1] * scale
                    alpha[e + i + 1] = weight
                    add_row(out, i, weight, x, first + indices[e])


@threaded
def _backward(
    lanes: np.ndarray,
    offsets: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    scores: np.ndarray,
    alpha: np.ndarray,
    x: np.ndarray,
    vectors: np.ndarray,
    grad: np.ndarray,
    d_x: np.ndarray,
    d_vectors: np.ndarray,
    d_scores: np.ndarray,
    d_alpha: np.ndarray,
) -> None:
    """`d_x` has no rows if it is not wanted. Each lane adds to its own two rows of `d_vectors`."""
    wanted = len(d_x) > 0
    for lane in prange(LANES):
        row = 2 * np.int64(lane)
        for g in range(lanes[lane], lanes[lane + 1]):
            first, last = offsets[g], offsets[g + 1]
            if wanted:
                clear_rows(d_x, first, last)
            for i in range(first, last):
                start, stop = indptr[i] + i, indptr[i + 1] + i + 1
                expected = ZERO
                for k in range(start, stop):
                    j = i if k == start else first + indices[k - i - 1]
                    d_alpha[k] = dot(grad, i, x, j)
                    expected += alpha[k] * d_alpha[k]
                    if wanted:
                        add_row(d_x, j, alpha[k], grad, i)
                received = ZERO
                for k in range(start, stop):
                    j = i if k == start else first + indices[k - i - 1]
                    slope = ONE if scores[j, 0] + scores[i, 1] > ZERO else _SLOPE
                    d_score = alpha[k] * (d_alpha[k] - expected) * slope
                    d_scores[j, 0] += d_score
                    received += d_score
                d_scores[i, 1] = received
            for i in range(first, last):
                for side in range(2):
                    add_row(d_vectors, row + side, d_scores[i, side], x, i)
                    if wanted:
                        add_row(d_x, i, d_scores[i, side], vectors, side)
