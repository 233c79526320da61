"""What can be said about a model's predictions without target labels."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Assessment:
    """All scores are fractions.

    Attributes
    ----------
    value, low, high : float
        The estimated accuracy on the target, and a range meant to hold the true one 9 times in 10.
    verdict : str
        The same in a sentence.
    chance : float
        The accuracy of guessing.
    source_accuracy : float or None
        Cross-validated on the labelled source. None for methods other than `auto`, or with too few labels.
    separability : float
        The ROC AUC of a classifier that tells the domains apart: 0.5 if they look alike, 1 if it always can.
    overlap : float
        The share of target examples that lie as near to the source as source examples do to each other.
    barely_overlap : bool
        Whether the domains have so little in common that the predictions may be no better than guesses.
    source_shares, target_shares : ndarray of shape (n_classes,)
        Class shares among the source's labels, and estimated for the target.
    baseline : ndarray of shape (n_target, n_classes)
        What `source-only` predicts for the target.
    """

    value: float
    low: float
    high: float
    verdict: str
    chance: float
    source_accuracy: float | None
    separability: float
    overlap: float
    barely_overlap: bool
    source_shares: np.ndarray
    target_shares: np.ndarray
    baseline: np.ndarray
