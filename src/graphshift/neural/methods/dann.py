"""Domain-adversarial neural networks (Ganin et al. 2016)."""

from graphshift.neural.adversarial import AdversarialAdapter
from graphshift.neural.step import Losses, Step


class DANN(AdversarialAdapter):
    """The discriminator sees the graphs' embeddings, at unit length.

    The reversal follows the original's schedule, but the optimiser is Adam, as for every method here.
    `AdversarialAdapter` lists the parameters.
    """

    def _losses(self, step: Step) -> Losses:
        embeddings = step.embed()
        return {
            "classification": step.classification(step.classify(embeddings)),
            "domain": self._domain_loss(step, embeddings),
        }
