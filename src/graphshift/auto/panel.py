"""Fitting the candidates, and gathering what can be known about each without target labels."""

from dataclasses import dataclass

import numpy as np

from graphshift.auto import learners, supervised
from graphshift.auto.learners import DESIGNS, Learner
from graphshift.auto.shares import balanced, standardised
from graphshift.auto.shift import Shift, measure_shift
from graphshift.auto.subtree_kernel import subtree_kernel
from graphshift.auto.trials import Sample, Trial
from graphshift.auto.weighing import Evidence, correlation, expected_shares
from graphshift.core.progress import track


@dataclass(eq=False)
class Panel:
    """`reverses` holds each candidate's reverse scores, and `y` the labels that those and `held_out` are for."""

    trials: list[Trial]
    reverses: list[np.ndarray]
    y: np.ndarray
    labelled_share: float
    source_shares: np.ndarray
    target_shares: np.ndarray
    shift: Shift

    @property
    def evidence(self) -> list[Evidence]:
        return [
            Evidence(correlation(trial.held_out, self.y), correlation(reverse, self.y))
            for trial, reverse in zip(self.trials, self.reverses, strict=True)
        ]


def taught_learners(
    sample: Sample, pull: float = learners.PULL, rounds: int = learners.SOURCE_ROUNDS
) -> list[Learner]:
    """A learner for each view, taught the unlabelled source. Graphs have one view: they are never centred."""
    designs = [design for design in DESIGNS if not (sample.graphs and design.own_centre)]
    made = [Learner(design, sample, pull) for design in track(designs, "Views")]
    for learner in made:
        learner.teach_source(rounds)
    return made


def convene(
    sample: Sample, taught: list[Learner], shares: np.ndarray | None, rounds: int = learners.TARGET_ROUNDS
) -> Panel:
    """Fit every candidate. `shares` are the target's class shares, if they are known."""
    shift = measure_shift(sample)
    trials = [supervised.source_only(sample), *supervised.on_measurements(sample)]
    if sample.graphs:
        trials.append(subtree_kernel(sample))
    if shares is None and sample.graphs:
        shares = expected_shares(trials, sample.known, sample.shares, shift)
    elif shares is None:
        shares = learners.estimate_shares(sample, taught)

    def reverse(trial: Trial, referees: list[Learner]) -> np.ndarray:
        labels = balanced(standardised(trial.target), shares)
        return max(
            (each.reverse(labels) for each in referees), key=lambda scores: correlation(scores, sample.known)
        )

    reverses = [reverse(trial, taught) for trial in trials]
    for learner in taught:
        trials.append(learner.teach_target(shares, rounds))
        reverses.append(reverse(trials[-1], [learner]))
    return Panel(trials, reverses, sample.known, float(sample.labelled.mean()), sample.shares, shares, shift)
