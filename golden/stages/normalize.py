"""What the search sees: each cell's edge directions, normalised by the contrast around it."""

import numpy as np
from numpy import int32, uint64
from numpy.typing import NDArray

from auricle.golden.contract.formats import FEATURE, ROOT
from auricle.golden.contract.streams import BINS, CELL
from auricle.golden.kernel import inline, stage
from auricle.golden.stages.warp import in_picture

ROOT_SHIFT, LAST_ROOT = 2, 4095
NOISE = 8  # added to a bin, so that a flat cell has no direction
_BINS = (np.arange(LAST_ROOT + 1) + 0.5) * (1 << ROOT_SHIFT) + NOISE
ROOTS = np.minimum(np.rint(np.sqrt(_BINS) * ROOT.one), ROOT.most).astype(np.uint8)

RATIO_BITS = 8
ALL = 4 * FEATURE.one  # the feature of a bin that holds all of the usual contrast around it
PER_ROOT = np.rint((ALL << RATIO_BITS) / np.maximum(np.arange(ROOT.most + 1), 16)).astype(np.int16)
TYPICAL = round(0.3 * ALL)  # taking it off makes 0 stand for "unknown"
LARGEST = FEATURE.most


@inline
def root(total: int) -> int:
    """Return the square root of a sum of gradients."""
    return ROOTS[uint64(min(total >> ROOT_SHIFT, LAST_ROOT))]


@stage
def normalize(
    cells: NDArray[np.uint16],
    placement: NDArray[np.int32],
    margin: int,
    width: int,
    height: int,
    contrasts: NDArray[np.int32],
    out: NDArray[np.int16],
) -> None:
    """Write `[rows, columns, 8]` features of the cells that start `margin` pixels inside a view.

    A cell's own contrast counts eight times, and each neighbour's once. A cell outside the picture, which is `width`
    by `height`, is 0. `contrasts` is room for `[rows, columns]`.
    """
    rows, columns, _ = cells.shape
    for row in range(rows):
        for column in range(columns):
            total = int32(0)
            for direction in range(BINS):
                total += cells[row, column, direction]
            contrasts[row, column] = total
    for row in range(rows):
        for column in range(columns):
            around = 7 * contrasts[row, column]
            for y in range(row - 1, row + 2):
                for x in range(column - 1, column + 2):
                    around += contrasts[min(max(y, 0), rows - 1), min(max(x, 0), columns - 1)]
            scale = PER_ROOT[root((around >> 4) + (BINS - 1) * NOISE)]
            centre = margin + CELL // 2
            known = in_picture(placement, centre + column * CELL, centre + row * CELL, width, height)
            for direction in range(BINS):
                share = min(root(cells[row, column, direction]) * scale >> RATIO_BITS, LARGEST)
                out[row, column, direction] = share - TYPICAL if known else 0
