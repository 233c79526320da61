"""The graphs of one forward pass, as the backends read them."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np
import torch

from graphshift.core.graphs import GraphSet, offsets_of, ranges
from graphshift.neural.pairs import Pairs, perturb, reconstruction_pairs
from graphshift.neural.randomness import Purpose, derive, send

# Fixed, so that sums are taken in the same order whatever the number of threads.
LANES = 32


class Batch:
    """Graphs whose attributes are the network's inputs.

    Attributes
    ----------
    graphs : GraphSet
        The clean graphs, which are always what is reconstructed.
    indptr, indices : ndarray
        The edges that the encoder sees: those of `graphs`, or a noisy version.
    slots : (n_graphs,) int64
        Each graph's position in the whole batch, of which this may be one process's share.
    key : int or None
        Keys all random draws in training; None in prediction, which has none.
    """

    def __init__(
        self, graphs: GraphSet, device: torch.device, slots: np.ndarray | None = None, key: int | None = None
    ) -> None:
        self.graphs, self.device, self.key = graphs, device, key
        self.offsets, self.indptr, self.indices = graphs.offsets, graphs.indptr, graphs.indices
        self.slots = np.arange(len(graphs)) if slots is None else slots
        self.x = send(graphs.attributes, device)

    def derive(self, *path: int) -> int:
        assert self.key is not None, "prediction draws no random numbers"
        return derive(self.key, *path)

    def noisy(self, p_add: float, p_drop: float) -> "Batch":
        """The same graphs seen through edge noise, with draws of their own."""
        other = copy(self)
        vars(other).pop("edge_index", None)
        other.key = self.derive(Purpose.NOISY_PASS)
        other.indptr, other.indices = perturb(
            self.graphs, self.slots, self.derive(Purpose.EDGE_NOISE), p_add, p_drop
        )
        return other

    def pairs(self) -> Pairs:
        """The clean edges, and a sample of the clean non-edges."""
        return reconstruction_pairs(self.graphs, self.slots, self.derive(Purpose.NON_EDGES))

    @cached_property
    def node_ids(self) -> np.ndarray:
        """A number for each node that is the same whichever process holds its graph."""
        return ranges(self.slots << 32, (self.slots << 32) + self.graphs.sizes)

    @cached_property
    def lanes(self) -> np.ndarray:
        """Bounds of runs of whole graphs, about equal in nodes plus edges, for threads to share."""
        work = self.offsets + self.indptr[self.offsets]
        return np.searchsorted(work, np.arange(LANES + 1) * work[-1] // LANES)

    @cached_property
    def sizes(self) -> torch.Tensor:
        return send(self.graphs.sizes.astype(np.float32), self.device)

    @cached_property
    def egos(self) -> torch.Tensor:
        return send(self.offsets[1:] - 1, self.device)

    @cached_property
    def owners(self) -> torch.Tensor:
        """The graph that each node belongs to."""
        return send(np.repeat(np.arange(len(self.graphs)), self.graphs.sizes), self.device)

    @cached_property
    def edge_index(self) -> torch.Tensor:
        """The edges in PyTorch Geometric's form, with self-loops."""
        nodes = np.arange(self.graphs.n_nodes)
        senders = self.indices + np.repeat(self.offsets[:-1], np.diff(self.indptr[self.offsets]))
        receivers = np.repeat(nodes, np.diff(self.indptr))
        return send(np.block([[senders, nodes], [receivers, nodes]]), self.device)

    def node_mean(self, values: torch.Tensor) -> torch.Tensor:
        """The mean over each graph's nodes of an (n_nodes, width) tensor."""
        totals = values.new_zeros(len(self.graphs), values.shape[1]).index_add(0, self.owners, values)
        return totals / self.sizes[:, None]


def join(parts: Sequence[GraphSet]) -> GraphSet:
    """The structure and attributes of several sets as one."""
    return GraphSet(
        offsets_of(np.concatenate([part.sizes for part in parts])),
        offsets_of(np.concatenate([part.degrees for part in parts])),
        np.concatenate([part.indices for part in parts], dtype=np.int32),
        np.concatenate([part.attributes for part in parts], dtype=np.float32),
        ego=parts[0].ego,
    )
