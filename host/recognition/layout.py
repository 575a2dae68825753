"""Where blocks lie on the aligned ear, which of them a template keeps, and how those are grouped into regions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract import detections
from auricle.golden.contract.detections import EAR_PIXELS, PITCH

ROWS, COLUMNS = detections.ROWS - 4, detections.COLUMNS - 4
"""A probe has a block at every half cell. These are its places."""
BYTES = 16  # of a block's sign bits
ZONES = 3
UNIT = 1 << 12  # an ear height, or a side of the picture

_REACH = 6  # places that a template's block may move, each way
_STRIDE = 3  # places between a template's blocks
_OUTLINE, _LEAN = (0.38, 0.6), 0.12  # radii in ear heights. Any wider, and a guide that everybody shares gets in.

PER_EAR = tuple(pixels // PITCH for pixels in EAR_PIXELS)
"""Places to an ear height: across, and down."""


def centres(rows: int, columns: int) -> NDArray[np.int64]:
    """Return `[3, rows * columns]` homogeneous ear coordinates, in `UNIT`, of a centred grid of half cells."""
    y, x = 2 * np.indices((rows, columns)).reshape(2, -1) - [[rows - 1], [columns - 1]]
    return np.stack([x * UNIT // (2 * PER_EAR[0]), y * UNIT // (2 * PER_EAR[1]), np.full_like(x, UNIT)])


CENTRES = centres(ROWS, COLUMNS)
_RADII = np.hypot((CENTRES[0] - _LEAN * CENTRES[1]) / _OUTLINE[0], CENTRES[1] / _OUTLINE[1]) / UNIT


class Mesh(NamedTuple):
    """The blocks of an elastic match. Each tries `span` shifts a side, `step` places apart."""

    places: NDArray[np.int64]
    regions: NDArray[np.int16]  # [regions, blocks]: each block's weight in each region
    span: int
    step: int


def _mesh(stride: int, region: int, span: int, step: int) -> Mesh:
    """Keep every `stride`th place within the outline. Regions are overlapping tents, `region` blocks apart."""
    chosen = np.zeros((ROWS, COLUMNS), bool)
    chosen[_REACH:-_REACH:stride, _REACH:-_REACH:stride] = True
    places = np.flatnonzero(chosen.ravel() & (_RADII < 1))
    blocks = (np.array(np.divmod(places, COLUMNS)) - _REACH) // stride
    peaks = region * np.indices(-(-blocks.max(axis=1) // region) + 1).reshape(2, -1, 1)
    weights = np.maximum(region - abs(blocks[:, None] - peaks), 0).prod(axis=0)
    return Mesh(places, weights[4 * weights.sum(axis=1) >= region**4].astype(np.int16), span, step)


FULL = _mesh(_STRIDE, 3, 2 * _REACH + 1, 1)
SKETCH = _mesh(2 * _STRIDE, 3, 5, 2)
"""A quarter of the blocks, at a seventh of the shifts: enough to choose a shortlist."""
SKETCHED = np.searchsorted(FULL.places, SKETCH.places)

_rows, _columns = (
    abs(np.arange(size)[:, None] - at) <= _REACH
    for size, at in zip((ROWS, COLUMNS), np.divmod(FULL.places, COLUMNS), strict=True)
)
USED = (_rows @ _columns.T).ravel()
"""Whether any of a template's blocks can reach each place."""

ZONE = (FULL.regions @ _RADII[FULL.places] / FULL.regions.sum(axis=1)).argsort().argsort() * ZONES // len(FULL.regions)
"""Each region's zone, from the concha to the rim."""
