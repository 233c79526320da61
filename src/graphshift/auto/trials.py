"""What every candidate is given, and what it hands back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphshift.auto.views import Projection, Tamer
from graphshift.core.balance import FEWEST_TARGET_ROWS
from graphshift.core.data import Examples, Matrix, subsample, take
from graphshift.core.errors import note
from graphshift.core.estimator import Domain, Task
from graphshift.core.graphs import Graphs
from graphshift.core.model_file import Stored
from graphshift.features.fingerprints import Fingerprints
from graphshift.features.vectors import WIDE, Vectoriser
from graphshift.kernel.source_only import plain_vectoriser

_SOURCE_ROWS = 8000
_TARGET_ROWS = 4000
_GRAPH_ROWS = 16_000
_FOLDS = 3


class Encoder(Stored):
    """The steps that candidates share. `plain` is the yardstick's; for graphs, `rich` looks deeper."""

    plain: Vectoriser
    rich: Vectoriser | None
    tamer: Tamer
    projections: dict[str, Projection]


class Batch:
    """Examples of one domain, in each form that a candidate asks for, computed once."""

    def __init__(self, encoder: Encoder, X: Examples, domain: Domain) -> None:
        self.encoder, self.X, self.domain = encoder, X, domain
        self._projected: dict[str, np.ndarray] = {}

    @cached_property
    def plain(self) -> Matrix:
        return self.encoder.plain.transform(self.X)

    @cached_property
    def rich(self) -> Matrix:
        return self.plain if self.encoder.rich is None else self.encoder.rich.transform(self.X)

    @cached_property
    def tamed(self) -> Matrix:
        return self.encoder.tamer.transform(self.rich)

    def projected(self, name: str) -> np.ndarray:
        if name not in self._projected:
            self._projected[name] = self.encoder.projections[name].transform(self.tamed, self.domain)
        return self._projected[name]


class Scorer(Stored, ABC):
    """The part of a candidate that is kept."""

    @abstractmethod
    def scores(self, batch: Batch) -> np.ndarray:
        """A score per class for each example, independent of the others in the batch."""


@dataclass(eq=False)
class Trial:
    """A fitted candidate.

    Attributes
    ----------
    held_out : ndarray
        Scores for the sample's labelled source examples, each from a fit without its label; NaN where
        no such fit can be made.
    target : ndarray
        Scores for the target sample.
    pooled : bool
        Whether it treats both domains alike, so that it is only as good as their overlap.
    reverse : ndarray or None
        Like `held_out`, but from a model that learned only from this candidate's labels for the target.
    flexible : bool
        Whether it can memorise single examples.
    trust : float
        Its weight beside others, before any evidence.
    """

    name: str
    description: str
    scorer: Scorer
    held_out: np.ndarray
    target: np.ndarray
    pooled: bool = False
    reverse: np.ndarray | None = None
    flexible: bool = True
    trust: float = 1.0


class Sample:
    """As much of a task as the budget allows, encoded. Labelled source examples are preferred.

    A handful of target examples says nothing of their domain's centre or class shares, so then the source
    stands in as `target`.
    """

    def __init__(self, task: Task, budget: float) -> None:
        self.task, self.budget, self.rng = task, budget, np.random.default_rng(task.seed)
        self.graphs = isinstance(task.source, Graphs)
        self.shares = task.shares
        self.rows = _source_rows(
            task.y, self.rows_for(_GRAPH_ROWS if self.graphs else _SOURCE_ROWS), self.rng
        )
        self.y = task.y[self.rows]
        self.labelled = self.y >= 0
        self.known = self.y[self.labelled]
        chosen = subsample(task.target.shape[0], self.rows_for(_TARGET_ROWS), self.rng)

        self.encoder = encoder = Encoder()
        self.source = Batch(encoder, take(task.source, self.rows), "source")
        self.target = Batch(encoder, take(task.target, chosen), "target")
        encoder.plain, encoder.rich = plain_vectoriser(), None
        self.whole = encoder.plain.fit_transform(task.source, task.target)
        self.source.plain, self.target.plain = self.whole[0][self.rows], self.whole[1][chosen]
        if self.graphs:
            encoder.rich = Vectoriser(Fingerprints(depth=6, min_graphs=2))
            self.source.rich, self.target.rich = encoder.rich.fit_transform(self.source.X, self.target.X)
        self.vectoriser = encoder.rich or encoder.plain
        self.ego = (
            isinstance(self.vectoriser.encoder, Fingerprints) and self.vectoriser.encoder.vocabulary_.ego
        )
        self.wide = self.vectoriser.width > WIDE
        encoder.tamer = Tamer(self.vectoriser, self.source.rich, self.target.rich)
        encoder.projections = {}
        self.actual_target = self.target
        if task.target.shape[0] < (fewest := max(FEWEST_TARGET_ROWS, 2 * task.n_classes)):
            note(
                f"the target has under {fewest} examples, too few to adapt to; it is treated like the source"
            )
            self.target = Batch(encoder, self.source.X, "target")

    def rows_for(self, usual: int) -> int:
        return max(int(usual * self.budget), 200)

    def project(self, name: str) -> Projection:
        if name not in self.encoder.projections:
            fitted = Projection().fit(self.source.tamed, self.target.tamed, name == "standardised", self.rng)
            self.encoder.projections[name] = fitted
        return self.encoder.projections[name]

    def goals(self, y: np.ndarray) -> np.ndarray:
        """Regression targets: 0/1 codes less the class shares."""
        return np.eye(self.task.n_classes)[y] - self.shares

    def cross_validate(self, scores: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Held-out scores. `scores` fits without the labelled examples in a mask, and scores those."""
        order = np.lexsort((self.rng.random(len(self.known)), self.known))
        folds = np.argsort(order) % _FOLDS
        folds[np.bincount(self.known)[self.known] < 2] = -1
        held_out = np.full((len(folds), self.task.n_classes), np.nan)
        for fold in np.unique(folds[folds >= 0]):
            held_out[folds == fold] = scores(folds == fold)
        return held_out


def _source_rows(y: np.ndarray, limit: int, rng: np.random.Generator) -> np.ndarray:
    """One example of each class, then other labelled ones, then unlabelled ones."""
    priority = rng.random(len(y)) + (y < 0)
    classes, first = np.unique(y, return_index=True)
    priority[first[classes >= 0]] = -1
    return np.sort(np.argsort(priority, kind="stable")[: max(limit, len(classes))])
