"""Smooth domain-adversarial training (Rangwani et al. 2022)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from graphshift.core.estimator import Task
from graphshift.core.params import Weight
from graphshift.neural.adversarial import AdversarialAdapter
from graphshift.neural.network import Head, Parts, Shape
from graphshift.neural.step import Losses, Step, total


def outer_product(embeddings: Tensor, logits: Tensor) -> Tensor:
    """Each embedding times each of its class probabilities, which are taken as constants."""
    return (logits.detach().softmax(dim=1)[:, :, None] * embeddings[:, None, :]).flatten(1)


@contextmanager
def uphill(parameters: Sequence[Tensor], gradients: Sequence[Tensor | None], rho: float) -> Iterator[None]:
    """Move the parameters that have a gradient g by rho g / |g|, and afterwards put them back exactly."""
    moved = [(p, g, p.detach().clone()) for p, g in zip(parameters, gradients, strict=True) if g is not None]
    length = torch.stack([gradient.norm() for _, gradient, _ in moved]).norm().clamp(min=1e-12)
    for parameter, gradient, _ in moved:
        parameter.detach().add_(gradient * (rho / length))
    try:
        yield
    finally:
        for parameter, _, original in moved:
            parameter.detach().copy_(original)


@dataclass(kw_only=True, eq=False, repr=False)
class SDAT(AdversarialAdapter):
    """Takes each gradient at the nearby weights that are worst for classification, to find a flat minimum.

    The discriminator sees the outer product of embeddings and predictions, and is not moved. The step
    itself is Adam's, not the original's SGD.

    Parameters
    ----------
    rho : float
        How far the encoder and classifier are moved.

    `AdversarialAdapter` lists the other parameters.
    """

    rho: Weight = 0.02

    def _extras(self, parts: Parts, shape: Shape, task: Task) -> dict[str, nn.Module]:
        return {"discriminator": Head(parts, shape.embedding * shape.classes, shape.hidden, 1)}

    def _update(self, step: Step) -> Losses:
        ascent = step.gradients(step.classification(step.classify(step.embed())))
        with uphill(step.optimiser.parameters, ascent, self.rho):
            losses = self._losses(step)
            gradients = step.gradients(total(losses))
        step.apply(gradients)
        return {name: loss.detach() for name, loss in losses.items()}

    def _losses(self, step: Step) -> Losses:
        embeddings = step.embed()
        logits = step.classify(embeddings)
        return {
            "classification": step.classification(logits),
            "domain": self._domain_loss(step, outer_product(embeddings, logits)),
        }
