"""From what can be measured without target labels to an estimate of the target accuracy.

The constants in calibration.json are fitted by benchmarks/calibrate.py.
"""

import json
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np

from graphshift.auto.panel import Panel
from graphshift.auto.shares import balanced, standardised
from graphshift.auto.weighing import blend

CALIBRATION = json.loads(resources.files(__package__).joinpath("calibration.json").read_text("utf-8"))
_SKILL_IF_UNKNOWN = 0.35
_MANY_CLASSES = 5


@dataclass(frozen=True)
class Signals:
    """What an estimate is made from.

    Attributes
    ----------
    source_accuracy : float or None
        On held-out labels; None where there are too few to hold any out.
    agreement : float
        How often a candidate gives a target example the final label.
    confidence : float
        The mean probability of the final label, before calibration.
    """

    n_classes: int
    n_labelled: int
    n_target: int
    source_accuracy: float | None
    agreement: float
    confidence: float
    separability: float
    overlap: float

    @property
    def chance(self) -> float:
        return 1 / self.n_classes

    @property
    def barely_overlap(self) -> bool:
        """Among many classes, candidates that agree show that a distant target still has their structure.

        Among few, they agree by accident too often to say so.
        """
        if self.n_classes >= _MANY_CLASSES:
            return self.separability > 0.99 and self.overlap < 0.15 and self.skill(self.agreement) < 2 / 3
        return self.separability > 0.99 and self.overlap < 0.04

    def skill(self, accuracy: float) -> float:
        """Accuracy on a scale from 0 for guessing to 1 for no error."""
        return (accuracy - self.chance) / (1 - self.chance)

    def terms(self) -> dict[str, float]:
        """The estimated skill on the target is a weighted sum of these."""
        source = (
            _SKILL_IF_UNKNOWN if self.source_accuracy is None else max(self.skill(self.source_accuracy), 0)
        )
        return {
            "constant": 1.0,
            "source skill times agreement": source * self.skill(self.agreement),
            "confidence": self.skill(self.confidence),
            "shift": 2 * self.separability - 1,
        }


def accuracy(scores: np.ndarray, y: np.ndarray, shares: np.ndarray) -> float | None:
    """Of scores for the labelled source examples, decided as the target's are."""
    scored = np.isfinite(scores).all(axis=1)
    if not scored.any():
        return None
    return float(np.mean(balanced(standardised(scores[scored]), shares).argmax(axis=1) == y[scored]))


def read_signals(panel: Panel, weights: np.ndarray, n_target: int) -> Signals:
    final = balanced(blend([trial.target for trial in panel.trials], weights), panel.target_shares)
    votes = [
        balanced(standardised(trial.target), panel.target_shares).argmax(axis=1) for trial in panel.trials
    ]
    held_out = blend([trial.held_out for trial in panel.trials], weights)
    return Signals(
        n_classes=len(panel.source_shares),
        n_labelled=len(panel.y),
        n_target=n_target,
        source_accuracy=accuracy(held_out, panel.y, panel.source_shares),
        agreement=float(np.mean([vote == final.argmax(axis=1) for vote in votes])),
        confidence=float(final.max(axis=1).mean()),
        separability=panel.shift.separability,
        overlap=panel.shift.overlap,
    )


def estimate(signals: Signals, calibration: dict[str, Any] = CALIBRATION) -> tuple[float, float, float]:
    """The estimated accuracy, and the low and high ends of its range."""
    skill = sum(calibration["weights"][name] * term for name, term in signals.terms().items())
    value = signals.chance + (1 - signals.chance) * float(np.clip(skill, 0, 1))
    # Few labels or a small target add sampling noise to the calibration's own error.
    reach = float(np.sqrt(calibration["reach"] ** 2 + 0.25 / signals.n_labelled + 0.5 / signals.n_target))
    low, high = max(value - reach, 0.0), min(value + reach, 1.0)
    if signals.barely_overlap:
        return signals.chance + (value - signals.chance) / 4, max(signals.chance - reach, 0.0), high
    return value, low, high
