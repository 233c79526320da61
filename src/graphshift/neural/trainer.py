"""The training loop of every neural method."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from graphshift.core import model_file
from graphshift.core.errors import InputError, TrainingError
from graphshift.core.estimator import Task
from graphshift.core.graphs import Graphs
from graphshift.core.progress import track
from graphshift.neural.batch import Batch, join
from graphshift.neural.checkpoint import Checkpoint, read_checkpoint, run_digest
from graphshift.neural.devices import choose_backend, choose_device
from graphshift.neural.distributed import Team
from graphshift.neural.inputs import Feed, NodeInputs
from graphshift.neural.network import Network, Parts, Shape
from graphshift.neural.optimiser import Optimiser, learning_rate
from graphshift.neural.randomness import Purpose, derive, send
from graphshift.neural.sampling import Stream
from graphshift.neural.step import Step

if TYPE_CHECKING:
    from graphshift.neural.base import NeuralAdapter

STEP_BUDGET = 600
MOST_DEFAULT_EPOCHS = 100
_STEPS_BETWEEN_CHECKS = 256


class Trainer:
    """Draws batches, hands each to the method, and keeps the state that a checkpoint holds.

    Training is one round unless the method asks for more. Each round starts from new weights, and all that
    it inherits is `votes`: the method's summed guesses at the target's classes.
    """

    def __init__(self, method: NeuralAdapter, task: Task) -> None:
        source, target = task.source, task.target
        assert isinstance(source, Graphs) and isinstance(target, Graphs)
        self.method, self.task = method, task
        self.device = choose_device(method.device)
        self.backend = choose_backend(self.device, method.precision, method.hidden)
        self.team = Team(self.device)
        self.inputs = NodeInputs().fit(source, target)
        widths = self.inputs.width, method.hidden, method._latent(), method._outputs()
        self.shape = Shape(*widths, task.n_classes, self.inputs.vocabulary.ego)

        larger = max(len(source), len(target))
        self.batch_size = max(min(method.batch_size, larger), self.team.size)
        self.steps_per_epoch = math.ceil(larger / self.batch_size)
        default = min(math.ceil(STEP_BUDGET / self.steps_per_epoch), MOST_DEFAULT_EPOCHS)
        self.epochs = int(method.epochs or default * method._rounds())
        rounds = min(method._rounds(), self.epochs)
        self.round_starts = [i * self.epochs // rounds * self.steps_per_epoch for i in range(rounds + 1)]

        self.seed = int(self.team.broadcast(str(task.seed).encode()))
        self.votes = torch.zeros(len(target) if rounds > 1 else 0, task.n_classes, dtype=torch.float32)
        self.history: dict[str, list[float]] = {}
        self.done = 0
        self._start(self._find_checkpoint())
        self.feeds = Feed(source, self.inputs, "source"), Feed(target, self.inputs, "target")

    def run(self) -> Iterator[int]:
        """Train, and yield after each epoch, once its checkpoint is written."""
        losses: dict[str, Tensor] = {}
        description = f"Training {type(self.method).__name__}"
        for index in track(range(self.done, self.round_starts[-1]), description):
            if index == self.round_starts[self.round + 1]:
                self.votes += self.method._votes(self.network).cpu()
                self._new_round(self.round + 1)
                self._new_streams()
            for name, loss in self.advance().items():
                losses[name] = losses.get(name, 0) + loss
            epoch, within = divmod(self.done, self.steps_per_epoch)
            if within % _STEPS_BETWEEN_CHECKS == 0:
                self._check(losses)
            if within == 0:
                for name in list(losses):
                    self.history.setdefault(name, []).append(float(losses.pop(name)) / self.steps_per_epoch)
                self._save(epoch)
                yield epoch

    def advance(self) -> dict[str, Tensor]:
        """Take the next step. Nothing in it waits for the device."""
        with torch.enable_grad():
            losses = self.method._update(self.next_step())
        self.optimiser.update_average(self.done - self.round_starts[self.round])
        self.done += 1
        return losses

    def next_step(self) -> Step:
        source, target = (stream.rows(self.done, self.batch_size) for stream in self.streams)
        slots = self.team.share(len(source) + len(target))
        shares = source[slots[slots < len(source)]], target[slots[slots >= len(source)] - len(source)]
        graphs = join([feed.take(rows) for feed, rows in zip(self.feeds, shares, strict=True) if len(rows)])
        y = self.task.y[source].astype(np.int64)
        weights = np.where(y >= 0, self.class_weights[y], 0)
        first, last = self.round_starts[self.round : self.round + 2]
        return Step(
            self.network,
            self.optimiser,
            self.team,
            Batch(graphs, self.device, slots, derive(self.seed, Purpose.STEP, self.done)),
            y=send(y.clip(min=0), self.device),
            labelled=send(y >= 0, self.device),
            weights=send((weights / (weights.sum() or 1)).astype(np.float32), self.device),
            target_rows=target,
            progress=(self.done - first) / (last - first),
            rate=learning_rate(self.method.learning_rate, self.method.decay, self.done - first),
        )

    def weights(self) -> dict[str, np.ndarray]:
        """The averaged weights of the encoder and classifier."""
        return {name: _copy(self.optimiser.average[name]) for name in self.network.predictor_state()}

    def _find_checkpoint(self) -> Checkpoint | None:
        if self.task.checkpoint is None and self.team.size == 1:
            return None
        self.digest = run_digest(type(self.method).__name__, self.method.get_params(), self.task)
        if not self.team.agree(self.digest.encode()):
            raise InputError("the processes that torchrun started were given different data or parameters")
        path = self.task.checkpoint
        return None if path is None else read_checkpoint(path, self.digest, self.team)

    def _start(self, saved: Checkpoint | None) -> None:
        if saved is not None:
            self.seed, self.history, self.done = (
                saved.seed,
                saved.history,
                saved.epochs * self.steps_per_epoch,
            )
        self._new_round(sum(start < self.done for start in self.round_starts[1:]))
        if saved is not None:
            state = self._state()
            if {k: v.shape for k, v in state.items()} != {k: v.shape for k, v in saved.tensors.items()}:
                raise InputError(
                    f"{self.task.checkpoint}: is from another version; remove it to start afresh"
                )
            for name, tensor in state.items():
                tensor.copy_(torch.tensor(saved.tensors[name]))
        self._new_streams()

    def _new_round(self, number: int) -> None:
        self.round = number
        parts = Parts(derive(self.seed, Purpose.WEIGHTS, number), self.method.dropout)
        self.network = Network(parts, self.shape, self.backend, self.method._input_dropout(self.shape))
        self.network.extras.update(self.method._extras(parts, self.shape, self.task))
        self.network.to(self.device)
        self.optimiser = Optimiser(self.network, self.method.weight_decay)

    def _new_streams(self) -> None:
        source, target = self.method._groups(self.task, self.votes.numpy() if self.round else None)
        self.streams = (
            Stream(source, derive(self.seed, Purpose.SOURCE_ORDER)),
            Stream(target, derive(self.seed, Purpose.TARGET_ORDER)),
        )
        self.class_weights = self.streams[0].class_weights(self.task.y, self.task.n_classes)

    def _state(self) -> dict[str, Tensor]:
        return self.network.state_dict() | self.optimiser.state() | {"votes": self.votes}

    def _check(self, losses: dict[str, Tensor]) -> None:
        """A sum stays non-finite once it is, so an occasional look misses nothing."""
        broken = [f"the {name} loss" for name, loss in losses.items() if not loss.isfinite()]
        state = torch.cat([part.flatten() for part in self.optimiser.state().values()])
        if not broken and not state.isfinite().all():
            broken = ["a weight or its gradient"]
        if broken:
            epoch = math.ceil(self.done / self.steps_per_epoch)
            raise TrainingError(
                f"{broken[0]} stopped being finite in epoch {epoch}, so "
                f"no model was made; try a learning_rate below {self.method.learning_rate:g}"
            )

    def _save(self, epochs: int) -> None:
        if self.task.checkpoint is not None and self.team.rank == 0:
            tensors = {name: _copy(tensor) for name, tensor in self._state().items()}
            checkpoint = Checkpoint(self.digest, self.seed, epochs, tensors, self.history)
            model_file.save(checkpoint, self.task.checkpoint)


def _copy(tensor: Tensor) -> np.ndarray:
    return tensor.cpu().numpy().copy()
