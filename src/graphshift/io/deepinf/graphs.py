"""Ego networks that stay on disk until a batch is asked for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphshift.core.errors import InputError
from graphshift.core.graphs import Graphs, GraphSet, Labels, offsets_of
from graphshift.core.jit import kernel
from graphshift.io.deepinf import layout
from graphshift.io.deepinf.arrays import Arrays

_ROLES = ("active", "ego", "other")


@dataclass(frozen=True, eq=False, repr=False)
class EgoNetworks(Graphs):
    """Some or all of a DeepInf folder's examples.

    Packed graphs leave out padding: slots, other than the ego's, that are inactive and have no edge.
    A node's label is its role: ego, active or other.
    """

    arrays: Arrays
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"EgoNetworks({len(self)} graphs in {self.arrays.folder})"

    @property
    def attribute_names(self) -> tuple[str, ...]:
        about_actions = (layout.ACTIVE, *layout.EGO_NET_FEATURES) if self.arrays.manifest.actions else ()
        return (*self.arrays.names, *layout.TIE_FEATURES, *about_actions)

    def select(self, rows: np.ndarray) -> EgoNetworks:
        return EgoNetworks(self.arrays, self.rows[rows])

    def take(self, rows: np.ndarray) -> GraphSet:
        arrays, rows = self.arrays, self.rows[rows]
        links = np.ascontiguousarray(arrays.adjacency[rows] != 0)
        active = np.ascontiguousarray(arrays.influence[rows, :, 0] != 0)
        active[:, -1] = False  # Whether the ego acted is the label.
        degrees = _symmetrise(links)
        real = (degrees > 0) | active
        real[:, -1] = True
        sizes = real.sum(axis=1)
        offsets, indptr = offsets_of(sizes), offsets_of(degrees[real])
        vertices = arrays.vertex_id[rows][real].astype(np.int64)
        if (vertices < 0).any():
            raise InputError(
                f"{arrays.folder / layout.VERTEX_ID}: a node that is not padding has a negative id"
            )
        columns = [table[vertices] for table in arrays.tables] + [_ties(links, degrees)[real]]
        if arrays.manifest.actions:
            degree = self._network_degrees(vertices[offsets[1:] - 1], degrees[:, -1])
            columns += [
                active[real][:, None],
                np.repeat(_ego_net_features(links, active, degree), sizes, axis=0),
            ]
        roles = np.where(active[real], _ROLES.index("active"), _ROLES.index("other")).astype(np.int32)
        roles[offsets[1:] - 1] = _ROLES.index("ego")
        return GraphSet(
            offsets,
            indptr,
            _neighbours(links, real, int(indptr[-1])),
            np.concatenate(columns, axis=1, dtype=np.float32),
            self.attribute_names,
            Labels(roles, _ROLES),
            ego=True,
        )

    def _network_degrees(self, egos: np.ndarray, sampled: np.ndarray) -> np.ndarray:
        """The egos' degrees in the whole network if rarity gives them, else in the sample."""
        rarity = np.zeros(len(egos))
        if "rarity" in self.arrays.names:
            rarity[:] = self.arrays.tables[0][egos, self.arrays.names.index("rarity")]
        return np.maximum(np.round(1 / np.where(rarity > 1e-12, rarity, 1)), sampled)


@kernel()
def _symmetrise(links: np.ndarray) -> np.ndarray:
    """Make each matrix symmetric with an empty diagonal, in place, and give the degrees."""
    count, size, _ = links.shape
    degrees = np.zeros((count, size), np.int64)
    for g in range(count):
        for i in range(size):
            links[g, i, i] = False
            for j in range(i):
                joined = links[g, i, j] | links[g, j, i]
                links[g, i, j] = links[g, j, i] = joined
                degrees[g, i] += joined
                degrees[g, j] += joined
    return degrees


@kernel()
def _neighbours(links: np.ndarray, real: np.ndarray, total: int) -> np.ndarray:
    """Neighbour lists, end to end, with nodes renumbered to close the gaps that padding leaves."""
    count, size, _ = links.shape
    # Every slot is written and only edges advance, which avoids a branch but needs one spare entry.
    indices, position = np.empty(total + 1, np.int32), np.empty(size, np.int32)
    used = 0
    for g in range(count):
        kept = 0
        for i in range(size):
            position[i] = kept
            kept += real[g, i]
        for i in range(size):
            for j in range(size):
                indices[used] = position[j]
                used += links[g, i, j]
    return indices[:total]


@kernel()
def _ties(links: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """How many neighbours each node shares with the ego, and that as a share of those that either has."""
    count, size, _ = links.shape
    out = np.empty((count, size, 2), np.float32)
    for g in range(count):
        for i in range(size):
            shared = 0
            for j in range(size):
                shared += links[g, i, j] & links[g, size - 1, j]
            out[g, i, 0] = shared
            out[g, i, 1] = shared / max(degrees[g, i] + degrees[g, size - 1] - shared, 1)
    return out


@kernel()
def _ego_net_features(links: np.ndarray, active: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """The number and share of active neighbours, and the density and components of their subgraph."""
    count, size, _ = links.shape
    out = np.empty((count, 4), np.float32)
    members, component = np.empty(size, np.int64), np.empty(size, np.int64)
    for g in range(count):
        n = edges = merges = 0
        for i in range(size - 1):
            if active[g, i] and links[g, size - 1, i]:
                members[n], component[n] = i, n
                n += 1
        for a in range(n):
            for b in range(a):
                if links[g, members[a], members[b]]:
                    edges += 1
                    old, new = component[a], component[b]
                    if old != new:
                        merges += 1
                        for c in range(a + 1):
                            if component[c] == old:
                                component[c] = new
        out[g, 0] = n
        out[g, 1] = n / degrees[g]
        out[g, 2] = 2 * edges / max(n * (n - 1), 1)
        out[g, 3] = n - merges
    return out
