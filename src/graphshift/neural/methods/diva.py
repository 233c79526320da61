"""Domain-invariant variational autoencoders (Ilse et al. 2020)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from graphshift.core.estimator import Task
from graphshift.core.params import Count, Weight
from graphshift.neural.base import NeuralAdapter
from graphshift.neural.losses import domain_loss, ramp, split_moments
from graphshift.neural.network import Decoder, Head, Parts, Shape
from graphshift.neural.step import Losses, Step


class Priors(nn.Module):
    """A learned diagonal Gaussian for each class, or for each domain."""

    def __init__(self, parts: Parts, count: int, width: int) -> None:
        super().__init__()
        self.mean, self.log_sigma = parts.matrix(count, width), parts.zeros(count, width)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """KL(q || prior) - KL(q || N(0, I)) for each graph and each prior, averaged over the graph's nodes.

        The difference is linear in E[z] and E[z^2], so it needs only their means over the nodes, `first` and
        `second`. The backend gives the rest.
        """
        precision = (-2 * self.log_sigma).exp()
        constant = (self.log_sigma + 0.5 * self.mean**2 * precision).sum(dim=1)
        return constant + 0.5 * second @ (precision - 1).T - first @ (self.mean * precision).T


def class_beliefs(step: Step, logits: Tensor) -> Tensor:
    """One-hot labels where there are any, and the predicted probabilities elsewhere."""
    source, target = step.split(logits.softmax(dim=1))
    labels = torch.zeros_like(source).scatter(1, step.y[:, None], 1.0)
    return torch.cat([torch.where(step.labelled[:, None], labels, source), target])


@dataclass(kw_only=True, eq=False, repr=False)
class DIVA(NeuralAdapter):
    """Gives each node three latents, for its class, its domain and the rest. There is no adversary.

    One decoder reads all three. The classifier reads the first and a domain head the second, and those two
    have learned priors p(z_y | y) and p(z_d | d). For an unlabelled graph, the KL divergence of the first is
    averaged under the predicted class.

    Parameters
    ----------
    latent : int, optional
        Width of each of the three latents; half of `hidden` by default.
    decoder : int
        Width of the decoder's two layers.
    domain_weight : float
        The weight of the domain head's loss.

    `NeuralAdapter` lists the other parameters.

    Notes
    -----
    The original has three encoders and reconstructs images. Here the latents share the encoder, and the
    reconstruction and the scale and ramp of the KL term are DNAN's. As there, the heads read means.
    """

    decoder: Count = 32
    domain_weight: Weight = 1.0

    def _latent(self) -> int:
        return self.latent or max(self.hidden // 2, 1)

    def _outputs(self) -> int:
        return 6 * self._latent()

    def _extras(self, parts: Parts, shape: Shape, task: Task) -> dict[str, nn.Module]:
        return {
            "decoder": Decoder(parts, 3 * shape.latent, self.decoder),
            "domain": Head(parts, shape.embedding, shape.hidden, 1),
            "class priors": Priors(parts, shape.classes, shape.latent),
            "domain priors": Priors(parts, 2, shape.latent),
        }

    def _losses(self, step: Step) -> Losses:
        network, batch, width = step.network, step.batch, step.network.shape.latent
        moments = network.encode(batch)
        latent = network.sample(moments, batch)
        decoded = network.extras["decoder"](latent.z, batch, network.backend)
        logits = step.classify(step.gather(latent.readout))

        mu, log_sigma = (part[:, : 2 * width] for part in split_moments(moments))
        domain_logits = step.head("domain", step.gather(network.backend.readout(mu[:, width:], batch, width)))
        first, second = (step.gather(batch.node_mean(part)) for part in (mu, mu**2 + (2 * log_sigma).exp()))
        by_class = network.extras["class priors"](first[:, :width], second[:, :width])
        source, target = step.split(network.extras["domain priors"](first[:, width:], second[:, width:]))
        excess = (class_beliefs(step, logits) * by_class).sum(dim=1) + torch.cat([source[:, 0], target[:, 1]])
        return {
            "classification": step.classification(logits),
            "domain": self.domain_weight * domain_loss(*step.split(domain_logits)),
            "reconstruction": step.gather(network.backend.edge_loss(decoded, batch)).mean(),
            "kl": ramp(step.progress) * (step.gather(latent.kl) + excess / step.gather(batch.sizes)).mean(),
        }
