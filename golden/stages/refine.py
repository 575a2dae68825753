"""Move a candidate toward the ear, and weigh the evidence for one, with two layers of filters.

The second layer's first output is the evidence. Its next six are the pose, as seen from the candidate, less the
identity. So a pose changes linearly, with no trigonometry.
"""

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.formats import CHANGE, EVIDENCE, HIDDEN, POSE, SUM, WEIGHT
from auricle.golden.filters import BIAS, FILTERS
from auricle.golden.kernel import inline, stage
from auricle.golden.stages.choose import PRIOR, SCORE
from auricle.golden.stages.correlate import correlate

GAIN_SHIFTS = np.array([2, 3, 4], np.int32)
"""A change counts a quarter for the ear's width axis, an eighth for its height axis and a sixteenth for its centre."""

TO_HIDDEN, BRIGHTEST = SUM.fraction - HIDDEN.fraction, HIDDEN.most
TO_EVIDENCE = HIDDEN.fraction + WEIGHT.fraction - EVIDENCE.fraction
CHANGE_BITS, MOST_CHANGE, MOST_POSE, MOST_EVIDENCE = CHANGE.fraction, CHANGE.most, POSE.most, EVIDENCE.most >> 1
assert CHANGE.fraction == HIDDEN.fraction + WEIGHT.fraction


@inline
def _layer(inputs: NDArray[np.int16], weights: NDArray[np.int16], sums: NDArray[np.int32]) -> None:
    for lane in range(FILTERS):
        sums[lane] = BIAS * weights[len(inputs) * FILTERS + lane]
    correlate(inputs, len(inputs), weights, sums)


@inline
def _within(value: int, most: int) -> int:
    return min(max(value, -most), most)


@stage
def refine(
    features: NDArray[np.int16],
    weights: NDArray[np.int16],
    quarters: int,
    hidden: NDArray[np.int16],
    sums: NDArray[np.int32],
    candidate: NDArray[np.int32],
) -> None:
    """Update a candidate from the features at its pose. So many `quarters` of its old evidence stay.

    `hidden` and `sums` are room for 32 values each.
    """
    inputs = features.reshape(-1)
    _layer(inputs, weights, sums)
    for lane in range(FILTERS):
        hidden[lane] = min(max(sums[lane] >> TO_HIDDEN, 0), BRIGHTEST)
    _layer(hidden, weights[(len(inputs) + 1) * FILTERS :], sums)

    evidence = _within(sums[0] >> TO_EVIDENCE, MOST_EVIDENCE) + candidate[PRIOR]
    candidate[SCORE] = quarters * candidate[SCORE] + (4 - quarters) * evidence >> 2
    for axis in range(0, 6, 3):
        across, down = candidate[axis], candidate[axis + 1]
        for entry in range(3):
            moved = across * _within(sums[1 + entry], MOST_CHANGE) + down * _within(sums[4 + entry], MOST_CHANGE)
            changed = candidate[axis + entry] + (moved >> CHANGE_BITS + GAIN_SHIFTS[entry])
            candidate[axis + entry] = _within(changed, MOST_POSE)
