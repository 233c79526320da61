"""A graph attention network (Velickovic et al. 2018) with no adaptation."""

import numpy as np

from graphshift.core.estimator import Task
from graphshift.neural.base import NeuralAdapter
from graphshift.neural.step import Losses, Step


class GAT(NeuralAdapter):
    """The shared encoder and classifier, trained on the labelled source graphs alone.

    This is the DNAN paper's "Source". As there, each domain's node features are z-scored by themselves.
    `NeuralAdapter` lists the parameters.
    """

    def _groups(self, task: Task, votes: np.ndarray | None) -> tuple[list[np.ndarray], list[np.ndarray]]:
        return [task.labelled], []

    def _losses(self, step: Step) -> Losses:
        return {"classification": step.classification(step.classify(step.embed()))}
