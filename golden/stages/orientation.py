"""The histogram of gradient directions in each cell."""

import numpy as np
from numba import prange
from numpy import add, int16, maximum, minimum, negative, subtract, uint64
from numpy.typing import NDArray

from auricle.golden.contract.streams import BINS, CELL
from auricle.golden.kernel import inline, kernel
from auricle.golden.stages.window import Plane

RUN = 32  # columns at a time: the widest vector
EACH_PART = uint64(0x0001000100010001)


@inline
def _shares(gx: int16, gy: int16) -> tuple[int16, ...]:
    """Split a gradient into whole steps along the two directions on either side of it: +x first, then towards +y."""
    zero = int16(0)
    left, up = negative(gx), negative(gy)
    ax, ay = maximum(gx, left), maximum(gy, up)
    return (
        maximum(subtract(gx, ay), zero),
        maximum(minimum(gx, gy), zero),
        maximum(subtract(gy, ax), zero),
        maximum(minimum(left, gy), zero),
        maximum(subtract(left, ay), zero),
        maximum(minimum(left, up), zero),
        maximum(subtract(up, ax), zero),
        maximum(minimum(gx, up), zero),
    )


@inline
def _plus(a: tuple[int16, ...], b: tuple[int16, ...]) -> tuple[int16, ...]:
    return (add(a[0], b[0]), add(a[1], b[1]), add(a[2], b[2]), add(a[3], b[3]),
            add(a[4], b[4]), add(a[5], b[5]), add(a[6], b[6]), add(a[7], b[7]))  # fmt: skip


@inline
def down_four(gx: Plane, gy: Plane, y: int, x: int) -> tuple[int16, ...]:
    """Sum four pixels' shares. Written out, because LLVM vectorises only an innermost loop."""
    a = y * gx.shape[1] + x
    b, c, d = a + gx.shape[1], a + 2 * gx.shape[1], a + 3 * gx.shape[1]
    return _plus(
        _plus(_shares(gx.flat[a], gy.flat[a]), _shares(gx.flat[b], gy.flat[b])),
        _plus(_shares(gx.flat[c], gy.flat[c]), _shares(gx.flat[d], gy.flat[d])),
    )


@kernel
def orientation(gx: Plane, gy: Plane, columns: NDArray[np.int16], out: NDArray[np.uint16]) -> None:
    """Write `uint16[height / 8, width / 8, 8]`. A cell's bins add up to at most 64 × 1020.

    `columns` is room for `[8, width]` sums, each down one column of a row of cells.
    """
    rows, cells, _ = out.shape
    width = cells * CELL
    span = min(width, RUN)
    fours = columns.ravel().view(uint64)
    for row in range(rows):
        top = row * CELL + 1
        for start in range(0, width, span):
            first = max(0, min(start, width - span))  # the last run overlaps the one before, and leaves no slow tail
            for offset in prange(span):  # on one thread: it tells a C compiler that the turns are independent
                x = first + offset
                sums = _plus(down_four(gx, gy, top, x + 1), down_four(gx, gy, top + 4, x + 1))
                for direction in range(BINS):
                    columns.flat[direction * width + x] = sums[direction]
        for cell in range(cells):
            for direction in range(BINS):
                at = uint64(2 * (direction * cells + cell))
                # The product's top 16 bits are the sum of the word's four parts, and no part carries.
                out[row, cell, direction] = (fours[at] + fours[at + uint64(1)]) * EACH_PART >> uint64(48)
