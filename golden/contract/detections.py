"""What the reader returns for a picture.

Ear coordinates are in ear heights from the centre of an upright right ear, with x toward the face and y down. A
picture's are in pixels from its top left corner, so the first pixel's centre is (0.5, 0.5). A pose `(a, b, x, c, d, y)`
puts the ear's point `(u, v)` at `(a u + b v + x, c u + d v + y)`.

The aligned ear is resampled as 2 × 2 overlapping tiles, each of which is one frame for the core.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.formats import EVIDENCE, POSE
from auricle.golden.contract.limits import CELL
from auricle.golden.contract.streams import BINS, Output

MOST_DETECTIONS = 3
CONVINCING = 3 * EVIDENCE.one // 2
"""Evidence that hardly anything but an ear gives."""
PLAUSIBLE = -EVIDENCE.one // 2
"""Evidence that most ears give, and few other things."""

EAR_PIXELS = (200, 184)
"""The aligned view's pixels to an ear height: across, and down."""
BANDS = 2
FINE, BROAD = range(BANDS)
TILES = 2  # a side
TILE_WIDTH, TILE_HEIGHT = 112, 144
PITCH = CELL // 2
"""Pixels between neighbouring cells, which overlap by half."""
# A tile's outermost half cell is left out: the core's filters run out of frame there.
TILE_COLUMNS, TILE_ROWS = TILE_WIDTH // PITCH - 3, TILE_HEIGHT // PITCH - 3
COLUMNS, ROWS = TILES * TILE_COLUMNS, TILES * TILE_ROWS
VIEW_WIDTH, VIEW_HEIGHT = (COLUMNS + 3) * PITCH, (ROWS + 3) * PITCH

SHIFTS = ((0, 0), (0, PITCH), (PITCH, 0), (PITCH, PITCH))
"""Down and right. Contours end at a cell's edge, so overlapping chain codes take a frame at each of these."""

SHAPES = {
    Output.CHAINCODE: (len(SHIFTS), TILES**2, TILE_HEIGHT // CELL, TILE_WIDTH // CELL, BINS),
    Output.ORIENTATION: (BANDS, ROWS, COLUMNS, BINS),
    Output.EQUALIZED: (TILES**2, TILE_HEIGHT, TILE_WIDTH),
}
"""Of a detection's outputs, all of which are bytes.

The chain codes and equalised pixels are the core's own, for the broad band. Orientation is in the format `ROOT`.
"""


@dataclass(frozen=True, eq=False)
class Detection:
    """A pose, the evidence for an ear there, and those of the core's outputs for it that were asked for."""

    pose: NDArray[np.int32]
    """`[6]`, in the format `POSE`."""
    evidence: int
    """In the format `EVIDENCE`."""
    outputs: dict[Output, NDArray[np.uint8]]

    @property
    def matrix(self) -> NDArray[np.float64]:
        """The pose as a 2 × 3 matrix, in pixels."""
        return self.pose.reshape(2, 3) / POSE.one

    @property
    def height(self) -> float:
        """The ear's height, in pixels."""
        return math.sqrt(int(self.pose[1]) ** 2 + int(self.pose[4]) ** 2) / POSE.one


@dataclass(frozen=True, eq=False)
class Detections:
    """The size of the reduced picture, to which the poses refer, and the ears found in it, likeliest first."""

    width: int
    height: int
    ears: tuple[Detection, ...]
