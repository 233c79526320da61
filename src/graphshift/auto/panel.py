"""Fitting the candidates, and gathering what can be known about each without target labels."""

from dataclasses import dataclass

import numpy as np

from graphshift.auto import learners, supervised
from graphshift.auto.learners import Learner
from graphshift.auto.shares import corroborated, winning_shares
from graphshift.auto.shift import Shift, measure_shift
from graphshift.auto.subtree_kernel import subtree_kernel
from graphshift.auto.trials import Sample, Trial
from graphshift.auto.weighing import Evidence, correlation, expected_shares, weigh


@dataclass(eq=False)
class Panel:
    """The fitted candidates, `source-only` first. `y` holds the labels that their held-out scores are for."""

    trials: list[Trial]
    y: np.ndarray
    labelled_share: float
    source_shares: np.ndarray
    target_shares: np.ndarray
    shift: Shift

    def evidence(self, trial: Trial) -> Evidence:
        trust = trial.trust * (self.shift.overlap**2 if trial.pooled else 1.0)
        reverse = None if trial.reverse is None else correlation(trial.reverse, self.y)
        return Evidence(correlation(trial.held_out, self.y), reverse, trust)

    def weights(self) -> np.ndarray:
        return weigh(list(map(self.evidence, self.trials)), self.shift, len(self.y), self.labelled_share)


def estimate_shares(sample: Sample, trials: list[Trial], taught: list[Learner], shift: Shift) -> np.ndarray:
    """The target's class shares. `trials` are the candidates that are not self-trained."""
    if sample.graphs:
        return expected_shares(trials, sample.known, sample.shares, shift)
    estimate = learners.estimate_shares(sample, taught)
    return corroborated(sample.shares, estimate, winning_shares(trials[0].target))


def convene(
    sample: Sample, taught: list[Learner], shares: np.ndarray | None, rounds: int = learners.TARGET_ROUNDS
) -> Panel:
    """Fit every candidate. `shares` are the target's class shares, if they are known."""
    shift = measure_shift(sample)
    trials = [supervised.source_only(sample), *supervised.on_ranks(sample)]
    if sample.graphs and not sample.ego:
        trials.append(subtree_kernel(sample))
    if shares is None:
        shares = estimate_shares(sample, trials, taught, shift)
    trials += [learner.teach_target(shares, rounds) for learner in taught]
    if sample.ego:
        # Ego networks share users, so memorising users pays on held-out examples, and only there.
        for trial in trials:
            trial.trust = 0.1 if trial.flexible else 1.0
    return Panel(trials, sample.known, float(sample.labelled.mean()), sample.shares, shares, shift)
