"""DNAN as a careful user of PyTorch Geometric would write it: the peer that neural_step.py times.

It has the library's layers, losses and optimiser settings. Nothing loops over graphs or is dense in the
nodes, and self-loops are added once a pass, not once a layer.
"""

import math

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric.nn import GATConv, global_max_pool, global_mean_pool
from torch_geometric.utils import add_self_loops


class Graphs:
    """A batch as tensors. `edges` lists each undirected edge once, sorted."""

    def __init__(self, packed):
        adjacency = packed.adjacency().tocoo()
        upper = adjacency.row < adjacency.col
        self.edges = torch.from_numpy(np.stack([adjacency.row[upper], adjacency.col[upper]])).long()
        self.x, self.offsets = torch.from_numpy(packed.attributes), torch.from_numpy(packed.offsets)
        self.sizes, self.edge_counts = self.offsets.diff(), torch.from_numpy(packed.edge_counts)
        self.owners = torch.repeat_interleave(self.sizes)
        self.keys = self.edges[0] * len(self.x) + self.edges[1]

    def non_edges(self, counts):
        """Draw `counts` random pairs within each graph, and keep those that are not edges."""
        graph = torch.repeat_interleave(counts)
        ends = self.offsets[graph] + (torch.rand(2, len(graph)) * self.sizes[graph]).long()
        ends = torch.stack(ends.aminmax(dim=0))
        keys = ends[0] * len(self.x) + ends[1]
        found = self.keys[torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)]
        return ends[:, (found != keys) & (ends[0] != ends[1])]

    def noisy_edges(self, p_add, p_drop):
        kept = self.edges[:, torch.rand(self.edges.shape[1]) >= p_drop]
        counts = (p_add * self.edge_counts + torch.rand(len(self.sizes))).long()
        return torch.cat([kept, self.non_edges(counts)], dim=1)

    def mean(self, values, owners=None):
        return global_mean_pool(values[:, None], self.owners if owners is None else owners, len(self.sizes))


class PeerDNAN(nn.Module):
    def __init__(self, shape, settings):
        super().__init__()
        self.settings, self.ego, hidden = settings, shape.ego, shape.hidden
        self.first = GATConv(shape.inputs, hidden, add_self_loops=False, residual=True)
        self.second = GATConv(hidden, hidden, add_self_loops=False)
        self.third = GATConv(hidden, shape.outputs, add_self_loops=False)
        self.ego_skip = nn.Linear(shape.inputs, shape.latent, bias=False) if shape.ego else None
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = self.two_layers(shape.embedding, hidden, shape.classes)
        self.decoder = self.two_layers(shape.latent, settings.decoder, settings.decoder)
        self.optimiser = torch.optim.Adam(
            self.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
        )

    def two_layers(self, n_in, hidden, n_out):
        return nn.Sequential(nn.Linear(n_in, hidden), nn.ReLU(True), self.dropout, nn.Linear(hidden, n_out))

    def encode(self, graphs, edges):
        edge_index, _ = add_self_loops(torch.cat([edges, edges.flip(0)], dim=1), num_nodes=len(graphs.x))
        x = self.dropout(self.first(graphs.x, edge_index).relu_())
        x = self.dropout((self.second(x, edge_index) + x).relu_())
        mu, log_sigma = self.third(x, edge_index).chunk(2, dim=1)
        return mu, log_sigma.clamp(-10, 4)

    def readout(self, graphs, mu):
        if self.ego:
            egos = graphs.offsets[1:] - 1
            return mu[egos] + self.ego_skip(graphs.x[egos])
        return torch.cat([global_mean_pool(mu, graphs.owners), global_max_pool(mu, graphs.owners)], dim=1)

    def loss(self, graphs, edges, y, progress):
        mu, log_sigma = self.encode(graphs, edges)
        sigma = log_sigma.exp()
        z = torch.addcmul(mu, torch.randn_like(sigma), sigma)
        kl = (0.5 * (mu**2 + sigma**2 - 1) - log_sigma).sum(dim=1)
        loss = (graphs.mean(kl)[:, 0] / graphs.sizes).mean()
        log_s = functional.logsigmoid(z)
        loss = loss + self.settings.entropy_weight * graphs.mean((log_s.exp() * log_s).mean(dim=1)).mean()
        h = self.decoder(z)
        non_edges = graphs.non_edges(torch.maximum(graphs.edge_counts, graphs.sizes))
        for (i, j), sign in ((graphs.edges, -1), (non_edges, 1)):
            logits = (h.index_select(0, i) * h.index_select(0, j)).sum(dim=1)
            loss = loss + graphs.mean(functional.softplus(sign * logits), graphs.owners[i]).mean() / 2
        f = self.readout(graphs, mu)
        reversed_ = f.detach() - math.tanh(5 * progress) * (f - f.detach())
        source, target = self.classifier(reversed_).softmax(dim=1).chunk(2)
        loss = loss - (torch.linalg.svdvals(source).sum() - torch.linalg.svdvals(target).sum()) / len(source)
        return loss if y is None else loss + functional.cross_entropy(self.classifier(f[: len(y)]), y)

    def step(self, packed, y, progress):
        graphs = Graphs(packed)
        noisy = graphs.noisy_edges(self.settings.p_add, self.settings.p_drop)
        for edges, labels in ((graphs.edges, y), (noisy, None)):
            self.optimiser.zero_grad()
            self.loss(graphs, edges, labels, progress).backward()
            self.optimiser.step()
