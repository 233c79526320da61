"""The backend for any device: PyTorch Geometric's GATConv and plain torch."""

import torch
from torch import Tensor
from torch.func import functional_call
from torch.nn import functional
from torch_geometric.nn import GATConv

from graphshift.neural import losses
from graphshift.neural.backend import NEGATIVE_SLOPE, AttentionWeights, Backend, Latent
from graphshift.neural.batch import Batch
from graphshift.neural.randomness import Windows


class Portable(Backend):
    """No operation here has a shape that depends on a value, so none waits for the device."""

    def __init__(self) -> None:
        self._layers: dict[tuple[int, int], GATConv] = {}

    def attention(self, x: Tensor, batch: Batch, weights: AttentionWeights) -> Tensor:
        n_out, n_in = weights.weight.shape
        if (n_in, n_out) not in self._layers:
            # A layer on the meta device has no weights of its own, and draws nothing from torch's generator.
            with torch.device("meta"):
                layer = GATConv(n_in, n_out, negative_slope=NEGATIVE_SLOPE, add_self_loops=False)
            self._layers[n_in, n_out] = layer
        sending, receiving = weights.attention.view(2, 1, 1, n_out)
        state = {"lin.weight": weights.weight, "att_src": sending, "att_dst": receiving, "bias": weights.bias}
        return functional_call(self._layers[n_in, n_out], state, (x, batch.edge_index))

    def attention_block(
        self, x: Tensor, batch: Batch, weights: AttentionWeights, skip: Tensor | None, mask: Windows
    ) -> Tensor:
        own = x if skip is None else functional.linear(x, skip)
        return (self.attention(x, batch, weights) + own).relu() * mask.tensor(x.device)

    def linear(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.linear(x, weight, bias)

    def linear_block(self, x: Tensor, weight: Tensor, bias: Tensor, mask: Windows) -> Tensor:
        return functional.linear(x, weight, bias).relu() * mask.tensor(x.device)

    def readout(self, x: Tensor, batch: Batch, width: int) -> Tensor:
        x = x[:, :width]
        if batch.graphs.ego:
            return x.index_select(0, batch.egos)
        floor = x.new_full((len(batch.graphs), width), -torch.inf)
        largest = floor.scatter_reduce(0, batch.owners[:, None].expand_as(x), x, "amax")
        return torch.cat([batch.node_mean(x), largest], dim=1)

    def latent(self, moments: Tensor, batch: Batch, noise: Windows, width: int) -> Latent:
        mu, log_sigma = losses.split_moments(moments)
        z = losses.reparameterise(mu, log_sigma, noise.tensor(moments.device))
        kl, entropy = losses.kl_divergence(mu, log_sigma, batch), losses.entropy_term(z, batch)
        return Latent(z, self.readout(mu, batch, width), kl, entropy)

    def edge_loss(self, h: Tensor, batch: Batch) -> Tensor:
        return losses.reconstruction_loss(h, batch)
