"""Self-training over neighbour graphs, by itself."""

from typing import Annotated, Any

import numpy as np

from graphshift.auto import learners, shares
from graphshift.auto.committee import Committee, CommitteeAdapter
from graphshift.auto.trials import Sample
from graphshift.core.estimator import Task
from graphshift.core.params import Positive, Rate, Rule, Seed

Rounds = Annotated[int, Rule("a whole number of at least 0", lambda value: value >= 0)]


class SelfTraining(CommitteeAdapter):
    """The mean of `Auto`'s self-trained candidates, with equal weights.

    Ridge regression on each view labels the unlabelled source, and then the target. In each round its
    scores are smoothed over the domain's nearest-neighbour graph and scaled to the class shares.

    Parameters
    ----------
    source_rounds, target_rounds : int
    pull : float
        The neighbours' part in a smoothed score.
    budget, class_shares
        As for `Auto`.
    """

    def __init__(
        self,
        source_rounds: Rounds = learners.SOURCE_ROUNDS,
        target_rounds: Rounds = learners.TARGET_ROUNDS,
        pull: Rate = learners.PULL,
        budget: Positive = 1.0,
        class_shares: Any = None,
        random_state: Seed | None = 0,
    ) -> None:
        self.source_rounds = source_rounds
        self.target_rounds = target_rounds
        self.pull = pull
        self.budget = budget
        self.class_shares = class_shares
        self.random_state = random_state

    def _fit(self, task: Task) -> None:
        known = shares.given(self.class_shares, self.classes_, task.shares)
        sample = Sample(task, self.budget)
        taught = learners.taught_learners(sample, self.pull, self.source_rounds)
        self.target_shares_ = learners.estimate_shares(sample, taught) if known is None else known
        trials = [learner.teach_target(self.target_shares_, self.target_rounds) for learner in taught]
        self.encoder_ = sample.encoder
        self.committee_ = Committee(trials, np.full(len(trials), 1 / len(trials)), self.target_shares_)
