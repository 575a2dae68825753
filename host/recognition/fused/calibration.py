"""Turn similarities into scores: how many of the strangers' standard deviations a pair lies above them."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from auricle.host.recognition.fused.blocks import learned_share
from auricle.host.recognition.fused.layouts import Layout

# Strangers' mean similarity and its spread: once the gallery's common blocks are known, and with one person alone.
_STRANGERS = {"whole": ((0.222, 0.019), (0.30, 0.029)), "strip": ((0.215, 0.0355), (0.285, 0.04))}
_PRIOR_PAIRS = 20  # those constants count as this many pairs of people
_RUNNERS_UP = 6
_TAIL = (0.65, 0.45)


def strangers(layout: Layout, people: int, observed: NDArray[np.float32] | None = None) -> NDArray[np.float32]:
    """Estimate the mean and spread of strangers' similarities, given those `observed` among `people`.

    What is observed can only raise the estimates: a few people who happen to differ prove nothing about strangers.
    """
    known, alone = np.array(_STRANGERS[layout.name])
    mean, spread = known + (alone - known) * (1 - learned_share(people)) ** 2
    if observed is not None:
        pairs = people * (people - 1) / 2
        mean += max(observed.mean() - mean, 0) * pairs / (pairs + 2)
        spread += max(observed.std() - spread, 0) * pairs / (pairs + _PRIOR_PAIRS)
    return np.array([mean, spread], np.float32)


def commonness(neighbours: NDArray[np.float32], people: int) -> float:
    """Tell how far a picture's standardised similarities to its nearest among so many people exceed the usual ones.

    The best is left out, since it may be the same person. The next best show whether the picture is of a type that
    the cohort holds several of.
    """
    usual = _usual(people)
    return float((np.sort(neighbours)[::-1][1 : len(usual) + 1] - usual).sum()) / (len(usual) + 1)


@cache
def _usual(people: int) -> NDArray[np.float64]:
    """Return the second best, third best and so on of so many standard normal values, by Blom's formula."""
    ranks = range(2, min(people, _RUNNERS_UP + 1) + 1)
    return np.array([-NormalDist().inv_cdf((rank - 0.375) / (people + 0.25)) for rank in ranks])


def threshold(pair_rate: float) -> float:
    """Return the score that strangers pass at this rate. Their tail is exponential, not normal: some ears are alike."""
    return _TAIL[0] - _TAIL[1] * math.log(pair_rate)
