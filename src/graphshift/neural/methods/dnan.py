"""Denoising and nuclear-norm Wasserstein adaptation (Wu and Rostami 2024)."""

from dataclasses import dataclass, replace

from torch import nn

from graphshift.core.estimator import Task
from graphshift.core.params import Count, Share, Weight
from graphshift.neural.base import NeuralAdapter
from graphshift.neural.losses import nuclear_wasserstein, ramp, reverse_gradient
from graphshift.neural.network import Decoder, Parts, Shape
from graphshift.neural.step import Losses, Step


@dataclass(kw_only=True, eq=False, repr=False)
class DNAN(NeuralAdapter):
    """A denoising variational graph autoencoder, whose classifier doubles as a critic of the domains' gap.

    Parameters
    ----------
    decoder : int
        Width of the decoder's two layers.
    entropy_weight : float
        lambda_e in Equation 10.
    nwd_weight : float
        The weight of the nuclear-norm Wasserstein discrepancy; 0 gives the paper's DNAN-N.
    denoise : bool
        Whether each step has a second update on noisy graphs; False gives the paper's DNAN-D.
    p_add, p_drop : float
        The noise adds `p_add` times as many edges as a graph has, and drops each with probability `p_drop`.

    `NeuralAdapter` lists the other parameters.

    Notes
    -----
    Departures from the paper, which docs/neural.md sets out with those of the shared encoder:

    - Equation 2, read literally, keeps a share `p_drop` of the edges. Here that share is dropped.
    - Equation 5 ends in a ReLU, so that no edge could have a probability below a half. Here the ReLU lies
      between the decoder's layers.
    - Non-edges are sampled, which makes a step linear in nodes plus edges.
    - Equation 7 reads as a sum over graphs. The nuclear norm is taken over the batch, as in its source.
    - The KL term ramps up as the reversal does. At full weight from the start, it erases the latents before
      the decoder has learned to read them.
    - The classifier reads mu, not the sample z. A maximum over noisy nodes lies far above the maximum of
      their means, which is all that prediction has.

    Examples
    --------
    >>> import networkx as nx
    >>> source = [make(n) for n in range(5, 15) for make in (nx.path_graph, nx.wheel_graph)]
    >>> target = [make(n) for n in range(10, 20) for make in (nx.path_graph, nx.wheel_graph)]
    >>> model = DNAN().fit(source, ["path", "wheel"] * 10, X_target=target)
    >>> model.predict(target[:2]).tolist()
    ['path', 'wheel']
    """

    decoder: Count = 32
    entropy_weight: Weight = 1.0
    nwd_weight: Weight = 1.0
    denoise: bool = True
    p_add: Share = 0.1
    p_drop: Share = 0.1

    def _outputs(self) -> int:
        return 2 * self._latent()

    def _extras(self, parts: Parts, shape: Shape, task: Task) -> dict[str, nn.Module]:
        return {"decoder": Decoder(parts, shape.latent, self.decoder)}

    def _update(self, step: Step) -> Losses:
        """Algorithm 1: an update on the clean graphs, then one on noisy graphs without their labels."""
        losses = step.descend(self._losses(step))
        if self.denoise:
            noisy = replace(step, batch=step.batch.noisy(self.p_add, self.p_drop))
            again = noisy.descend(self._losses(noisy, classify=False))
            losses |= {f"noisy {name}": loss for name, loss in again.items()}
        return losses

    def _losses(self, step: Step, classify: bool = True) -> Losses:
        """Equation 10."""
        network, batch = step.network, step.batch
        latent = network.sample(network.encode(batch), batch)
        decoded = network.extras["decoder"](latent.z, batch, network.backend)
        embeddings = step.gather(latent.readout)
        losses = {"classification": step.classification(step.classify(embeddings))} if classify else {}
        losses["reconstruction"] = step.gather(network.backend.edge_loss(decoded, batch)).mean()
        losses["kl"] = ramp(step.progress) * step.gather(latent.kl).mean()
        losses["entropy"] = self.entropy_weight * step.gather(latent.entropy).mean()
        if self.nwd_weight:
            # The classifier widens the discrepancy and, through the reversal, the encoder narrows it.
            logits = step.classify(reverse_gradient(embeddings, ramp(step.progress)))
            losses["nwd"] = -self.nwd_weight * nuclear_wasserstein(*step.split(logits))
        return losses
