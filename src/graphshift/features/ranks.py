"""Columns as ranks, which no rising function of a column can change: not its unit, zero point or skew."""

import numpy as np

from graphshift.core.model_file import Stored
from graphshift.features.scaling import MIN_ROWS_FOR_OWN_SCALE
from graphshift.features.vectors import dense, spaced

_ROWS = 2000


class Ranker(Stored):
    """Mid-ranks among up to 2,000 reference rows, at mean 0 and a deviation of about 1. A gap becomes 0."""

    def __init__(self, reference: np.ndarray) -> None:
        self.sorted = np.sort(dense(spaced(reference, _ROWS)), axis=0).T.copy()

    def transform(self, X: np.ndarray) -> np.ndarray:
        ranks = np.zeros(X.shape)
        for i, known in enumerate(self.sorted):
            known, present = known[~np.isnan(known)], ~np.isnan(X[:, i])
            below, up_to = (np.searchsorted(known, X[present, i], side) for side in ("left", "right"))
            ranks[present, i] = (below + up_to - len(known)) / max(len(known), 1)
        return np.sqrt(3) * ranks


def rank_each(source: np.ndarray, target: np.ndarray) -> dict[str, Ranker]:
    """A ranker for each domain; one for both if either is too small to have a scale of its own."""
    if min(len(source), len(target)) < MIN_ROWS_FOR_OWN_SCALE:
        return dict.fromkeys(("source", "target"), Ranker(np.vstack([source, target])))
    return {"source": Ranker(source), "target": Ranker(target)}
