"""How far to trust a model's predictions, from no target label."""

from typing import Any

import numpy as np

from graphshift.auto import signals
from graphshift.auto.assessment import Assessment
from graphshift.auto.estimator import Auto
from graphshift.core.errors import InputError, collect_notes
from graphshift.core.estimator import Adapter, split_domains
from graphshift.core.labels import MinusOne

_REFERENCE_BUDGET = 0.5
_DOMINANT = 0.15


def estimate_accuracy(
    model: Adapter,
    X: Any,
    y: Any = None,
    X_target: Any = None,
    *,
    minus_one: MinusOne = None,
    proba: np.ndarray | None = None,
) -> Assessment:
    """Estimate a fitted model's accuracy on the target. docs/estimate.md gives the method and its limits.

    `Auto` carries its own estimate. Any other model is never refitted: it is judged by the probabilities
    of a quick `Auto`, and the range widens with their disagreement.

    Parameters
    ----------
    X, y, X_target, minus_one
        What the model was fitted on.
    proba : ndarray, optional
        The model's probabilities for `X_target`, if they are already at hand.
    """
    if X_target is None:
        raise InputError("an estimate needs X_target")
    source, y, target = split_domains(X, y, X_target, None)
    if isinstance(model, Auto):
        judge = model
    else:
        with collect_notes():  # the model's own fit has already raised them
            judge = Auto(_REFERENCE_BUDGET, getattr(model, "class_shares", None), model.random_state)
            judge.fit(source, y, target, minus_one=minus_one)
    if not np.array_equal(judge.classes_, model.classes_):
        raise InputError("the model was fitted on other classes than these labels hold")
    found = signals.Signals(**judge.signals_)
    value, low, high = (judge.estimated_accuracy_[name] for name in ("value", "low", "high"))
    if judge is not model:
        chosen = (model.predict_proba(target) if proba is None else proba).argmax(axis=1)
        beliefs = judge.predict_proba(target)
        loss = float(np.mean(beliefs.max(axis=1) - beliefs[np.arange(len(chosen)), chosen]))
        doubt = float(np.mean(chosen != beliefs.argmax(axis=1))) / 8
        value, low, high = max(value - loss, 0.0), max(low - loss - doubt, 0.0), min(high - loss + doubt, 1.0)
    chance, apart = found.chance, found.barely_overlap
    return Assessment(
        value,
        low,
        high,
        _verdict(value, low, high, chance, float(judge.target_shares_.max()), apart),
        chance,
        found.source_accuracy if judge is model else None,
        found.separability,
        found.overlap,
        apart,
        judge.source_shares_,
        judge.target_shares_,
        judge.predict_proba_unadapted(target),
    )


def _verdict(value: float, low: float, high: float, chance: float, commonest: float, apart: bool) -> str:
    if apart:
        return (
            "The two domains barely overlap, so these labels may be no better than guesses "
            f"({chance:.0%} right): check some by hand before using them."
        )
    expected = (
        f"Expect about {value:.0%} of these labels to be right, most likely between {low:.0%} and {high:.0%}"
    )
    # Where one class dominates, a model that learned nothing is far better than a blind guess.
    dominant = commonest > chance + _DOMINANT
    rival = (
        f"always answering the commonest class gets about {commonest:.0%}"
        if dominant
        else f"guessing gets {chance:.0%}"
    )
    if low <= (commonest if dominant else chance):
        return f"{expected}. {rival.capitalize()}, so check some by hand before using them."
    return f"{expected}; {rival}."
