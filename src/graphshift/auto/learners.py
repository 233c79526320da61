"""Ridge regression on one view of the data, taught by its own smoothed predictions."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from graphshift.auto import clusters, shares
from graphshift.auto.neighbours import Anchors, NeighbourGraph
from graphshift.auto.shares import balanced, standardised
from graphshift.auto.trials import Batch, Sample, Scorer, Trial
from graphshift.auto.weighing import blend, correlation, opinion_weights
from graphshift.core.data import subsample
from graphshift.core.model_file import Stored
from graphshift.core.progress import track
from graphshift.features.scaling import unit_rows
from graphshift.kernel.linalg import gaussian

PULL = 0.5
SOURCE_ROUNDS = 2
TARGET_ROUNDS = 5
_LANDMARKS = 400
_PSEUDO_WEIGHT = 0.5
_ANCHOR = 0.3


@dataclass(frozen=True)
class Design:
    """`linear` weighs the coordinates themselves, beside a Gaussian kernel's features if `gamma` is set."""

    name: str
    description: str
    projection: str
    dimensions: int
    own_centre: bool
    linear: float
    gamma: float | None
    ridge: float


DESIGNS = (
    Design("linear", "Linear, on each domain's own z-scores", "standardised", 128, True, 1.0, None, 5.0),
    Design("coarse", "A kernel on 32 components of those z-scores", "standardised", 32, True, 0.5, 1.0, 1.0),
    Design("pooled", "A kernel, with both domains scaled alike", "centred", 128, False, 0.5, 2.0, 0.5),
    Design(
        "local", "A narrow kernel on 32 components, each domain centred", "centred", 32, True, 0.0, 2.0, 0.5
    ),
)


class View(Stored):
    """Coordinates in which neighbours are found, and features on which the regression runs."""

    def __init__(self, design: Design, sample: Sample) -> None:
        projection = sample.project(design.projection)
        self.projection, self.dimensions = design.projection, design.dimensions
        self.displacement = {
            domain: projection.displacement(domain) * (not design.own_centre)
            for domain in ("source", "target")
        }
        self.unit, self.linear, self.gamma = sample.wide, design.linear, design.gamma
        if self.gamma is not None:
            points = np.vstack([self.points(sample.source), self.points(sample.target)])
            self.landmarks = points[subsample(len(points), sample.rows_for(_LANDMARKS), sample.rng)]
            among = gaussian(self.landmarks, self.landmarks, self.gamma) + 1e-3 * np.eye(len(self.landmarks))
            self._whitener = linalg.solve_triangular(linalg.cholesky(among), np.eye(len(among)))

    def points(self, batch: Batch) -> np.ndarray:
        points = (batch.projected(self.projection) + self.displacement[batch.domain])[:, : self.dimensions]
        return np.asarray(unit_rows(points) if self.unit else points)

    def features(self, points: np.ndarray) -> np.ndarray:
        """Nystrom features, for fitting."""
        parts = [self.linear * points] if self.linear else []
        if self.gamma is not None:
            parts.append(gaussian(points, self.landmarks, self.gamma) @ self._whitener)
        return np.hstack(parts)

    def fold(self, weights: np.ndarray) -> np.ndarray:
        """Weights on `features` as weights for `apply`, which needs no whitening."""
        if self.gamma is None:
            return weights
        return np.vstack([weights[: -len(self.landmarks)], self._whitener @ weights[-len(self.landmarks) :]])

    def apply(self, points: np.ndarray, folded: np.ndarray) -> np.ndarray:
        scores = self.linear * points @ folded[: points.shape[1]] if self.linear else 0.0
        if self.gamma is not None:
            scores = scores + gaussian(points, self.landmarks, self.gamma) @ folded[-len(self.landmarks) :]
        return np.asarray(scores)


class SmoothedRidge(Scorer):
    def __init__(self, view: View, weights: np.ndarray, points: np.ndarray, graph: NeighbourGraph) -> None:
        self.view, self.weights = view, view.fold(weights)
        self.anchors = Anchors(points, graph, view.apply(points, self.weights))

    def scores(self, batch: Batch) -> np.ndarray:
        points = self.view.points(batch)
        scores = self.view.apply(points, self.weights)
        return self.anchors.smooth(points, scores) if batch.domain == "target" else scores


