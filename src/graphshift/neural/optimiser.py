"""Adam under the paper's schedule, and a running average of the weights."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

_AVERAGE_WINDOW = 0.2


def learning_rate(initial: float, decay: float, step: int) -> float:
    """lr (1 + 0.001 i)^-decay."""
    return initial * (1 + 0.001 * step) ** -decay


class Optimiser:
    """All its state is in tensors that exist from the start, so a checkpoint is copied straight into them."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        named = dict(network.named_parameters())
        self.parameters, self.weight_decay = list(named.values()), weight_decay
        self.first = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.second = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.counts = [parameter.new_zeros(()) for parameter in self.parameters]
        self.average = {name: parameter.detach().clone() for name, parameter in named.items()}

    @torch.no_grad()
    def update(self, gradients: Sequence[Tensor | None], rate: float) -> None:
        """Parameters that have no gradient are left alone."""
        used = {i: gradient.contiguous() for i, gradient in enumerate(gradients) if gradient is not None}
        adam(
            [self.parameters[i] for i in used],
            list(used.values()),
            [self.first[i] for i in used],
            [self.second[i] for i in used],
            [],
            [self.counts[i] for i in used],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )

    @torch.no_grad()
    def update_average(self, step: int) -> None:
        """Keep an average over roughly the latest fifth of the steps, however many there have been."""
        share = 1 / (1 + _AVERAGE_WINDOW * step)
        for average, parameter in zip(self.average.values(), self.parameters, strict=True):
            average.lerp_(parameter, share)

    def state(self) -> dict[str, Tensor]:
        kinds = {"first": self.first, "second": self.second, "count": self.counts}
        kinds["average"] = list(self.average.values())
        return {f"{kind}.{i}": value for kind, values in kinds.items() for i, value in enumerate(values)}
