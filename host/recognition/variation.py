"""An aligned ear's cells as they would be at a slightly different pose. A turned head leaves the pose in some doubt."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from auricle.golden.kernel import kernel
from auricle.host.recognition.layout import COLUMNS, PER_EAR, ROWS

Change = tuple[int, int, int, int]

_BITS = 7
_ONE = 1 << _BITS
CHANGES = ((147, 0, 0, 128), (111, 0, 0, 128), (127, -14, 14, 127), (127, 14, -14, 127))
"""Matrices in 128ths: 15% narrower, 15% wider, and turned by 6° each way."""


@cache
def _sources(rows: int, columns: int, change: Change) -> NDArray[np.int64]:
    """Return `[2, rows * columns]`: the column and row, in 128ths, from which each point of a grid is taken."""
    last = np.array([[columns - 1], [rows - 1]])
    doubled = 2 * np.indices((rows, columns)).reshape(2, -1)[::-1] - last
    return np.clip(np.reshape(change, (2, 2)) @ doubled + last * _ONE >> 1, 0, last * _ONE - 1)


def varied_cells(cells: NDArray[np.int16], change: Change) -> NDArray[np.int16]:
    return _resampled(cells, _sources(*cells.shape[:2], change))


@kernel
def _resampled(cells: NDArray[np.int16], sources: NDArray[np.int64]) -> NDArray[np.int16]:
    out, columns = np.empty_like(cells), cells.shape[1]
    for at in range(sources.shape[1]):
        (x, across), (y, down) = divmod(sources[0, at], _ONE), divmod(sources[1, at], _ONE)
        for value in range(cells.shape[2]):
            upper = cells[y, x, value] * (_ONE - across) + cells[y, x + 1, value] * across
            lower = cells[y + 1, x, value] * (_ONE - across) + cells[y + 1, x + 1, value] * across
            out[at // columns, at % columns, value] = upper * (_ONE - down) + lower * down + _ONE**2 // 2 >> 2 * _BITS
    return out


def varied_pose(pose: NDArray[np.int32], change: Change) -> NDArray[np.int64]:
    varied, places = pose.reshape(2, 3).astype(np.int64), np.array(PER_EAR)
    varied[:, :2] = (varied[:, :2] * places[::-1]) @ np.reshape(change, (2, 2)) * places // (_ONE * places.prod())
    return varied.ravel()


def varied_places(inside: NDArray[np.bool_], change: Change) -> NDArray[np.bool_]:
    x, y = _sources(ROWS, COLUMNS, change) + _ONE // 2 >> _BITS
    return inside[y * COLUMNS + x]
