"""The encoder and classifier that all neural methods share, and the parts that some of them add."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from graphshift.core.model_file import Stored
from graphshift.neural.backend import AttentionWeights, Backend, Latent
from graphshift.neural.batch import Batch
from graphshift.neural.randomness import Purpose, Windows, derive, dropout_mask, normal_noise

# Large random logits and unit noise would drown mu at first. The decoder's quickest gain is then to shrink
# to zero, a saddle point that it seldom leaves. So both start small.
_INITIAL_LOG_SIGMA = -2.0
_INITIAL_DECODER_SCALE = 0.2


@dataclass(frozen=True)
class Shape(Stored):
    """A network's sizes. The encoder gives `outputs` columns, and the classifier reads the first `latent`."""

    inputs: int
    hidden: int
    latent: int
    outputs: int
    classes: int
    ego: bool

    @property
    def variational(self) -> bool:
        """Whether the outputs are mu beside log sigma."""
        return self.outputs > self.latent

    @property
    def embedding(self) -> int:
        return self.latent if self.ego else 2 * self.latent


class Dropout:
    """One place where dropout is applied. Within a pass, a row always gets the same mask from it."""

    def __init__(self, rate: float, site: int) -> None:
        self.rate, self.site = rate, site

    def mask(self, key: int | None, rows: np.ndarray, width: int) -> Windows:
        """All ones if there is no key."""
        rate = 0.0 if key is None else self.rate
        return dropout_mask(derive(key or 0, Purpose.DROPOUT, self.site), rows, width, rate)


class Parts:
    """Makes weights from a generator of its own; torch's layers would draw from the global one."""

    def __init__(self, key: int, dropout: float) -> None:
        self._rng, self._rate, self._sites = np.random.default_rng(key), dropout, count()

    def matrix(self, n_out: int, n_in: int) -> nn.Parameter:
        """Glorot's uniform initialisation."""
        bound = np.sqrt(6 / (n_in + n_out))
        return nn.Parameter(
            torch.tensor(self._rng.uniform(-bound, bound, (n_out, n_in)), dtype=torch.float32)
        )

    def zeros(self, *shape: int) -> nn.Parameter:
        return nn.Parameter(torch.zeros(shape, dtype=torch.float32))

    def dropout(self, rate: float | None = None) -> Dropout:
        return Dropout(self._rate if rate is None else rate, next(self._sites))


class TwoLayers(nn.Module):
    """Linear, ReLU, dropout, linear."""

    def __init__(self, parts: Parts, n_in: int, hidden: int, n_out: int) -> None:
        super().__init__()
        self.weight_1, self.bias_1 = parts.matrix(hidden, n_in), parts.zeros(hidden)
        self.weight_2, self.bias_2 = parts.matrix(n_out, hidden), parts.zeros(n_out)
        self.dropout = parts.dropout()


class Head(TwoLayers):
    """Logits from a row for each graph."""

    def forward(self, x: Tensor, key: int | None = None) -> Tensor:
        x = functional.linear(x, self.weight_1, self.bias_1).relu()
        if key is not None:
            x = x * self.dropout.mask(key, np.arange(len(x)), x.shape[1]).tensor(x.device)
        return functional.linear(x, self.weight_2, self.bias_2)


class Decoder(TwoLayers):
    """H of Equation 5, from a row for each node."""

    def __init__(self, parts: Parts, n_in: int, width: int) -> None:
        super().__init__(parts, n_in, width, width)
        self.weight_2.detach().mul_(_INITIAL_DECODER_SCALE)

    def forward(self, z: Tensor, batch: Batch, backend: Backend) -> Tensor:
        mask = self.dropout.mask(batch.key, batch.node_ids, len(self.bias_1))
        z = backend.linear_block(z, self.weight_1, self.bias_1, mask)
        return backend.linear(z, self.weight_2, self.bias_2)


