"""What every method shares: its inputs, its outputs and its file."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from graphshift.core import labels, model_file
from graphshift.core.data import Dataset, Examples, as_examples, blocks, take
from graphshift.core.errors import InputError, note
from graphshift.core.graphs import Graphs
from graphshift.core.params import check_params
from graphshift.core.progress import track

Domain = Literal["source", "target"]


@dataclass(frozen=True)
class Task:
    """All that a method may learn from. It has no place for target labels.

    `y` indexes the classes, with `labels.UNLABELLED` for source examples that have none.
    """

    source: Examples
    y: np.ndarray
    target: Examples
    n_classes: int
    seed: int
    checkpoint: Path | None = None
    on_epoch: Callable[[Any], None] | None = None

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.y >= 0)

    @property
    def shares(self) -> np.ndarray:
        """Of each class among the labels."""
        return np.bincount(self.y[self.labelled]) / len(self.labelled)


class Adapter(ClassifierMixin, BaseEstimator, model_file.Stored, ABC):
    """A classifier that learns from a labelled source domain to label a target domain.

    Attributes
    ----------
    classes_ : ndarray
        The source's labels, sorted.
    layout_ : dict
        How the source file's columns were found, if `fit` was given the result of `graphshift.read`.
    """

    graphs_only: ClassVar[bool] = False
    random_state: int | None

    @abstractmethod
    def _fit(self, task: Task) -> None:
        """Learn, into attributes that end in an underscore."""

    @abstractmethod
    def _proba(self, X: Examples) -> np.ndarray:
        """Class probabilities for a block of target examples, each independent of the others."""

    @abstractmethod
    def _embed(self, X: Examples, domain: Domain) -> np.ndarray:
        """A block of examples in the space where the method classifies."""

    def fit(
        self,
        X: Any,
        y: Any = None,
        X_target: Any = None,
        *,
        sample_domain: Any = None,
        minus_one: labels.MinusOne = None,
        checkpoint: str | Path | None = None,
        on_epoch: Callable[[Self], None] | None = None,
    ) -> Self:
        """Learn from the source and the unlabelled target.

        Parameters
        ----------
        X : array, sparse matrix, data frame, sequence of graphs, or Dataset
            Source examples.
        y : array-like of shape (n_source,)
            Labels; None, NaN, "" and "?" mark unlabelled examples. A Dataset supplies its own.
        X_target : like X
            Target examples.
        sample_domain : array-like of int, optional
            In place of `X_target`: rows of `X` with a negative value are the target, and their entries
            in `y` are discarded unread.
        minus_one : {"class", "unlabelled"}, optional
            What the label -1 means. Needed unless the labels are just -1 and 1.
        checkpoint : path, optional
            Neural methods save their state here after each epoch, and continue from it if it exists.
        on_epoch : callable, optional
            Neural methods call it after each epoch with the model, ready to predict.
        """
        self._forget()
        check_params(self)
        layout = X.layout if isinstance(X, Dataset) else {}
        source, y, target = split_domains(X, y, X_target, sample_domain)
        encoded = labels.encode(y, minus_one)
        self.takes_graphs_ = isinstance(source, Graphs)
        if self.graphs_only and not self.takes_graphs_:
            raise InputError(f"{type(self).__name__} takes graphs only, and the source holds vectors")
        self._check_kind(target, "the target holds")
        self.classes_, self.layout_ = encoded.classes, dict(layout)
        if not self.takes_graphs_:
            self.n_features_in_ = source.shape[-1]
        seed = np.random.default_rng().integers(2**32) if self.random_state is None else self.random_state
        path = None if checkpoint is None else Path(checkpoint)
        try:
            self._fit(Task(source, encoded.codes, target, len(self.classes_), int(seed), path, on_epoch))
        except BaseException:
            self._forget()
            raise
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities of shape (n_examples, n_classes), for examples from the target domain."""
        return self._by_block(X, self._proba, "Predicting")

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each example from the target domain."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def embed(self, X: Any, domain: Domain = "target") -> np.ndarray:
        """Examples of either domain in the space where the method classifies."""
        if domain not in ("source", "target"):
            raise InputError("domain must be 'source' or 'target'")
        return self._by_block(X, lambda block: self._embed(block, domain), "Embedding")

    def save(self, path: str | Path) -> None:
        """Write all that prediction needs to a zip file, which `graphshift.load` opens."""
        check_is_fitted(self)
        model_file.save(self, path)

    def _by_block(self, X: Any, compute: Callable[[Examples], np.ndarray], activity: str) -> np.ndarray:
        check_is_fitted(self)
        examples = as_examples(X, getattr(self, "n_features_in_", None))
        self._check_kind(examples, "these are")
        parts = track(blocks(examples.shape[0]), activity)
        return np.concatenate([compute(take(examples, rows)) for rows in parts])

    def _check_kind(self, X: Examples, subject: str) -> None:
        if isinstance(X, Graphs) != self.takes_graphs_:
            ours, theirs = ("graphs", "vectors") if self.takes_graphs_ else ("vectors", "graphs")
            raise InputError(f"the source holds {ours}, but {subject} {theirs}")

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = not self.graphs_only
        return tags


def split_domains(X: Any, y: Any, X_target: Any, sample_domain: Any) -> tuple[Examples, np.ndarray, Examples]:
    """Source examples, their labels and target examples, from either way of passing them."""
    if y is None and isinstance(X, Dataset):
        y = X.y
    if y is None:
        raise InputError("the source has no labels")
    source, y = as_examples(X), labels.as_labels(y)
    if len(y) != source.shape[0]:
        raise InputError(f"there are {source.shape[0]:,} examples but {len(y):,} labels")
    if sample_domain is None:
        if X_target is None:
            note("no target was given, so the source stands in for it and nothing is adapted")
        width = None if isinstance(source, Graphs) else source.shape[1]
        return source, y, source if X_target is None else as_examples(X_target, width)
    if X_target is not None:
        raise InputError("give X_target or sample_domain, not both")
    in_target = np.asarray(sample_domain) < 0
    if in_target.shape != y.shape or in_target.all() or not in_target.any():
        raise InputError(
            "sample_domain needs a value per example: negative for some (the target), not for all"
        )
    return take(source, np.flatnonzero(~in_target)), y[~in_target], take(source, np.flatnonzero(in_target))
