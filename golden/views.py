"""The reader's two ways from a pose to cells: quickly for the search, and through the core for the aligned ear."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.detections import (
    BANDS,
    BROAD,
    EAR_PIXELS,
    FINE,
    PITCH,
    TILE_COLUMNS,
    TILE_HEIGHT,
    TILE_ROWS,
    TILE_WIDTH,
    TILES,
    VIEW_HEIGHT,
    VIEW_WIDTH,
)
from auricle.golden.contract.formats import FACTOR
from auricle.golden.contract.streams import BINS, CELL
from auricle.golden.filters import FILTERS, SLIDER
from auricle.golden.kernel import stage
from auricle.golden.stages.bandpass import BROAD_MARGIN, FINE_MARGIN, bandpass, blur
from auricle.golden.stages.choose import CANDIDATE, SLOTS
from auricle.golden.stages.levels import STORE
from auricle.golden.stages.normalize import normalize
from auricle.golden.stages.orientation import orientation
from auricle.golden.stages.overlap import RUN, overlap
from auricle.golden.stages.slide import SIZES
from auricle.golden.stages.smooth import smooth
from auricle.golden.stages.sobel import gradient
from auricle.golden.stages.warp import PLACEMENT, pitch, place, warp
from auricle.golden.stages.window import shaped, surround

MARGIN = FINE_MARGIN + 1  # of a search's view: the band's, and the gradient's
MOST_CELLS = SLIDER.ear * FACTOR.one // (CELL * int(SIZES[-1])) + 4  # a side, at the smallest scale
MOST_SIDE = MOST_CELLS * CELL + 2 * MARGIN
ACROSS, DOWN = (pitch(pixels) for pixels in EAR_PIXELS)
ALIGNED = (BANDS, VIEW_HEIGHT + PITCH, VIEW_WIDTH + PITCH)  # with room to shift, below and on the right
SEARCH_SHIFT, FINE_SHIFT, BROAD_SHIFT = 1, 0, 1  # each band's gain is 1024 grey levels a unit of log, shifted by this


class Room(NamedTuple):
    """All the memory that the reader's stages work in."""

    store: NDArray[np.uint8]
    wide: NDArray[np.int16]
    narrow: NDArray[np.uint8]
    lines: NDArray[np.uint32]
    columns: NDArray[np.int16]
    quads: NDArray[np.uint16]
    cells: NDArray[np.uint16]
    contrasts: NDArray[np.int32]
    features: NDArray[np.int16]
    hidden: NDArray[np.int16]
    sums: NDArray[np.int32]
    placement: NDArray[np.int32]
    lists: NDArray[np.int32]


def make_room() -> Room:
    return Room(
        store=np.zeros(STORE, np.uint8),
        wide=np.zeros((3, MOST_SIDE**2), np.int16),
        narrow=np.zeros((2, MOST_SIDE**2), np.uint8),
        lines=np.zeros((3, MOST_SIDE), np.uint32),
        columns=np.zeros(BINS * MOST_SIDE, np.int16),
        quads=np.zeros((2, BINS, RUN // PITCH), np.uint16),
        cells=np.zeros(MOST_CELLS**2 * BINS, np.uint16),
        contrasts=np.zeros(MOST_CELLS**2, np.int32),
        features=np.zeros(MOST_CELLS**2 * BINS, np.int16),
        hidden=np.zeros(FILTERS, np.int16),
        sums=np.zeros(FILTERS, np.int32),
        placement=np.zeros(PLACEMENT, np.int32),
        lists=np.zeros((4, SLOTS, CANDIDATE), np.int32),
    )


@stage
def look(room: Room, width: int, height: int, pose: NDArray[np.int32], pitch: int, out: NDArray[np.int16]) -> None:
    """Write the features `[rows, columns, 8]` of the stored picture, centred on a pose."""
    rows, columns, _ = out.shape
    high, wide = rows * CELL + 2 * MARGIN, columns * CELL + 2 * MARGIN
    a, b, c = shaped(room.wide[0], high, wide), shaped(room.wide[1], high, wide), shaped(room.wide[2], high, wide)
    high, wide = rows * CELL + 2, columns * CELL + 2
    band, gx, gy = (
        shaped(room.narrow[0], high, wide),
        shaped(room.wide[0], high, wide),
        shaped(room.wide[1], high, wide),
    )
    cells = room.cells[: out.size].reshape(out.shape)

    place(pose, pitch, pitch, a.shape[1], a.shape[0], room.placement)
    warp(room.store, width, height, room.placement, room.lines, a)
    blur(a, 1, c, b)
    blur(b, 2, c, a)
    bandpass(b, a, 2, 0, SEARCH_SHIFT, band)
    gradient(band, gx, gy)
    orientation(gx, gy, shaped(room.columns, BINS, columns * CELL), cells)
    normalize(cells, room.placement, MARGIN, width, height, shaped(room.contrasts, rows, columns), out)


@stage
def align(room: Room, width: int, height: int, pose: NDArray[np.int32], out: NDArray[np.uint8]) -> None:
    """Write both bands of the ear at a pose, as `ALIGNED`."""
    high, wide = out.shape[1] + 2 * BROAD_MARGIN, out.shape[2] + 2 * BROAD_MARGIN
    a, b, c = shaped(room.wide[0], high, wide), shaped(room.wide[1], high, wide), shaped(room.wide[2], high, wide)

    place(pose, ACROSS, DOWN, wide - PITCH, high - PITCH, room.placement)
    warp(room.store, width, height, room.placement, room.lines, a)
    blur(a, 1, c, b)
    blur(b, 2, c, a)
    bandpass(b, a, 2, BROAD_MARGIN - FINE_MARGIN, FINE_SHIFT, out[FINE])
    blur(a, 4, c, b)
    bandpass(a, b, 4, 0, BROAD_SHIFT, out[BROAD])


@stage
def cut(band: NDArray[np.uint8], down: int, right: int, out: NDArray[np.uint8]) -> None:
    """Cut an aligned band into `[tiles, height, width]` frames for the core, from so many pixels down and right."""
    for row in range(TILES):
        for column in range(TILES):
            for y in range(TILE_HEIGHT):
                source = band[down + row * TILE_ROWS * PITCH + y, right + column * TILE_COLUMNS * PITCH :]
                target = out[row * TILES + column, y]
                for x in range(TILE_WIDTH):
                    target[x] = source[x]


@stage
def orientations(room: Room, equalized: NDArray[np.uint8], out: NDArray[np.uint8]) -> None:
    """Run equalised tiles through the core's orientation path, to `[bands, rows, columns, 8]` overlapping cells."""
    high, wide = TILE_HEIGHT + 2, TILE_WIDTH + 2
    tile, smoothed = shaped(room.narrow[0], high, wide), shaped(room.narrow[1], high, wide)
    gx, gy = shaped(room.wide[0], high, wide), shaped(room.wide[1], high, wide)
    for band in range(BANDS):
        for down in range(TILES):
            for right in range(TILES):
                surround(equalized[(band * TILES + down) * TILES + right], tile)
                smooth(tile, smoothed)
                gradient(smoothed, gx, gy)
                cells = out[band, down * TILE_ROWS : (down + 1) * TILE_ROWS]
                overlap(gx, gy, shaped(room.columns, BINS, RUN), room.quads, right * TILE_COLUMNS, cells)
