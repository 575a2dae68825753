"""A channel turns one of a detection's outputs into cells `uint8[rows, columns, values]`, half a cell apart."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.golden import CELL, Output
from auricle.golden.contract.detections import BROAD, COLUMNS, FINE, PITCH, ROWS, TILE_COLUMNS, TILE_ROWS, TILES

Cells = NDArray[np.uint8]

_ROOTS = np.minimum(np.rint(4 * np.sqrt(np.arange(1 << 12) + 16)), 255).astype(np.uint8)
_POWERS = np.rint(4 * np.arange(512) ** 0.75).astype(np.int16)
_SMOOTH = np.array([1, 2, 1])


class Channel(NamedTuple):
    output: Output
    cells: Callable[..., Cells]
    """Takes that output, and the method's settings."""


def _stitched(tiles: NDArray[Any]) -> NDArray[Any]:
    return np.vstack([np.hstack(row) for row in tiles.reshape(TILES, TILES, *tiles.shape[1:])])


def _chainlets(codes: NDArray[np.uint8], **_: Any) -> Cells:
    """Count opposite chain codes together, since a border is walked once each way.

    An edge near a cell's border falls into either cell by chance, so neighbouring cells are blended.
    """
    counts = codes[..., :4].astype(np.int16) + codes[..., 4:]
    _, tiles, rows, columns, values = counts.shape
    woven = counts.reshape(2, 2, tiles, rows, columns, values).transpose(2, 3, 0, 4, 1, 5)
    cells = _stitched(woven.reshape(tiles, 2 * rows, 2 * columns, values)[:, 1 : TILE_ROWS + 1, 1 : TILE_COLUMNS + 1])
    return _ROOTS[cv2.sepFilter2D(cells, -1, _SMOOTH, _SMOOTH, borderType=cv2.BORDER_REPLICATE)]


def _moments(tiles: NDArray[np.uint8], levels: int = 3, blocks: int = 9, overlap: float = 0.2, **_: Any) -> Cells:
    """Take the moment of order 3/4 of each Haar sub-band around each cell, and the mean of the last low band.

    Only the first level is decimated, so that every level has a value at every cell. The paper's `blocks` and
    `overlap` set the side of the square that a moment covers: one cell, at the paper's values.
    """
    edge = PITCH + PITCH // 2  # of a tile, which its neighbour covers
    low = np.pad(_stitched(tiles[:, edge:-edge, edge:-edge]), PITCH // 2, "edge").astype(np.int16)
    bands = []
    for level in range(levels):
        if level:
            apart = 1 << level - 1
            wide = np.pad(low, (apart // 2, apart - apart // 2), "edge")
            a, b, c, d = wide[:-apart, :-apart], wide[:-apart, apart:], wide[apart:, :-apart], wide[apart:, apart:]
        else:
            a, b, c, d = low[::2, ::2], low[::2, 1::2], low[1::2, ::2], low[1::2, 1::2]
        bands += [_POWERS[abs(band)] for band in (a - b + c - d, a + b - c - d, a - b - c + d)]
        low = (a + b + c + d) >> 2
    side = max(2, round(CELL / 2 * 9 / blocks * (1 + 2 * overlap) / 1.4))
    sums = [cv2.boxFilter(band, cv2.CV_32S, (side, side), normalize=False) for band in (*bands, low)]
    means = np.stack(sums, axis=-1, dtype=np.int32)[2 : 2 * ROWS + 2 : 2, 2 : 2 * COLUMNS + 2 : 2] * 4 // side**2
    return np.dstack([_ROOTS[means[..., :-1]], (means[..., -1] >> 3).astype(np.uint8)])


CREASES = Channel(Output.ORIENTATION, lambda bands, **_: bands[FINE])
FOLDS = Channel(Output.ORIENTATION, lambda bands, **_: bands[BROAD])
CHAINLETS = Channel(Output.CHAINCODE, _chainlets)
MOMENTS = Channel(Output.EQUALIZED, _moments)
