"""Keep the likeliest candidates that are not the same ear in nearly the same pose.

A candidate is a row of eight: its pose, the evidence for an ear there, and the prior that its size and turn give.
"""

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.detections import CONVINCING, PLAUSIBLE
from auricle.golden.contract.formats import EVIDENCE
from auricle.golden.kernel import inline, stage

CANDIDATE = 8
SCORE, PRIOR = 6, 7
SLOTS = 32
"""The most candidates in a list."""

FAINTEST = -5 * EVIDENCE.one  # less is no ear
CLOSE_SECOND = 3 * EVIDENCE.one // 2  # within this of the best, the match must decide between two poses


@inline
def ear_height(pose: NDArray[np.int32]) -> int:
    """Return the length of the ear's axis, to within 12%, without a root."""
    across, down = abs(pose[1]), abs(pose[4])
    return max(across, down) + (min(across, down) >> 1)


@inline
def copy_candidate(source: NDArray[np.int32], target: NDArray[np.int32]) -> None:
    for entry in range(CANDIDATE):
        target[entry] = source[entry]


@stage
def insert(candidate: NDArray[np.int32], ranked: NDArray[np.int32], count: int) -> int:
    """Put a candidate into a list of `count`, best first and after its equals. A full list loses its last."""
    at = count
    while at > 0 and ranked[at - 1, SCORE] < candidate[SCORE]:
        if at < SLOTS:
            copy_candidate(ranked[at - 1], ranked[at])
        at -= 1
    if at < SLOTS:
        copy_candidate(candidate, ranked[at])
    return min(count + 1, SLOTS)


@inline
def _alike(pose: NDArray[np.int32], kept: NDArray[np.int32]) -> bool:
    """Tell whether no point of the ear's outline moves by more than about a fifth of its height."""
    distance = 0
    for axis in range(0, 6, 3):
        turned = max(abs(pose[axis] - kept[axis]) >> 2, abs(pose[axis + 1] - kept[axis + 1]) >> 1)
        distance = max(distance, turned + abs(pose[axis + 2] - kept[axis + 2]))
    return 5 * distance < ear_height(kept)


@stage
def choose(ranked: NDArray[np.int32], count: int, most: int, out: NDArray[np.int32]) -> int:
    """Copy up to `most` of a ranked list, passing over those that are like one already taken. Return how many."""
    taken = 0
    for index in range(count):
        fresh = taken < most
        for earlier in range(taken):
            fresh = fresh and not _alike(ranked[index], out[earlier])
        if fresh:
            copy_candidate(ranked[index], out[taken])
            taken += 1
    return taken


@inline
def elsewhere(pose: NDArray[np.int32], other: NDArray[np.int32]) -> bool:
    """Tell whether two poses' centres lie too far apart for one ear."""
    return 2 * max(abs(pose[2] - other[2]), abs(pose[5] - other[5])) > max(ear_height(pose), ear_height(other))


@stage
def detect(chosen: NDArray[np.int32], count: int, out: NDArray[np.int32]) -> int:
    """Copy those worth describing: the best, any close behind it, other plausible ears; or all if none convinces."""
    taken = 0
    for index in range(count):
        candidate, best = chosen[index], chosen[0]
        another = candidate[SCORE] >= PLAUSIBLE and elsewhere(candidate, best)
        open_question = best[SCORE] < CONVINCING or candidate[SCORE] + CLOSE_SECOND >= best[SCORE]
        if candidate[SCORE] >= FAINTEST and (another or open_question):
            copy_candidate(candidate, out[taken])
            taken += 1
    return taken
