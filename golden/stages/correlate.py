"""Multiply a run of inputs with 32 filters at once."""

import numpy as np
from numpy import add, int16, int32, multiply
from numpy.typing import NDArray

from auricle.golden.filters import FILTERS
from auricle.golden.kernel import inline


@inline
def correlate(inputs: NDArray[np.int8], count: int, weights: NDArray[np.int8], sums: NDArray[np.int32]) -> None:
    """Add `inputs[i] * weights[i * 32 + filter]` to each filter's sum, for an even `count` of inputs.

    No input is -128, so two products fit 16 bits, which doubles what a vector holds.
    """
    for pair in range(count >> 1):
        first, second, rows = int16(inputs[2 * pair]), int16(inputs[2 * pair + 1]), weights[2 * pair * FILTERS :]
        for lane in range(FILTERS):
            both = add(multiply(first, int16(rows[lane])), multiply(second, int16(rows[FILTERS + lane])))
            sums[lane] = add(sums[lane], int32(both))
