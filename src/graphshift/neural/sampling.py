"""Which examples each step sees."""

from collections.abc import Sequence

import numpy as np

from graphshift.neural.randomness import derive


class Stream:
    """An endless sequence of examples that takes from each group in turn.

    A group is gone through in random order, and shuffled again each time it runs out. Any stretch of the
    sequence can be computed without those before it, so there is no position to save.
    """

    def __init__(self, groups: Sequence[np.ndarray], key: int) -> None:
        self.groups, self.key = [group for group in groups if len(group)], key
        self._latest: dict[int, tuple[int, np.ndarray]] = {}

    def rows(self, step: int, size: int) -> np.ndarray:
        """The batch for a step; empty if there are no groups."""
        if not self.groups:
            return np.zeros(0, np.int64)
        turns, owners = np.divmod(np.arange(step * size, (step + 1) * size), len(self.groups))
        rows = np.empty(size, np.int64)
        for owner in np.unique(owners):
            slots = np.flatnonzero(owners == owner)
            laps, places = np.divmod(turns[slots], len(self.groups[owner]))
            for lap in np.unique(laps):
                rows[slots[laps == lap]] = self._order(owner, lap)[places[laps == lap]]
        return rows

    def class_weights(self, y: np.ndarray, n_classes: int) -> np.ndarray:
        """Weights under which every class counts equally in this stream."""
        shares = sum(np.bincount(y[group] + 1, minlength=n_classes + 1) / len(group) for group in self.groups)
        return 1 / np.asarray(shares)[1:]

    def _order(self, owner: int, lap: int) -> np.ndarray:
        if owner not in self._latest or self._latest[owner][0] != lap:
            rng = np.random.default_rng(derive(self.key, owner, lap))
            self._latest[owner] = lap, rng.permutation(self.groups[owner])
        return self._latest[owner][1]


def source_groups(y: np.ndarray) -> list[np.ndarray]:
    """Groups that give at least half of each batch to labelled examples, however few they are."""
    labelled = y >= 0
    if labelled.mean() >= 0.5:
        return [np.arange(len(y))]
    return [np.flatnonzero(labelled), np.flatnonzero(~labelled)]