class Learner:
    """Self-training on one view: first over the unlabelled source, then over the target.

    The normal equations are kept, so that a round costs two products with the features.
    """

    def __init__(self, design: Design, sample: Sample, pull: float = PULL) -> None:
        self.design, self.sample, self.view = design, sample, View(design, sample)
        ours, self.points = self.view.points(sample.source), self.view.points(sample.target)
        self.source_graph, self.target_graph = NeighbourGraph(ours, pull), NeighbourGraph(self.points, pull)
        features = self.view.features(np.vstack([ours, self.points]))
        self.source, self.target = np.split(features - features.mean(axis=0), [len(ours)])
        self.ridge = design.ridge * np.eye(features.shape[1])
        self.target_gram = self.target.T @ self.target

        self.weight, self.goals = sample.labelled.astype(float), sample.goals(sample.y)
        self._refit_source()
        self.held_out = self.leave_one_out()[sample.labelled]
        self.held_out[np.bincount(sample.known)[sample.known] < 2] = np.nan

    def _refit_source(self, reweighted: bool = True) -> None:
        if reweighted:
            rooted = self.source[self.weight > 0] * np.sqrt(self.weight[self.weight > 0, None])
            self.gram = rooted.T @ rooted + self.ridge
            self.factor = linalg.cho_factor(self.gram, lower=True)
        self.moment = self.source.T @ (self.weight[:, None] * self.goals)
        self.weights = linalg.cho_solve(self.factor, self.moment)

    def leave_one_out(self) -> np.ndarray:
        """Each source example's scores had it been left out of the regression."""
        leverage = np.zeros((len(self.source), 1))
        used = self.weight > 0
        whitened = linalg.solve_triangular(
            self.factor[0], self.source[used].T, lower=True, check_finite=False
        )
        leverage[used, 0] = (whitened**2).sum(axis=0) * self.weight[used]
        return (self.source @ self.weights - leverage * self.goals) / (1 - leverage)

    def source_scores(self) -> np.ndarray:
        return self.source_graph.smooth(self.source @ self.weights)

    def learn_source(self, labels: np.ndarray) -> None:
        """Refit with these soft labels on the unlabelled source examples."""
        unlabelled = ~self.sample.labelled
        first = not self.weight[unlabelled].any()
        self.goals[unlabelled], self.weight[unlabelled] = labels - self.sample.shares, _PSEUDO_WEIGHT
        self._refit_source(reweighted=first)

    def target_scores(self, weights: np.ndarray) -> np.ndarray:
        return self.target_graph.smooth(self.target @ weights)

    def teach_target(self, target_shares: np.ndarray, rounds: int) -> Trial:
        """Each round keeps part of the first guess, which stops the labels drifting with the clusters."""

        def unit(weights: np.ndarray) -> np.ndarray:
            scores = self.target_scores(weights)
            return weights / ((scores - scores.mean(axis=0)).std() + 1e-9)

        factor = linalg.cho_factor(self.gram + _PSEUDO_WEIGHT * self.target_gram)
        weights = first = unit(self.weights)
        for _ in range(rounds):
            goals = balanced(standardised(self.target_scores(weights)), target_shares) - target_shares
            refitted = linalg.cho_solve(factor, self.moment + _PSEUDO_WEIGHT * self.target.T @ goals)
            weights = unit(refitted) + _ANCHOR * first
        scorer = SmoothedRidge(self.view, weights, self.points, self.target_graph)
        scores = scorer.scores(self.sample.target)
        return Trial(
            self.design.name,
            f"{self.design.description}; self-trained",
            scorer,
            self.held_out,
            scores,
            pooled=not self.design.own_centre,
            reverse=self.reverse(balanced(standardised(scores), target_shares)),
        )

    def reverse(self, labels: np.ndarray) -> np.ndarray:
        """Scores for the labelled source examples, learned from soft labels on the target alone."""
        moment = self.target.T @ (labels - labels.mean(axis=0))
        weights = linalg.solve(self.target_gram + self.ridge, moment, assume_a="pos")
        return standardised(self.source_graph.smooth(self.source @ weights))[self.sample.labelled]


def taught_learners(sample: Sample, pull: float = PULL, rounds: int = SOURCE_ROUNDS) -> list[Learner]:
    """A learner for each view, all taught the unlabelled source by their joint opinion.

    Graphs have just the pooled view: they are never centred.
    """
    designs = [design for design in DESIGNS if not (sample.graphs and design.own_centre)]
    learners = [Learner(design, sample, pull) for design in track(designs, "Views")]
    say = opinion_weights([correlation(each.held_out, sample.known) for each in learners], len(sample.known))
    for _ in range(0 if sample.labelled.all() else rounds):
        joint = blend([each.source_scores() for each in learners], say)
        for learner in learners:
            learner.learn_source(balanced(joint[~sample.labelled], sample.shares))
    return learners


def estimate_shares(sample: Sample, learners: list[Learner]) -> np.ndarray:
    """The target's class shares, from learners that have been taught the source only."""
    alike = np.ones(len(learners))
    ours = blend([each.source_graph.smooth(each.leave_one_out()) for each in learners], alike)
    theirs = blend([each.target_scores(each.weights) for each in learners], alike)
    S = np.where(
        sample.labelled[:, None], sample.goals(sample.y) + sample.shares, balanced(ours, sample.shares)
    )
    drift = shares.from_drift(sample.source.tamed, S, sample.target.tamed, balanced(theirs, sample.shares))
    shape, layout = shares.from_shape(ours, theirs), S.T @ ours / S.sum(axis=0)[:, None]
    return clusters.settle(
        theirs, layout, *(shares.changed_by(sample.shares, by) for by in (drift + shape, shape))
    )
