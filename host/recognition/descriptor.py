"""Describe an aligned ear by sign bits: at every place, what sets its block of 4×4 cells apart from the typical ear."""

from typing import NamedTuple

import numpy as np
from numpy import add, int16, int32, multiply, uint64
from numpy.typing import NDArray

from auricle.golden.kernel import inline, kernel, stage
from auricle.host.recognition.channels import Cells
from auricle.host.recognition.layout import COLUMNS, ROWS
from auricle.host.recognition.vectors import aligned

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
    """Repeat the outermost cells once, and give those that lie outside the picture the mean of the others.

    Zeros bring a cell's values to a multiple of four.
    """
    rows, columns, values = cells.shape
    mean, count = np.zeros(values, np.int64), 0
    for each in inside:  # numba's `sum` would make every run import SciPy
        count += each
    for at in range(inside.size if count < inside.size else 0):
        for value in range(values if inside[at] else 0):
            mean[value] += cells.flat[at * values + value]
    mean //= max(count, 1)
    out = np.zeros((rows + 2, columns + 2, values + 3 & ~3), np.int16)
    depth, flat = out.shape[2], cells.ravel()
    for row in range(rows + 2):
        first, line = min(max(row - 1, 0), rows - 1) * columns, out[row].ravel()
        source, target = flat[first * values :], line[depth:]
        for at in range(columns * values if depth == values else 0):  # most cells are just copied
            target[at] = source[at]
        for column in range(columns + 2):
            cell = first + min(max(column - 1, 0), columns - 1)
            if depth != values or not (inside[cell] and 0 < column <= columns):
                for value in range(values):
                    line[column * depth + value] = flat[cell * values + value] if inside[cell] else mean[value]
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
def _whiten(line: NDArray[np.int16], count: int, weights: NDArray[np.int16], out: NDArray[np.int16]) -> None:
    """Add one line of a block. Sums wrap at 16 bits on the way; a result is 16 times its usual size before it does."""
    for part in range(count >> 4):
        some, rows = line[16 * part :], weights[16 * VALUES * part :]
        for lane in range(VALUES):
            upper = add(_four(some, rows, 0, lane), _four(some, rows, 4, lane))
            out[lane] = add(out[lane], add(upper, add(_four(some, rows, 8, lane), _four(some, rows, 12, lane))))


@inline
def _along(white: NDArray[np.int16], typical: NDArray[np.int8], direction: int) -> int32:
    total = int32(0)
    for lane in range(VALUES):
        total = add(total, multiply(int32(white[lane]), int32(typical[direction * VALUES + lane])))
    return int32(total >> TYPICAL_BITS)


@inline
def _untypical(white: NDArray[np.int16], typical: NDArray[np.int8], out: NDArray[np.uint8]) -> None:
    """Project the typical directions out, and write the signs of the rest. Unrolled for the five of them."""
    a, b, c = _along(white, typical, 0), _along(white, typical, 1), _along(white, typical, 2)
    d, e = _along(white, typical, 3), _along(white, typical, 4)
    for lane in range(VALUES):
        shared = add(multiply(a, int32(typical[lane])), multiply(b, int32(typical[VALUES + lane])))
        shared = add(shared, multiply(c, int32(typical[2 * VALUES + lane])))
        shared = add(shared, multiply(d, int32(typical[3 * VALUES + lane])))
        shared = add(shared, multiply(e, int32(typical[4 * VALUES + lane])))
        out[lane] = int32(white[lane] << TYPICAL_BITS) > shared


@kernel
def sign_bits(cells: NDArray[np.int16], space: Space, wanted: NDArray[np.bool_], out: NDArray[np.uint8]) -> None:
    """Write `out[place]`, up to 8 bytes, for the `wanted` places of padded cells."""
    rows, columns, values = cells.shape
    # Every other column side by side, so that a line of a block is one run.
    lines, energies = np.empty((rows, 2, columns // 2 * values), np.int16), np.empty((rows, columns), np.int32)
    for y in range(rows):
        for x in range(columns):
            energy = 0
            for value in range(values):
                lines[y, x & 1, (x >> 1) * values + value] = cells[y, x, value]
                energy += cells[y, x, value] * cells[y, x, value]
            energies[y, x] = energy
    white, signs = aligned(COLUMNS * VALUES, np.int16).reshape(COLUMNS, VALUES), np.empty((COLUMNS, VALUES), np.uint8)
    weights = aligned(space.whitening.size, np.int16)
    for at in range(len(weights)):
        weights[at] = space.whitening.flat[at]
    typical = space.typical.reshape(ROWS // 2, COLUMNS // 2, -1)
    _sign_bits(lines, energies, weights, space.centre, typical, wanted, white, signs, signs.view(uint64), out)


@stage
def _sign_bits(
    lines: NDArray[np.int16],
    energies: NDArray[np.int32],
    weights: NDArray[np.int16],
    centre: NDArray[np.int32],
    typical: NDArray[np.int8],
    wanted: NDArray[np.bool_],
    white: NDArray[np.int16],
    signs: NDArray[np.uint8],
    eights: NDArray[np.uint64],
    out: NDArray[np.uint8],
) -> None:
    """Only signs are kept, so a block needs no normalisation: it loses the mean block of its own length."""
    run = len(weights) // (SIDE * VALUES)
    for row in range(ROWS):
        here = wanted[row * COLUMNS :]
        for column in range(COLUMNS):
            if here[column]:
                energy = 0
                for y in range(SIDE):
                    for x in range(SIDE):
                        energy += energies[uint64(row + 2 * y), uint64(column + 2 * x)]
                length, block = int32(np.sqrt(np.float64(energy))), white[column]  # IEEE 754 makes this root exact
                for lane in range(VALUES):
                    block[lane] = -multiply(length, centre[lane]) >> CENTRE_BITS
                for y in range(SIDE):
                    line = lines[row + 2 * y, column & 1, (column >> 1) * (run >> 2) :]
                    _whiten(line, run, weights[y * run * VALUES :], block)
        for column in range(COLUMNS):
            if here[column]:
                _untypical(white[column], typical[row >> 1, column >> 1], signs[column])
        for column in range(COLUMNS):
            for byte in range(out.shape[1] if here[column] else 0):
                out[row * COLUMNS + column, byte] = eights[column, byte] * EIGHT_SIGNS >> uint64(56)
