"""The kernels, put together as layers."""

import torch
from torch import Tensor

from graphshift.neural.backend import AttentionWeights, Backend, Latent
from graphshift.neural.batch import Batch
from graphshift.neural.fused.activation import Activate
from graphshift.neural.fused.attention import Aggregate
from graphshift.neural.fused.buffers import Buffers
from graphshift.neural.fused.edge_loss import EdgeLoss
from graphshift.neural.fused.latent import Sample
from graphshift.neural.fused.products import Linear
from graphshift.neural.fused.readout import Readout
from graphshift.neural.randomness import Windows


class Fused(Backend):
    """Aggregates on whichever side of a layer is narrower.

    That is allowed because sum_j alpha_ij W x_j = W sum_j alpha_ij x_j, and a . W x = (a W) . x.
    """

    def __init__(self, bfloat16: bool = False) -> None:
        self.bfloat16, self.buffers = bfloat16, Buffers()

    def attention(self, x: Tensor, batch: Batch, weights: AttentionWeights) -> Tensor:
        weight, attention, bias = weights
        if _widens(weight):
            return self.linear(self._aggregate(x, attention @ weight, batch), weight, bias)
        return self._aggregate(self.linear(x, weight), attention, batch) + bias

    def attention_block(
        self, x: Tensor, batch: Batch, weights: AttentionWeights, skip: Tensor | None, mask: Windows
    ) -> Tensor:
        weight, attention, bias = weights
        own: Tensor | None
        if not _widens(weight):
            y = self._aggregate(self.linear(x, weight), attention, batch)
            own = x if skip is None else self.linear(x, skip)
        elif skip is None:
            y, own = self.linear(self._aggregate(x, attention @ weight, batch), weight), x
        else:
            both = torch.cat([self._aggregate(x, attention @ weight, batch), x], dim=1)
            y, own = self.linear(both, torch.cat([weight, skip], dim=1)), None
        return Activate.apply(y, bias, own, mask, self.buffers)

    def linear(self, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return Linear.apply(x, weight, bias, self.bfloat16, self.buffers)

    def linear_block(self, x: Tensor, weight: Tensor, bias: Tensor, mask: Windows) -> Tensor:
        return Activate.apply(self.linear(x, weight), bias, None, mask, self.buffers)

    def readout(self, x: Tensor, batch: Batch, width: int) -> Tensor:
        return Readout.apply(x, batch, width, self.buffers)

    def latent(self, moments: Tensor, batch: Batch, noise: Windows, width: int) -> Latent:
        return Latent(*Sample.apply(moments, batch, noise, width, self.buffers))

    def edge_loss(self, h: Tensor, batch: Batch) -> Tensor:
        return EdgeLoss.apply(h, batch, self.buffers)

    def _aggregate(self, x: Tensor, vectors: Tensor, batch: Batch) -> Tensor:
        return Aggregate.apply(x, vectors, batch, self.buffers)


def _widens(weight: Tensor) -> bool:
    return weight.shape[0] >= weight.shape[1]
