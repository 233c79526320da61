"""A small random sample to label, and what a set of labels says about accuracy on the whole target."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.stats import hypergeom

SIZE = 50
LEVEL = 0.95


def draw(count: int, seed: int) -> np.ndarray:
    """A simple random sample of positions, in random order, so that its first rows are one too."""
    return np.random.default_rng([seed, SIZE]).choice(count, min(SIZE, count), replace=False)


def exact_interval(right: int, unknown: int, drawn: int, population: int) -> tuple[float, float]:
    """Accuracy in a population, from a sample drawn without replacement, by inverting hypergeometric tests.

    The `unknown` members of the sample count as wrong for the lower end and as right for the upper.
    """
    tail, totals = (1 - LEVEL) / 2, range(population + 1)
    low = bisect_left(totals, True, key=lambda m: hypergeom.sf(right - 1, population, m, drawn) > tail)
    high = bisect_left(
        totals, True, key=lambda m: hypergeom.cdf(right + unknown, population, m, drawn) <= tail
    )
    return low / population, (high - 1) / population


@dataclass(frozen=True)
class Interval:
    """Where accuracy on the whole target lies.

    Attributes
    ----------
    basis : str
        "all": every example is labelled, so the accuracy is exact. "sample": the labels cover the random
        sample, and the interval holds with probability `level`. "unknown": nothing is known of how the
        labels were chosen, so the interval is what holds whatever the other labels are.
    if_random : pair of float or None
        For an unknown basis, the `LEVEL` interval that would hold had the labels been chosen at random.
    statement : str
        The same in words.
    """

    low: float
    high: float
    level: float
    basis: Literal["all", "sample", "unknown"]
    statement: str
    if_random: tuple[float, float] | None = None


def interval(labelled: np.ndarray, correct: np.ndarray, sample: np.ndarray) -> Interval:
    """The interval that suits how the labels came about. Both masks cover the whole target."""
    population, count, right = len(labelled), int(labelled.sum()), int(correct.sum())
    floor, ceiling = right / population, (right + population - count) / population
    if count == population:
        return Interval(floor, floor, 1.0, "all", f"All {count:,} examples are labelled, so this is exact.")
    filled = labelled[sample]
    others = count - int(filled.sum())
    if others and not filled.all():
        guess = exact_interval(right, 0, count, population)
        statement = (
            f"These {count:,} of {population:,} examples are not the sample in to-label.csv, so they may not "
            f"stand for the rest: accuracy on the whole target could be anywhere from {floor:.1%} to "
            f"{ceiling:.1%}. Only if they were picked at random is {guess[0]:.1%} to {guess[1]:.1%} "
            f"a {LEVEL:.0%} interval."
        )
        return Interval(floor, ceiling, 1.0, "unknown", statement, guess)
    # Stopping early leaves a smaller random sample. Passing over a row does not: it may have been a hard one.
    drawn = int(np.flatnonzero(filled)[-1]) + 1
    gaps = drawn - int(filled.sum())
    low, high = exact_interval(int(correct[sample].sum()), gaps, drawn, population)
    low, high = (min(max(end, floor), ceiling) for end in (low, high))
    statement = (
        f"Accuracy on all {population:,} examples is {low:.1%} to {high:.1%} "
        f"(a {LEVEL:.0%} interval from a random sample of {drawn})."
    )
    if gaps:
        statement += (
            f" It allows for either answer on the {gaps} passed over; labelling them would narrow it."
        )
    if others:
        statement += f" The scores also count {others:,} outside the sample, which may not be typical."
    return Interval(low, high, LEVEL, "sample", statement)
