"""One training step, as an objective sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from graphshift.neural.batch import Batch
from graphshift.neural.distributed import Team
from graphshift.neural.losses import classification_loss
from graphshift.neural.network import Network
from graphshift.neural.optimiser import Optimiser

Losses = dict[str, Tensor]


@dataclass(frozen=True)
class Step:
    """A batch of source graphs followed by target graphs, and the means to learn from it.

    Attributes
    ----------
    batch : Batch
        This process's share. All else here, and all that the methods return, covers the whole batch.
    y, labelled, weights : (n_source,) tensors
        Classes (0 in place of a missing one), which of them are real, and class-balancing weights.
    target_rows : ndarray
        Which target examples are in the batch.
    progress : float
        The share of training that is done.
    """

    network: Network
    optimiser: Optimiser
    team: Team
    batch: Batch
    y: Tensor
    labelled: Tensor
    weights: Tensor
    target_rows: np.ndarray
    progress: float
    rate: float

    def gather(self, rows: Tensor) -> Tensor:
        """From a row for each graph of `batch` to a row for each graph of the whole batch."""
        return self.team.gather(rows, len(self.y) + len(self.target_rows))

    def split(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The source's rows and the target's."""
        return rows[: len(self.y)], rows[len(self.y) :]

    def embed(self) -> Tensor:
        return self.gather(self.network.embed(self.batch))

    def classify(self, embeddings: Tensor) -> Tensor:
        return self.network.classifier(embeddings, self.batch.key)

    def head(self, name: str, rows: Tensor) -> Tensor:
        """Logits from one of the method's extra heads."""
        return self.network.extras[name](rows, self.batch.key)

    def classification(self, logits: Tensor) -> Tensor:
        """The loss on the labelled source graphs."""
        return classification_loss(logits[: len(self.y)], self.y, self.weights)

    def gradients(self, loss: Tensor) -> list[Tensor | None]:
        """One for each of the network's parameters; None where the loss does not depend on it."""
        return self.team.average(torch.autograd.grad(loss, self.optimiser.parameters, allow_unused=True))

    def apply(self, gradients: Sequence[Tensor | None]) -> None:
        self.optimiser.update(gradients, self.rate)

    def descend(self, losses: Losses) -> Losses:
        """Update the network on the sum of `losses`, and return their values."""
        self.apply(self.gradients(total(losses)))
        return {name: loss.detach() for name, loss in losses.items()}


def total(losses: Losses) -> Tensor:
    return torch.stack(list(losses.values())).sum()
