"""Making a classifier's answers follow given class shares."""

import numpy as np
from scipy.special import softmax

# Fewer target examples than this say nothing about their domain's class shares.
FEWEST_TARGET_ROWS = 20


def offsets(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """What to add to each class's logit so that the mean probabilities are `shares` (Sinkhorn)."""
    odds, factors = softmax(logits, axis=1) + 1e-12, np.ones(len(shares))
    for _ in range(30):
        factors = shares / ((1 / (odds @ factors)) @ odds)
        factors /= factors.max()
    return np.log(np.maximum(factors, 1e-100))
