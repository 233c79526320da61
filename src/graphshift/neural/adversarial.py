"""What the methods with a domain discriminator share."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphshift.core.estimator import Task
from graphshift.core.params import Weight
from graphshift.neural.base import NeuralAdapter
from graphshift.neural.losses import domain_loss, ramp, reverse_gradient
from graphshift.neural.network import Head, Parts, Shape
from graphshift.neural.step import Step


@dataclass(kw_only=True, eq=False, repr=False)
class AdversarialAdapter(NeuralAdapter):
    """A discriminator learns to tell the domains apart, and the encoder, through a reversal, to stop it.

    Parameters
    ----------
    adversarial_weight : float
        The strength that the gradient reversal ramps up to.

    `NeuralAdapter` lists the other parameters.
    """

    adversarial_weight: Weight = 1.0

    def _extras(self, parts: Parts, shape: Shape, task: Task) -> dict[str, nn.Module]:
        return {"discriminator": Head(parts, shape.embedding, shape.hidden, 1)}

    def _domain_loss(self, step: Step, evidence: Tensor) -> Tensor:
        """`evidence` is what the discriminator sees: a row for each graph."""
        return domain_loss(*step.split(opposed(step, "discriminator", evidence, self.adversarial_weight)))


def opposed(step: Step, head: str, rows: Tensor, weight: float) -> Tensor:
    """The logits of a head that the encoder works against.

    The head sees rows at unit length. Otherwise the encoder can raise its loss without bound by inflating
    them, which ends in dead units and one answer for every graph.
    """
    return step.head(head, reverse_gradient(functional.normalize(rows), weight * ramp(step.progress)))


def source_classes(step: Step, logits: Tensor) -> Tensor:
    """The class of each source graph: its label, or failing that the classifier's guess."""
    return torch.where(step.labelled, step.y, step.split(logits)[0].argmax(dim=1))
