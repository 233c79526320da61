"""One undirected network of named users, and its network-wide features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from graphshift.core.graphs import GraphSet
from graphshift.features import structural
from graphshift.io.deepinf.layout import NETWORK_FEATURES


@dataclass(frozen=True, eq=False)
class Network:
    """Vertex i is `users[i]`. Users are sorted, so the order of a file's rows makes no difference."""

    users: pd.Index
    graph: GraphSet

    @classmethod
    def of(cls, links: pd.DataFrame, others: pd.Series | None = None) -> Self:
        """Join each `source` to its `target`. `others` are users too, even if they have no link."""
        names = pd.concat([links["source"], links["target"], others], ignore_index=True)
        codes, users = pd.factorize(names, sort=True)
        return cls(users, GraphSet.from_edges([len(users)], codes[: 2 * len(links)].reshape(2, -1).T))

    def __len__(self) -> int:
        return len(self.users)

    def features(self) -> np.ndarray:
        """A row per user and a column for each of `NETWORK_FEATURES`. A user without links has rarity 1."""
        columns = dict(zip(structural.NAMES, structural.structural_features(self.graph).T, strict=True))
        columns["rarity"] = 1 / np.maximum(columns["degree"], 1)
        return np.column_stack([columns[name] for name in NETWORK_FEATURES])
