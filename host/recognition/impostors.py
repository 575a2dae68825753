"""The upper tail of the scores that different people give each other, and the threshold that follows from it."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_DOUBT = 2.5  # the worst case counts as much as this many people
_LEAST_SPREAD = 0.85  # of the worst case's: a few people's scores show too little


class Tail(NamedTuple):
    """The normal distribution whose upper tail the impostors' scores stay under."""

    centre: float
    spread: float


def fit_tail(scores: NDArray[np.floating], people: int, worst: Tail) -> Tail:
    """Fit the scores between so many people. The fewer they are, the more the worst case is assumed.

    Quantiles ignore the few high scores of somebody enrolled under two names.
    """
    if people < 2:
        return worst
    median, high = np.quantile(scores, [0.5, 0.95]).tolist()
    seen = np.array([median, max((high - median) / NormalDist().inv_cdf(0.95), _LEAST_SPREAD * worst.spread)])
    trust = (people - 1) / (people - 1 + _DOUBT)
    return Tail(*(trust * seen + (1 - trust) * np.array(worst)).tolist())


def tail_threshold(tail: Tail, rate: float) -> float:
    """Return the score that this share of the impostors pass."""
    return tail.centre - tail.spread * NormalDist().inv_cdf(rate)
