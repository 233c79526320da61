"""Backprop-induced feature weighting for adversarial adaptation (Westfechtel et al. 2023)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from graphshift.core.estimator import Task
from graphshift.core.params import Count, Weight
from graphshift.neural.adversarial import AdversarialAdapter, source_classes
from graphshift.neural.losses import ramp
from graphshift.neural.network import Network, Parts, Shape
from graphshift.neural.randomness import send
from graphshift.neural.step import Losses, Step

NEWEST_PREDICTION = 0.9
NEWEST_CENTROID = 0.3


def gradient_weighted(embeddings: Tensor, classes: Tensor, classifier: Callable[[Tensor], Tensor]) -> Tensor:
    """f * g / |g|, where g, a constant, is the gradient of the cross-entropy with respect to f.

    The original's factor of 10 is left out, as the discriminator sees directions only.
    """
    probe = embeddings.detach().requires_grad_()
    (g,) = torch.autograd.grad(functional.cross_entropy(classifier(probe), classes, reduction="sum"), probe)
    return embeddings * functional.normalize(g, dim=1)


def centroid_loss(source: Tensor, target: Tensor) -> Tensor:
    """By cosine: a class's two centroids are pulled together, and those of different classes pushed apart.

    A centroid of zeros, for a class that has not been seen yet, counts for nothing.
    """
    cosines = functional.normalize(source, dim=1) @ functional.normalize(target, dim=1).T
    known = source.any(dim=1)[:, None] & target.any(dim=1)
    same = torch.eye(len(source), dtype=torch.bool, device=source.device)
    pull, push = known & same, known & ~same
    return ((1 - cosines) * pull).sum() / pull.sum().clamp(min=1) + (cosines * push).sum() / push.sum().clamp(
        min=1
    )


class Memory(nn.Module):
    """Moving averages of each target graph's prediction, and of each domain's class centroids."""

    predictions: Tensor
    centroids: Tensor

    def __init__(self, n_target: int, shape: Shape) -> None:
        super().__init__()
        self.register_buffer("predictions", torch.zeros(n_target, shape.classes, dtype=torch.float32))
        self.register_buffer("centroids", torch.zeros(2, shape.classes, shape.embedding, dtype=torch.float32))

    def pseudo_labels(self, rows: np.ndarray, logits: Tensor) -> Tensor:
        """Fold these predictions in, and give each graph's likeliest class."""
        # A small target repeats within a batch, and only one write to each row has a defined result.
        distinct, first = (send(part, logits.device) for part in np.unique(rows, return_index=True))
        newest = logits.detach()[first].softmax(dim=1)
        self.predictions[distinct] = self.predictions[distinct].lerp(newest, NEWEST_PREDICTION)
        return self.predictions[send(rows, logits.device)].argmax(dim=1)

    def move_centroids(self, domain: int, embeddings: Tensor, classes: Tensor) -> Tensor:
        """Fold a batch into one domain's centroids. The result carries the batch's gradient."""
        old = self.centroids[domain].clone()
        members = (torch.arange(len(old), device=old.device)[:, None] == classes).to(old.dtype)
        counts = members.sum(dim=1, keepdim=True)
        new = old + NEWEST_CENTROID * (counts > 0) * (members @ embeddings / counts.clamp(min=1) - old)
        self.centroids[domain] = new.detach()
        return new


@dataclass(kw_only=True, eq=False, repr=False)
class BIWAA(AdversarialAdapter):
    """Aligns the features that the classifier relies on, with batches balanced by class in both domains.

    Training is repeated from new weights. The first round draws target graphs uniformly, and later ones
    evenly from the classes that the earlier rounds predicted. The last round gives the model.

    Parameters
    ----------
    rounds : int
        The original has 10; 3 keep the cost near that of the other methods. `epochs` is the total, shared
        among the rounds, and by default gives each as many as another method has in all.
    centroid_weight : float

    `AdversarialAdapter` lists the other parameters.

    Notes
    -----
    The original assumes a fully labelled source. Here unlabelled source graphs get the share of a batch
    that one class does, and take their predicted class.
    """

    rounds: Count = 3
    centroid_weight: Weight = 1.0

    def _extras(self, parts: Parts, shape: Shape, task: Task) -> dict[str, nn.Module]:
        return super()._extras(parts, shape, task) | {"memory": Memory(task.target.shape[0], shape)}

    def _rounds(self) -> int:
        return self.rounds

    def _votes(self, network: Network) -> Tensor:
        return functional.normalize(_memory(network).predictions, p=1, dim=1)

    def _groups(self, task: Task, votes: np.ndarray | None) -> tuple[list[np.ndarray], list[np.ndarray]]:
        guesses = np.zeros(task.target.shape[0], int) if votes is None else votes.argmax(axis=1)
        return _by_value(task.y), _by_value(guesses)

    def _losses(self, step: Step) -> Losses:
        memory, embeddings = _memory(step.network), step.embed()
        logits = step.classify(embeddings)
        classes = source_classes(step, logits), memory.pseudo_labels(step.target_rows, step.split(logits)[1])
        weighted = gradient_weighted(embeddings, torch.cat(classes), step.network.classifier)
        centroids = [memory.move_centroids(i, step.split(embeddings)[i], classes[i]) for i in range(2)]
        return {
            "classification": step.classification(logits),
            "domain": self._domain_loss(step, weighted),
            "centroids": self.centroid_weight * ramp(step.progress) * centroid_loss(*centroids),
        }


def _memory(network: Network) -> Memory:
    return cast(Memory, network.extras["memory"])


def _by_value(values: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(values == value) for value in np.unique(values)]
