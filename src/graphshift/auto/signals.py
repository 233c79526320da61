"""From what can be measured without target labels to an estimate of the target accuracy."""

import json
from dataclasses import asdict, dataclass
from importlib import resources
from typing import Any

import numpy as np
from scipy.special import softmax

from graphshift.auto.panel import Panel
from graphshift.auto.shares import balanced, standardised
from graphshift.auto.weighing import blend

CALIBRATION = json.loads(resources.files(__package__).joinpath("calibration.json").read_text("utf-8"))


@dataclass(frozen=True)
class Signals:
    """`source_accuracy` is None where there are too few labels to hold any out."""

    n_classes: int
    n_labelled: int
    graphs: bool
    source_accuracy: float | None
    reverse_accuracy: float
    agreement: float
    unadapted_agreement: float
    confidence: float
    majority: float
    source_majority: float
    separability: float
    overlap: float

    def numbers(self) -> dict[str, Any]:
        return asdict(self)


def accuracy(scores: np.ndarray, y: np.ndarray, shares: np.ndarray) -> float | None:
    """Of scores for the labelled source examples, decided as the target's are."""
    scored = np.isfinite(scores).all(axis=1)
    if not scored.any():
        return None
    return float(np.mean(balanced(standardised(scores[scored]), shares).argmax(axis=1) == y[scored]))


def read_signals(panel: Panel, weights: np.ndarray, graphs: bool) -> Signals:
    final = balanced(blend([trial.target for trial in panel.trials], weights), panel.target_shares)
    votes = [
        balanced(standardised(trial.target), panel.target_shares).argmax(axis=1) for trial in panel.trials
    ]
    taught = [(t.reverse, w) for t, w in zip(panel.trials, weights, strict=True) if t.reverse is not None]
    reverse = blend([scores for scores, _ in taught], softmax(np.log([w + 1e-300 for _, w in taught])))
    return Signals(
        n_classes=len(panel.source_shares),
        n_labelled=len(panel.y),
        graphs=graphs,
        source_accuracy=accuracy(
            blend([t.held_out for t in panel.trials], weights), panel.y, panel.source_shares
        ),
        reverse_accuracy=accuracy(reverse, panel.y, panel.source_shares) or 0.0,
        agreement=float(np.mean([vote == final.argmax(axis=1) for vote in votes])),
        unadapted_agreement=float(np.mean(panel.trials[0].target.argmax(axis=1) == final.argmax(axis=1))),
        confidence=float(final.max(axis=1).mean()),
        majority=float(panel.target_shares.max()),
        source_majority=float(panel.source_shares.max()),
        separability=panel.shift.separability,
        overlap=panel.shift.overlap,
    )


def barely_overlap(signals: Signals) -> bool:
    return signals.separability > 0.99 and signals.overlap < 0.05


def estimate(signals: Signals) -> tuple[float, float, float]:
    value = signals.reverse_accuracy
    return value, max(value - 0.14, 0), min(value + 0.14, 1)
