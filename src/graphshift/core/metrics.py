"""Scores of finished predictions."""

import numpy as np
from sklearn.metrics import roc_auc_score


def confusion(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts by true class (rows) and predicted class. A last row holds classes the source lacks."""
    cells = np.bincount(truth * n_classes + predicted, minlength=(n_classes + 1) * n_classes)
    return cells.reshape(n_classes + 1, n_classes)


def class_f1(matrix: np.ndarray) -> np.ndarray:
    """F1 for each row of a confusion matrix; NaN for a class that is neither present nor predicted."""
    total = matrix.sum(axis=1) + np.append(matrix.sum(axis=0), 0)
    hits = np.append(np.diag(matrix), 0)
    return np.where(total > 0, 2 * hits / np.maximum(total, 1), np.nan)


def scores(truth: np.ndarray, proba: np.ndarray) -> dict[str, float | None]:
    """Accuracy and macro-F1; with two classes, also ROC AUC and the F1 of the second class."""
    n_classes = proba.shape[1]
    matrix = confusion(truth, proba.argmax(axis=1), n_classes)
    f1 = class_f1(matrix)
    binary = n_classes == 2 and set(np.unique(truth)) == {0, 1}
    return {
        "accuracy": float(np.trace(matrix) / len(truth)),
        "macro_f1": float(np.nanmean(f1)),
        "auc": float(roc_auc_score(truth, proba[:, 1])) if binary else None,
        "binary_f1": float(f1[1]) if binary else None,
    }


def constant_scores(truth: np.ndarray, n_classes: int) -> dict[str, float | None]:
    """The best that always giving one answer can do, score by score."""
    commonest = np.bincount(truth, minlength=n_classes)[:n_classes].argmax()
    best = scores(truth, np.tile(np.eye(n_classes)[commonest], (len(truth), 1)))
    if best["binary_f1"] is not None:
        best["binary_f1"] = float(2 * truth.mean() / (1 + truth.mean()))
    return best
