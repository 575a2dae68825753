"""Multiply a run of inputs with 32 filters at once.

Inputs and weights fit 8 bits, but are stored in 16: from bytes, LLVM makes 32-bit products, at half the speed.
"""

import numpy as np
from numpy import add, int16, int32, uint64
from numpy.typing import NDArray

from auricle.golden.contract.streams import BINS
from auricle.golden.filters import FILTERS
from auricle.golden.kernel import inline


@inline
def _pair(inputs: NDArray[np.int16], weights: NDArray[np.int16], i: int, lane: int) -> int32:
    """Sum two products. No input is -128, so they fit 16 bits."""
    return int32(int16(inputs[i] * weights[i * FILTERS + lane] + inputs[i + 1] * weights[(i + 1) * FILTERS + lane]))


@inline
def correlate(inputs: NDArray[np.int16], count: int, weights: NDArray[np.int16], sums: NDArray[np.int32]) -> None:
    """Add `inputs[i] * weights[i * 32 + filter]` to each filter's sum, for `count` inputs: a multiple of 8."""
    for cell in range(count >> 3):
        eight, rows = inputs[uint64(cell * BINS) :], weights[uint64(cell * BINS * FILTERS) :]
        for lane in range(FILTERS):
            first = add(_pair(eight, rows, 0, lane), _pair(eight, rows, 2, lane))
            second = add(_pair(eight, rows, 4, lane), _pair(eight, rows, 6, lane))
            sums[lane] = add(sums[lane], add(first, second))
