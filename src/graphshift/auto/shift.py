"""How far apart the domains are."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.metrics import roc_auc_score

from graphshift.auto.trials import Sample
from graphshift.core.data import subsample
from graphshift.features.vectors import stack
from graphshift.kernel.linalg import mean_squared_distance, squared_distances

_ROWS = 500


@dataclass(frozen=True)
class Shift:
    """`Assessment` says what the two numbers mean."""

    separability: float
    overlap: float

    @property
    def size(self) -> float:
        """From 0 if the domains look alike to 1 if they can always be told apart."""
        return float(np.clip(2 * self.separability - 1, 0, 1))


def measure_shift(sample: Sample) -> Shift:
    """On up to 500 examples of each domain, scaled alike."""
    ours, theirs = (
        X[subsample(X.shape[0], _ROWS, sample.rng)] for X in (sample.source.tamed, sample.actual_target.tamed)
    )
    both, n = stack([ours, theirs]), ours.shape[0]
    in_target = np.arange(both.shape[0]) >= n
    distances = squared_distances(both, both)
    kernel = np.exp(-distances / mean_squared_distance(both))
    inverse = linalg.inv(kernel + 0.1 * np.eye(len(kernel)))
    goal = in_target - in_target.mean()
    left_out = goal - inverse @ goal / inverse.diagonal()
    np.fill_diagonal(distances, np.inf)
    to_source = distances[:, :n].min(axis=1)
    return Shift(
        max(float(roc_auc_score(in_target, left_out)), 0.5),
        min(float(np.mean(to_source[n:] <= np.quantile(to_source[:n], 0.95) + 1e-9)) / 0.95, 1.0),
    )
