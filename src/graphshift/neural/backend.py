"""The operations on nodes that a network needs, which each kind of device does in its own way."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor

from graphshift.neural.batch import Batch
from graphshift.neural.randomness import Windows

NEGATIVE_SLOPE = 0.2
LOG_SIGMA_RANGE = (-10.0, 4.0)


class AttentionWeights(NamedTuple):
    """`weight` is (n_out, n_in); the rows of `attention` score a sending and a receiving node."""

    weight: Tensor
    attention: Tensor
    bias: Tensor


class Latent(NamedTuple):
    """A sample for each node, and for each graph its readout and two of its losses."""

    z: Tensor
    readout: Tensor
    kl: Tensor
    entropy: Tensor


class Backend(ABC):
    """Two backends given the same batch compute the same function, random draws included."""

    @abstractmethod
    def attention(self, x: Tensor, batch: Batch, weights: AttentionWeights) -> Tensor:
        """One attention head with self-loops: b + sum_j alpha_ij W x_j.

        alpha_i is the softmax over j of LeakyReLU(a_send . W x_j + a_receive . W x_i).
        """

    @abstractmethod
    def attention_block(
        self, x: Tensor, batch: Batch, weights: AttentionWeights, skip: Tensor | None, mask: Windows
    ) -> Tensor:
        """mask * ReLU(attention(x) + skip x), where no `skip` matrix means the identity."""

    @abstractmethod
    def linear(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """W x + b for each node."""

    @abstractmethod
    def linear_block(self, x: Tensor, weight: Tensor, bias: Tensor, mask: Windows) -> Tensor:
        """mask * ReLU(W x + b)."""

    @abstractmethod
    def readout(self, x: Tensor, batch: Batch, width: int) -> Tensor:
        """The first `width` columns at each ego; without egos, their mean beside their maximum."""

    @abstractmethod
    def latent(self, moments: Tensor, batch: Batch, noise: Windows, width: int) -> Latent:
        """Sample z = mu + noise * sigma (Equation 4) from `moments`, which is mu beside log sigma.

        The readout is that of the first `width` columns of mu. The other results are `kl_divergence` and
        `entropy_term` of `graphshift.neural.losses`.
        """

    @abstractmethod
    def edge_loss(self, h: Tensor, batch: Batch) -> Tensor:
        """For each graph, `reconstruction_loss` of `graphshift.neural.losses` on the batch's pairs."""
