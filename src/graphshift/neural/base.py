"""What the neural methods share. A method adds its parameters and its objective."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from graphshift.core.balance import FEWEST_TARGET_ROWS, offsets
from graphshift.core.data import Examples
from graphshift.core.estimator import Adapter, Domain, Task
from graphshift.core.graphs import Graphs
from graphshift.core.params import Count, Positive, Rate, Seed, Weight
from graphshift.features.vocabulary import sample_graphs
from graphshift.neural.batch import Batch
from graphshift.neural.devices import Device, Precision, choose_backend, choose_device, matched_threads
from graphshift.neural.network import Network, Parts, Shape
from graphshift.neural.sampling import source_groups
from graphshift.neural.step import Losses, Step
from graphshift.neural.trainer import Trainer

_EGO_INPUT_DROPOUT = 0.3
_GRAPHS_FOR_INTERCEPT = 2000
_SHARPNESS = 5.0
_GRAPHS_PER_TAKE = 512
_NODES_PER_PASS = 2**15


@dataclass(kw_only=True, eq=False, repr=False)
class NeuralAdapter(Adapter):
    """A graph attention encoder and a two-layer classifier, trained on a subclass's objective.

    Subclasses are dataclasses too, so that each states only the parameters it adds.

    Parameters
    ----------
    epochs : int, optional
        Passes over the larger domain. By default, enough for 600 steps, and at most 100.
    batch_size : int
        Graphs from each domain in a step, over all processes.
    hidden : int
        Width of the encoder's first two layers, and of the classifier.
    latent : int, optional
        Width of a node's representation; `hidden` by default.
    dropout : float
    input_dropout : float, optional
        The chance that a graph loses an input column for a step. By default 0.3 for ego networks, whose
        centralities are nearly collinear and differ in other ways in another network; otherwise 0.
    learning_rate, decay : float
        Adam's rate at step i is ``learning_rate * (1 + 0.001 i) ** -decay``.
    weight_decay : float
    device : {"auto", "cpu", "cuda"}
    precision : {"auto", "float32", "bfloat16"}
        Of the CPU's matrix products in training. "auto" takes bfloat16 where the CPU has instructions
        for it and `hidden` is at least 128.
    random_state : int or None

    Attributes
    ----------
    history_ : dict of str to list of float
        Each term of the loss, averaged over each epoch.
    n_parameters_ : int
        All that were trained, including those of decoders and discriminators.
    weights_ : dict of str to ndarray
        The encoder and classifier, averaged over about the last fifth of training.
    """

    graphs_only: ClassVar[bool] = True

    epochs: Count | None = None
    batch_size: Count = 64
    hidden: Count = 64
    latent: Count | None = None
    dropout: Rate = 0.1
    input_dropout: Rate | None = None
    learning_rate: Positive = 0.005
    decay: Weight = 0.75
    weight_decay: Weight = 5e-4
    device: Device = "auto"
    precision: Precision = "auto"
    random_state: Seed | None = 0

    @abstractmethod
    def _losses(self, step: Step) -> Losses:
        """The terms whose sum is minimised, by name."""

    def _update(self, step: Step) -> Losses:
        """Learn from one batch."""
        return step.descend(self._losses(step))

    def _extras(self, parts: Parts, shape: Shape, task: Task) -> dict[str, nn.Module]:
        """Modules that only training needs. Their parameters and buffers are part of a checkpoint."""
        return {}

    def _latent(self) -> int:
        return self.latent or self.hidden

    def _input_dropout(self, shape: Shape) -> float:
        default = _EGO_INPUT_DROPOUT if shape.ego else 0.0
        return default if self.input_dropout is None else self.input_dropout

    def _outputs(self) -> int:
        """The width of the encoder's last layer."""
        return self._latent()

    def _groups(self, task: Task, votes: np.ndarray | None) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """For each domain, groups of examples that get equal shares of a batch."""
        return source_groups(task.y), [np.arange(task.target.shape[0])]

    def _rounds(self) -> int:
        """How many times to train from new weights."""
        return 1

    def _votes(self, network: Network) -> Tensor:
        """With several rounds: the class probabilities that one of them leaves for each target example."""
        raise NotImplementedError

    def _fit(self, task: Task) -> None:
        with matched_threads():
            trainer = Trainer(self, task)
            for _ in trainer.run():
                if task.on_epoch is not None:
                    self._adopt(trainer)
                    task.on_epoch(self)
            self._adopt(trainer)

    def _adopt(self, trainer: Trainer) -> None:
        self.inputs_, self.shape_, self.weights_ = trainer.inputs, trainer.shape, trainer.weights()
        self.history_ = {name: list(values) for name, values in trainer.history.items()}
        self.n_parameters_ = sum(parameter.numel() for parameter in trainer.network.parameters())
        target = trainer.task.target
        if self.shape_.ego and isinstance(target, Graphs) and len(target) >= FEWEST_TARGET_ROWS:
            self._set_intercept(sample_graphs(target, _GRAPHS_FOR_INTERCEPT), trainer.task.shares)

    def _set_intercept(self, target: Graphs, source_shares: np.ndarray) -> None:
        """Ego inputs are ranks within a domain, which hide its class shares; so the answers are given some.

        They lie half way, in log odds, between the source's and the equal shares that training assumed.
        """
        logits, shares = np.log(self._proba(target) + 1e-300), np.sqrt(source_shares)
        centre = logits.mean(axis=0)
        unit = max((logits - centre).std(), 1e-6) / _SHARPNESS
        shift = unit * offsets((logits - centre) / unit, shares / shares.sum()) - centre
        self.weights_["classifier.bias_2"] += (shift - shift.mean()).astype(np.float32)

    def _proba(self, X: Examples) -> np.ndarray:
        def probabilities(network: Network, batch: Batch) -> Tensor:
            return network.classifier(network.embed(batch)).double().softmax(dim=1)

        return self._apply(probabilities, X, "target")

    def _embed(self, X: Examples, domain: Domain) -> np.ndarray:
        return self._apply(Network.embed, X, domain)

    def _apply(self, compute: Callable[[Network, Batch], Tensor], X: Examples, domain: Domain) -> np.ndarray:
        assert isinstance(X, Graphs)
        # A model that was trained on a GPU still predicts where there is none.
        device = choose_device("cpu" if self.device == "cpu" else "auto")
        network, results = self._network(device), []
        with torch.no_grad(), matched_threads():
            for chunk in X.chunks(_GRAPHS_PER_TAKE):
                passes = chunk.offsets[:-1] // _NODES_PER_PASS
                for number in np.unique(passes):
                    graphs = self.inputs_.transform(chunk.take(np.flatnonzero(passes == number)), domain)
                    results.append(compute(network, Batch(graphs, device)))
        return torch.cat(results).cpu().numpy()

    def _network(self, device: torch.device) -> Network:
        network = Network(Parts(0, 0.0), self.shape_, choose_backend(device, "float32", self.shape_.hidden))
        network.load_state_dict({name: torch.tensor(value) for name, value in self.weights_.items()})
        return network.to(device)

    def check_loaded(self) -> None:
        """The kernels check no bounds, so the stored sizes must be those of the stored weights."""
        shape, weights = self.shape_, self.weights_
        if not (
            weights["encoder.first.weight"].shape == (shape.hidden, shape.inputs)
            and weights["encoder.third.weight"].shape == (shape.outputs, shape.hidden)
            and weights["classifier.weight_2"].shape == (len(self.classes_), shape.hidden)
            and weights["encoder.second.weight"].shape == (shape.hidden, shape.hidden)
            and (shape.classes, shape.inputs) == (len(self.classes_), self.inputs_.width)
            and 0 < shape.latent <= shape.outputs
        ):
            raise ValueError("the network's weights do not fit its sizes")
        self._network(torch.device("cpu"))
