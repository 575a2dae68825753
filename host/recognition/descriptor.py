"""Describe an aligned ear by sign bits: at every place, what sets its block of 4×4 cells apart from the typical ear."""

from typing import NamedTuple

import numpy as np
from numpy import add, int16, int32, multiply, uint64
from numpy.typing import NDArray

from auricle.golden.contract import detections
from auricle.golden.kernel import inline, kernel
from auricle.host.recognition.channels import Cells
from auricle.host.recognition.layout import COLUMNS, ROWS, USED

SIDE = 4  # a block's cells, each way
VALUES = 64  # of a block, once whitened
CENTRE_BITS, TYPICAL_BITS = 8, 8  # fractions
DIRECTIONS = 5
EIGHT_SIGNS = uint64(0x0102040810204080)


class Space(NamedTuple):
    """How one channel's blocks become bits."""

    whitening: NDArray[np.int16]  # [length, VALUES]
    centre: NDArray[np.int32]  # [VALUES]: the mean block of unit length, whitened
    typical: NDArray[np.int8]  # [ROWS / 2, COLUMNS / 2, DIRECTIONS, VALUES]: orthonormal directions that all ears share


@kernel
def padded(cells: Cells, inside: NDArray[np.bool_]) -> NDArray[np.int16]:
    """Repeat the outermost cells once, and give those that lie outside the picture the mean of the others."""
    rows, columns, values = cells.shape
    mean, count = np.zeros(values, np.int64), inside.sum()
    if count < inside.size:
        for row in range(rows):
            for column in range(columns):
                for value in range(values):
                    mean[value] += cells[row, column, value] * inside[row * columns + column]
        mean //= max(count, 1)
    out = np.empty((rows + 2, columns + 2, values), np.int16)
    for row in range(rows + 2):
        for column in range(columns + 2):
            y, x = min(max(row - 1, 0), rows - 1), min(max(column - 1, 0), columns - 1)
            for value in range(values):
                out[row, column, value] = cells[y, x, value] if inside[y * detections.COLUMNS + x] else mean[value]
    return out


def blocks(cells: NDArray[np.int16]) -> NDArray[np.int16]:
    """Return `[ROWS, COLUMNS, length]`: the blocks that `sign_bits` sees in padded cells."""
    starts = range(0, 2 * SIDE, 2)
    return np.concatenate([cells[y : y + ROWS, x : x + COLUMNS] for y in starts for x in starts], axis=2)


@inline
def _four(block: NDArray[np.int16], weights: NDArray[np.int16], at: int, lane: int) -> int16:
    first = at * VALUES + lane
    return add(
        add(multiply(block[at], weights[first]), multiply(block[at + 1], weights[first + VALUES])),
        add(multiply(block[at + 2], weights[first + 2 * VALUES]), multiply(block[at + 3], weights[first + 3 * VALUES])),
    )


@inline
def _whiten(block: NDArray[np.int16], space: Space, out: NDArray[np.int16]) -> None:
    """Whiten a block, less the mean block of its length. Only signs are kept, so it needs no normalisation.

    Sums wrap at 16 bits on the way. The result is over ten times its usual size before it wraps too.
    """
    energy = int32(0)
    for i in range(len(block)):
        energy = add(energy, multiply(int32(block[i]), int32(block[i])))
    length = int32(np.sqrt(np.float64(energy)))  # IEEE 754 makes this the exact integer root
    for lane in range(VALUES):
        out[lane] = -multiply(length, space.centre[lane]) >> CENTRE_BITS
    weights = space.whitening.reshape(-1)
    for first in range(0, len(block), 16):
        some, rows = block[first:], weights[first * VALUES :]
        for lane in range(VALUES):
            upper = add(_four(some, rows, 0, lane), _four(some, rows, 4, lane))
            out[lane] = add(out[lane], add(upper, add(_four(some, rows, 8, lane), _four(some, rows, 12, lane))))


@kernel
def sign_bits(cells: NDArray[np.int16], space: Space, wanted: NDArray[np.bool_], out: NDArray[np.uint8]) -> None:
    """Write `out[place]`, up to 8 bytes, for the `wanted` places of padded cells."""
    values = cells.shape[2]
    block, white = np.empty(SIDE * SIDE * values, np.int16), np.empty(VALUES, np.int16)
    rest, signs = np.empty(VALUES, np.int32), np.empty(VALUES, np.uint8)
    # Every other column side by side, so that a line of a block is one run.
    lines = np.empty((len(cells), 2, cells.shape[1] // 2 * values), np.int16)
    for y in range(len(cells)):
        for x in range(cells.shape[1]):
            for value in range(values):
                lines[y, x & 1, (x >> 1) * values + value] = cells[y, x, value]
    _sign_bits(lines, space, wanted, block, white, rest, signs, signs.view(uint64), out)


@kernel(_nrt=False)
def _sign_bits(
    lines: NDArray[np.int16],
    space: Space,
    wanted: NDArray[np.bool_],
    block: NDArray[np.int16],
    white: NDArray[np.int16],
    rest: NDArray[np.int32],
    signs: NDArray[np.uint8],
    eights: NDArray[np.uint64],
    out: NDArray[np.uint8],
) -> None:
    run = len(block) // SIDE
    for place in range(ROWS * COLUMNS):
        if not (wanted[place] and USED[place]):
            continue
        row, column = divmod(place, COLUMNS)
        for line in range(SIDE):
            source, target = lines[row + 2 * line, column & 1, (column >> 1) * (run // SIDE) :], block[line * run :]
            for i in range(run):
                target[i] = source[i]
        _whiten(block, space, white)
        for lane in range(VALUES):
            rest[lane] = int32(white[lane]) << TYPICAL_BITS
        for index in range(DIRECTIONS):
            direction, along = space.typical[row >> 1, column >> 1, index], int32(0)
            for lane in range(VALUES):
                along = add(along, multiply(int32(white[lane]), int32(direction[lane])))
            along = int32(along >> TYPICAL_BITS)
            for lane in range(VALUES):
                rest[lane] -= multiply(along, int32(direction[lane]))
        for lane in range(VALUES):
            signs[lane] = rest[lane] > 0
        for byte in range(out.shape[1]):
            out[place, byte] = eights[byte] * EIGHT_SIGNS >> uint64(56)