class Attention(nn.Module):
    """The weights of one attention layer."""

    def __init__(self, parts: Parts, n_in: int, n_out: int) -> None:
        super().__init__()
        self.weight, self.attention = parts.matrix(n_out, n_in), parts.matrix(2, n_out)
        self.bias = parts.zeros(n_out)

    @property
    def weights(self) -> AttentionWeights:
        return AttentionWeights(self.weight, self.attention, self.bias)


class Encoder(nn.Module):
    """Three attention layers. The first two have a skip connection, ReLU and dropout."""

    def __init__(self, parts: Parts, shape: Shape, input_dropout: float) -> None:
        super().__init__()
        self.first = Attention(parts, shape.inputs, shape.hidden)
        self.skip = parts.matrix(shape.hidden, shape.inputs)
        self.second = Attention(parts, shape.hidden, shape.hidden)
        self.third = Attention(parts, shape.hidden, shape.outputs)
        if shape.variational:
            self.third.bias.detach()[shape.outputs // 2 :] = _INITIAL_LOG_SIGMA
        self.ego_skip = parts.matrix(shape.latent, shape.inputs) if shape.ego else None
        self.dropouts = parts.dropout(), parts.dropout()
        self.input_dropout = parts.dropout(input_dropout)

    def inputs(self, batch: Batch) -> Tensor:
        """In training, a graph loses the same columns at all its nodes, so no neighbour can stand in."""
        if batch.key is None or not self.input_dropout.rate:
            return batch.x
        graph_ids = np.repeat(batch.slots, batch.graphs.sizes)
        return batch.x * self.input_dropout.mask(batch.key, graph_ids, batch.x.shape[1]).tensor(batch.device)

    def forward(self, batch: Batch, backend: Backend) -> Tensor:
        if batch.x.shape[1] != self.skip.shape[1]:
            raise ValueError(f"the encoder takes {self.skip.shape[1]} inputs, not {batch.x.shape[1]}")
        masks = [dropout.mask(batch.key, batch.node_ids, len(self.skip)) for dropout in self.dropouts]
        x = backend.attention_block(self.inputs(batch), batch, self.first.weights, self.skip, masks[0])
        x = backend.attention_block(x, batch, self.second.weights, None, masks[1])
        return backend.attention(x, batch, self.third.weights)

    def add_ego(self, readout: Tensor, batch: Batch) -> Tensor:
        """Attention averages, and so blurs an ego's own counts; this adds a linear map of them.

        It is the encoder's, so that the classifier sees nothing that alignment cannot change.
        """
        if self.ego_skip is None:
            return readout
        return readout + functional.linear(self.inputs(batch).index_select(0, batch.egos), self.ego_skip)


class Network(nn.Module):
    """What prediction needs, and in `extras` whatever else a method trains."""

    def __init__(self, parts: Parts, shape: Shape, backend: Backend, input_dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.backend = shape, backend
        self.encoder = Encoder(parts, shape, input_dropout)
        self.classifier = Head(parts, shape.embedding, shape.hidden, shape.classes)
        self.extras = nn.ModuleDict()

    def encode(self, batch: Batch) -> Tensor:
        """A row for each node."""
        return self.encoder(batch, self.backend)

    def embed(self, batch: Batch) -> Tensor:
        """The row for each graph that the classifier reads."""
        return self.encoder.add_ego(self.backend.readout(self.encode(batch), batch, self.shape.latent), batch)

    def sample(self, moments: Tensor, batch: Batch) -> Latent:
        """Take the encoder's output as mu beside log sigma. The readout is what `embed` gives."""
        noise = normal_noise(batch.derive(Purpose.LATENT), batch.node_ids, moments.shape[1] // 2)
        latent = self.backend.latent(moments, batch, noise, self.shape.latent)
        return latent._replace(readout=self.encoder.add_ego(latent.readout, batch))

    def predictor_state(self) -> dict[str, Tensor]:
        return {name: value for name, value in self.state_dict().items() if not name.startswith("extras.")}
