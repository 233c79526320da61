"""Which pairs of user and item are examples of social influence (Qiu et al., 2018).

A neighbour is active if they acted on the item strictly before the ego did, or at all if the ego never did.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from graphshift.core.errors import InputError, listing, note
from graphshift.core.graphs import offsets_of
from graphshift.core.jit import kernel
from graphshift.core.labels import UNLABELLED
from graphshift.features.ego.network import Network

NEGATIVES_PER_POSITIVE = 3
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Pairs:
    """Examples, sorted by item and then by user, so that their order says nothing of their labels."""

    users: np.ndarray
    items: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True, eq=False)
class Cascades:
    """Item k's first actions are ``users[starts[k]:starts[k + 1]]``, at `times`, which are ranks."""

    network: Network
    items: pd.Index
    starts: np.ndarray
    users: np.ndarray
    times: np.ndarray

    @classmethod
    def of(cls, network: Network, actions: pd.DataFrame) -> Self:
        """Group a table of `user`, `item` and `time` by item."""
        users = network.users.get_indexer(actions["user"])
        known = users >= 0
        if not known.any():
            raise InputError(
                f"no user who acted is in the network: actions have {listing(actions['user'].unique(), 3)}, "
                f"and links have {listing(network.users, 3)}"
            )
        if not known.all():
            strangers = listing(sorted(actions["user"][~known].unique()), 3)
            note(f"actions by users outside the network were set aside ({(~known).sum():,}): {strangers}")
        items, names = pd.factorize(actions["item"][known], sort=True)
        times = pd.factorize(actions["time"][known], sort=True)[0]
        users = users[known]
        order = np.lexsort((times, users, items))
        first = order[np.diff((items * len(network) + users)[order], prepend=-1) != 0]
        if repeats := len(users) - len(first):
            note(f"repeated actions were set aside ({repeats:,}): a user's earliest action on an item counts")
        return cls(network, names, offsets_of(np.bincount(items[first])), users[first], times[first])

    def labelled(self, min_active: int, limit: int | None, rng: np.random.Generator) -> Pairs:
        """Positives, and up to three negatives for each; a `limit` keeps that proportion where it can."""
        n_negative, n_positive = self._count(min_active)
        if n_positive == 0:
            raise InputError(
                f"there is no usable example: nobody acted on an item strictly after {min_active} or more of "
                "their neighbours. Check the ids and times, or lower --min-active"
                + ("; --pending builds the users who have yet to act" if n_negative else "")
            )
        if n_negative == 0:
            note(f"every example is positive: all users with {min_active} or more active neighbours acted")
        negatives, positives = min(n_negative, NEGATIVES_PER_POSITIVE * n_positive), n_positive
        if limit is not None:
            negatives = min(negatives, limit * NEGATIVES_PER_POSITIVE // (NEGATIVES_PER_POSITIVE + 1))
            positives = min(positives, limit - negatives)
        note(f"kept {positives:,} of {n_positive:,} positives and {negatives:,} of {n_negative:,} negatives")
        return self._pairs(
            min_active, _choose(n_negative, negatives, rng), _choose(n_positive, positives, rng)
        )

    def pending(self, min_active: int, limit: int | None, rng: np.random.Generator) -> Pairs:
        """Unlabelled examples: the users who have enough active neighbours and have not acted yet."""
        count, _ = self._count(min_active)
        if count == 0:
            raise InputError(
                f"there is no usable example: nobody who has yet to act on an item has {min_active} or more "
                "neighbours who did. Lower --min-active"
            )
        if limit is not None and limit < count:
            note(f"kept {limit:,} of {count:,} pairs")
        pairs = self._pairs(
            min_active, _choose(count, min(count, limit or count), rng), np.zeros(0, np.int64)
        )
        return Pairs(pairs.users, pairs.items, np.full_like(pairs.labels, UNLABELLED))

    def active(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's active neighbours, as run starts and the runs end to end."""
        return _active(*self._arrays, users, items)

    @property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.network.graph.indptr, self.network.graph.indices, self.starts, self.users, self.times

    def _count(self, min_active: int) -> tuple[int, int]:
        nothing = np.zeros(0, np.int64)
        negatives, positives = _enumerate(*self._arrays, min_active, nothing, nothing)[0].tolist()
        return negatives, positives

    def _pairs(self, min_active: int, negatives: np.ndarray, positives: np.ndarray) -> Pairs:
        found = _enumerate(*self._arrays, min_active, negatives, positives)[1]
        users, items, labels = found[:, np.lexsort(found[:2])]
        return Pairs(users.copy(), items.copy(), labels.copy())


def _choose(count: int, size: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.choice(count, size, replace=False))


@kernel()
def _enumerate(
    indptr: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    actors: np.ndarray,
    times: np.ndarray,
    min_active: int,
    negatives: np.ndarray,
    positives: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Count the negative and positive pairs, and give (user, item, label) for those with the given ordinals.

    Negatives can outnumber the actions many times over, so they are never all held at once.
    """
    n = len(indptr) - 1
    acted, exposure, exposed = np.full(n, _NEVER), np.zeros(n, np.int64), np.empty(n, np.int64)
    seen, taken = np.zeros(2, np.int64), np.zeros(2, np.int64)
    found = np.empty((3, len(negatives) + len(positives)), np.int64)
    for item in range(len(starts) - 1):
        for a in range(starts[item], starts[item + 1]):
            acted[actors[a]] = times[a]
        n_exposed = 0
        for a in range(starts[item], starts[item + 1]):
            for e in range(indptr[actors[a]], indptr[actors[a] + 1]):
                user = indices[e]
                if times[a] < acted[user]:
                    if exposure[user] == 0:
                        exposed[n_exposed] = user
                        n_exposed += 1
                    exposure[user] += 1
        for k in range(n_exposed):
            user = exposed[k]
            if exposure[user] >= min_active:
                label = int(acted[user] != _NEVER)
                wanted = positives if label else negatives
                if taken[label] < len(wanted) and wanted[taken[label]] == seen[label]:
                    at = taken[0] + taken[1]
                    found[0, at], found[1, at], found[2, at] = user, item, label
                    taken[label] += 1
                seen[label] += 1
            exposure[user] = 0
        for a in range(starts[item], starts[item + 1]):
            acted[actors[a]] = _NEVER
    return seen, found


@kernel()
def _active(
    indptr: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    actors: np.ndarray,
    times: np.ndarray,
    users: np.ndarray,
    items: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    room = 0
    for g in range(len(users)):
        room += min(indptr[users[g] + 1] - indptr[users[g]], starts[items[g] + 1] - starts[items[g]])
    bounds, active = np.zeros(len(users) + 1, np.int64), np.empty(room, np.int32)
    acted = np.full(len(indptr) - 1, _NEVER)
    used = 0
    for g in range(len(users)):
        user, item = users[g], items[g]
        if g == 0 or item != items[g - 1]:
            for a in range(starts[item], starts[item + 1]):
                acted[actors[a]] = times[a]
        for e in range(indptr[user], indptr[user + 1]):
            if acted[indices[e]] < acted[user]:
                active[used] = indices[e]
                used += 1
        bounds[g + 1] = used
        if g + 1 < len(users) and item != items[g + 1]:
            for a in range(starts[item], starts[item + 1]):
                acted[actors[a]] = _NEVER
    return bounds, active[:used]
