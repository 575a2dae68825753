"""A camera's frame, reduced by the least whole factor that makes it fit the reader."""

import numpy as np
from numpy import int32
from numpy.typing import NDArray

from auricle.golden.contract.formats import RECIPROCAL
from auricle.golden.contract.limits import CAMERA_SIDE, PICTURE_SIDE
from auricle.golden.kernel import stage

MOST_FACTOR = CAMERA_SIDE // PICTURE_SIDE
FRACTION = RECIPROCAL.fraction
PER_AREA = np.array([0, *(round(RECIPROCAL.one / factor**2) for factor in range(1, MOST_FACTOR + 1))], np.int32)


def reduction(width: int, height: int) -> int:
    """Return the factor for a frame of this size."""
    return -(-max(width, height) // PICTURE_SIDE)


@stage
def reduce(frame: NDArray[np.uint8], factor: int, columns: NDArray[np.int16], out: NDArray[np.uint8]) -> None:
    """Write the mean, to within 0.55, of each whole square of `factor` pixels a side. `columns` is room for a line."""
    height, width = out.shape
    for y in range(height):
        for x in range(width * factor):
            columns[x] = 0
        for line in range(factor):
            source = frame[y * factor + line]
            for x in range(width * factor):
                columns[x] += source[x]
        for x in range(width):
            total = int32(0)
            for column in range(factor):
                total += columns[x * factor + column]
            out[y, x] = (total * PER_AREA[factor] + (1 << FRACTION - 1)) >> FRACTION
