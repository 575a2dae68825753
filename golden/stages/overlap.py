"""The orientation histograms of cells that overlap by half, as square roots.

These are the core's histograms of copies of the tile, each rolled by half a cell. Summing every 4×4 pixels gives
them in one pass.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from auricle.golden.contract.detections import PITCH, TILE_COLUMNS, TILE_ROWS
from auricle.golden.contract.streams import BINS
from auricle.golden.kernel import stage
from auricle.golden.stages.normalize import root
from auricle.golden.stages.orientation import EACH_PART, down_four
from auricle.golden.stages.window import Plane

RUN = 128  # columns at a time, some of them beyond the tile: whole vectors leave no slow tail


@stage
def overlap(
    gx: Plane, gy: Plane, columns: NDArray[np.int16], quads: NDArray[np.uint16], first: int, out: NDArray[np.uint8]
) -> None:
    """Write a tile's cells to `out`'s rows, from column `first` on, given planes of its gradients.

    `columns` is room for `[8, RUN]` sums down four lines, and `quads` for `[2, 8, RUN / 4]` sums of 4×4 pixels.
    """
    fours = columns.reshape(-1).view(uint64)
    for row in range(TILE_ROWS + 1):
        for x in range(RUN):
            sums = down_four(gx, gy, (row + 1) * PITCH + 1, x + 1)
            for direction in range(BINS):
                columns.flat[direction * RUN + x] = sums[direction]
        lower, upper = quads[row & 1].reshape(-1), quads[~row & 1].reshape(-1)
        for i in range(BINS * RUN // PITCH):
            lower[i] = fours[i] * EACH_PART >> uint64(48)
        if row:
            for i in range(BINS * RUN // PITCH - 1):
                upper[i] += lower[i]
            cells = out[row - 1].reshape(-1)[first * BINS :]
            for column in range(TILE_COLUMNS):
                for direction in range(BINS):
                    at = uint64(direction * (RUN // PITCH) + column + 1)
                    cells[column * BINS + direction] = root(upper[at] + upper[at + uint64(1)])
