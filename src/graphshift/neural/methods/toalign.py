"""Task-oriented alignment (Wei et al. 2021)."""

from collections.abc import Callable

import torch
from torch import Tensor

from graphshift.neural.adversarial import AdversarialAdapter, source_classes
from graphshift.neural.step import Losses, Step


def task_relevant_part(embeddings: Tensor, classes: Tensor, classifier: Callable[[Tensor], Tensor]) -> Tensor:
    """f * w, rescaled to the length of f, where w is the gradient of its class's logit with respect to f.

    Both w and the rescaling are constants.
    """
    probe = embeddings.detach().requires_grad_()
    (w,) = torch.autograd.grad(classifier(probe).gather(1, classes[:, None]).sum(), probe)
    f = embeddings.detach()
    scale = f.norm(dim=1, keepdim=True) / (f * w).norm(dim=1, keepdim=True).clamp(min=1e-6)
    return embeddings * (w * scale)


class ToAlign(AdversarialAdapter):
    """Aligns the target with just the part of each source embedding that speaks for its class.

    The original assumes a fully labelled source. Here an unlabelled source graph takes its predicted class.
    `AdversarialAdapter` lists the parameters.
    """

    def _losses(self, step: Step) -> Losses:
        embeddings = step.embed()
        logits = step.classify(embeddings)
        source, target = step.split(embeddings)
        relevant = task_relevant_part(source, source_classes(step, logits), step.network.classifier)
        return {
            "classification": step.classification(logits),
            "domain": self._domain_loss(step, torch.cat([relevant, target])),
        }
