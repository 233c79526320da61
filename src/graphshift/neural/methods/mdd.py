"""Margin disparity discrepancy (Zhang et al. 2019)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphshift.core.estimator import Task
from graphshift.core.params import Positive, Weight
from graphshift.neural.adversarial import opposed
from graphshift.neural.base import NeuralAdapter
from graphshift.neural.network import Head, Parts, Shape
from graphshift.neural.step import Losses, Step


def agreement_loss(logits: Tensor, guesses: Tensor) -> Tensor:
    """The mean of -log f'[y^]."""
    return functional.cross_entropy(logits, guesses)


def disagreement_loss(logits: Tensor, guesses: Tensor) -> Tensor:
    """The mean of -log(1 - f'[y^]), in a form that stays finite as f'[y^] reaches 1."""
    others = logits.scatter(1, guesses[:, None], -torch.inf)
    return (logits.logsumexp(dim=1) - others.logsumexp(dim=1)).mean()


@dataclass(kw_only=True, eq=False, repr=False)
class MDD(NeuralAdapter):
    """A second head f' tries to agree with the classifier on the source and to disagree on the target.

    The encoder, through a reversal, makes that impossible. Unlike the original there is no bottleneck layer
    before the heads: both read the shared embedding. The DNAN paper's tables call this method "MMD".

    Parameters
    ----------
    margin : float
        gamma, the weight of agreement on the source.
    adversarial_weight : float
        The strength that the gradient reversal ramps up to.

    `NeuralAdapter` lists the other parameters.
    """

    margin: Positive = 4.0
    adversarial_weight: Weight = 0.1

    def _extras(self, parts: Parts, shape: Shape, task: Task) -> dict[str, nn.Module]:
        return {"adversary": Head(parts, shape.embedding, shape.hidden, shape.classes)}

    def _losses(self, step: Step) -> Losses:
        embeddings = step.embed()
        logits = step.classify(embeddings)
        second = opposed(step, "adversary", embeddings, self.adversarial_weight)
        source, target = zip(step.split(second), step.split(logits.argmax(dim=1)), strict=True)
        return {
            "classification": step.classification(logits),
            "disparity": self.margin * agreement_loss(*source) + disagreement_loss(*target),
        }
