"""The picture at full, half, quarter and eighth size, so that a view of any scale reads neighbouring pixels."""

import numpy as np
from numpy import uint16
from numpy.typing import NDArray

from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.kernel import stage

LEVELS = 4
TOPS = np.cumsum([0, *(PICTURE_SIDE >> level for level in range(LEVELS))]).astype(np.int32)
"""The store's first line of each level."""
STORE = (int(TOPS[-1]) + 2, PICTURE_SIDE)
"""The store's shape. The spare lines are read, with a weight of 0, beside a level's last pixel."""


@stage
def levels(picture: NDArray[np.uint8], store: NDArray[np.uint8]) -> None:
    """Store the picture, and below it each level: the rounded means of the whole 2×2 squares of the one before."""
    height, width = picture.shape
    for y in range(height):
        source, target = picture[y], store[y]
        for x in range(width):
            target[x] = source[x]
    for level in range(1, LEVELS):
        for y in range(height >> level):
            upper, lower = store[TOPS[level - 1] + 2 * y], store[TOPS[level - 1] + 2 * y + 1]
            target = store[TOPS[level] + y]
            for x in range(width >> level):
                target[x] = uint16(upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2
