"""Matrix products into reused memory, in float32 or bfloat16."""

from typing import Any

import torch
from torch import Tensor

from graphshift.neural.fused.buffers import Buffers

# oneDNN compiles a bfloat16 kernel for each shape it meets, and every batch has its own number of nodes.
# So products are taken in blocks of this many rows, and the rows left over stay in float32.
BLOCK = 2048


class Linear(torch.autograd.Function):
    """x W^T + b."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, bfloat16: bool, buffers: Buffers
    ) -> Tensor:
        ctx.rounded, ctx.buffers = len(x) // BLOCK * BLOCK if bfloat16 else 0, buffers
        ctx.save_for_backward(x, weight)
        out = _product(x, weight.T, ctx.rounded, buffers)
        return out if bias is None else out.add_(bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        d_x = _product(grad, weight, ctx.rounded, ctx.buffers) if ctx.needs_input_grad[0] else None
        d_weight = grad[ctx.rounded :].T @ x[ctx.rounded :]
        for start in range(0, ctx.rounded, BLOCK):
            d_weight += grad[start : start + BLOCK].bfloat16().T @ x[start : start + BLOCK].bfloat16()
        return d_x, d_weight, grad.sum(dim=0) if ctx.needs_input_grad[2] else None, None, None


def _product(x: Tensor, matrix: Tensor, rounded: int, buffers: Buffers) -> Tensor:
    """x @ matrix, with the first `rounded` rows in bfloat16."""
    out = buffers.empty(len(x), matrix.shape[1])
    torch.mm(x[rounded:], matrix, out=out[rounded:])
    for start in range(0, rounded, BLOCK):
        out[start : start + BLOCK] = x[start : start + BLOCK].bfloat16() @ matrix.bfloat16()
    return out
