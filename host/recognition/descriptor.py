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
    flat, mean, count = cells.ravel(), np.zeros(values, np.int32), 0
    for each in inside:  # numba's `sum` would make every run import SciPy
        count += each
    for at in range(inside.size if count < inside.size else 0):
        for value in range(values if inside[at] else 0):
            mean[value] += flat[uint64(at * values + value)]
    mean //= max(count, 1)
    depth = values + 3 & ~3
    out = np.zeros((rows + 2, (columns + 2) * depth), np.int16)
    for row in range(rows):
        for at in range(columns * values if depth == values else 0):  # most cells are just copied
            out[row + 1, uint64(depth + at)] = flat[uint64(row * columns * values + at)]
        for column in range(columns if depth != values or count < inside.size else 0):
            cell = row * columns + column
            for value in range(values if depth != values or not inside[cell] else 0):
                kept = flat[uint64(cell * values + value)] if inside[cell] else mean[value]
                out[row + 1, uint64((column + 1) * depth + value)] = kept
        for value in range(depth):
            out[row + 1, value] = out[row + 1, depth + value]
            out[row + 1, (columns + 1) * depth + value] = out[row + 1, columns * depth + value]
    for at in range(out.shape[1]):
        out[0, at], out[rows + 1, at] = out[1, at], out[rows, at]
    return out.reshape(rows + 2, columns + 2, depth)


def blocks(cells: NDArray[np.int16]) -> NDArray[np.int16]:
    """Return `[ROWS, COLUMNS, length]`: the blocks that `sign_bits` sees in padded cells."""
    starts = range(0, 2 * SIDE, 2)
    return np.concatenate([cells[y : y + ROWS, x : x + COLUMNS] for y in starts for x in starts], axis=2)


@inline
def _four(values: NDArray[np.int16], at: uint64, weights: NDArray[np.int16], first: uint64) -> int16:
    """Indices are unsigned, which spares the check for a negative one."""
    a = multiply(values[at], weights[first])
    b = multiply(values[at + uint64(1)], weights[first + uint64(VALUES)])
    c = multiply(values[at + uint64(2)], weights[first + uint64(2 * VALUES)])
    return add(add(a, b), add(c, multiply(values[at + uint64(3)], weights[first + uint64(3 * VALUES)])))


@stage
def _whiten(
    lines: NDArray[np.int16], weights: NDArray[np.int16], wanted: NDArray[np.bool_], out: NDArray[np.int16]
) -> None:
    """Add one line of each block of a row, sixteen values at a time so that their weights stay in registers.

    Sums wrap at 16 bits on the way; a result is 16 times its usual size before it does.
    """
    run = len(weights) // VALUES
    for part in range(run >> 4):
        for column in range(COLUMNS):
            if wanted[column]:
                at = (column & 1) * (len(lines) >> 1) + (column >> 1) * (run >> 2) + 16 * part
                for lane in range(VALUES):
                    first, total = 16 * VALUES * part + lane, out[column, lane]
                    total = add(total, _four(lines, uint64(at), weights, uint64(first)))
                    total = add(total, _four(lines, uint64(at + 4), weights, uint64(first + 4 * VALUES)))
                    total = add(total, _four(lines, uint64(at + 8), weights, uint64(first + 8 * VALUES)))
                    out[column, lane] = add(total, _four(lines, uint64(at + 12), weights, uint64(first + 12 * VALUES)))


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
    for y in range(rows):  # then each block's, across and down
        for x in range(COLUMNS):
            energies[y, x] += energies[y, x + 2] + energies[y, x + 4] + energies[y, x + 6]
    for y in range(ROWS):
        for x in range(COLUMNS):
            energies[y, x] += energies[y + 2, x] + energies[y + 4, x] + energies[y + 6, x]
    white, signs = aligned(COLUMNS * VALUES, np.int16).reshape(COLUMNS, VALUES), np.empty((COLUMNS, VALUES), np.uint8)
    weights = aligned(space.whitening.size, np.int16)
    for at in range(len(weights)):
        weights[at] = space.whitening.flat[at]
    typical = space.typical.reshape(ROWS // 2, COLUMNS // 2, -1)
    _sign_bits(
        lines.reshape(rows, -1), energies, weights, space.centre, typical, wanted, white, signs, signs.view(uint64), out
    )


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
    run = len(weights) // SIDE
    for row in range(ROWS):
        here = wanted[row * COLUMNS :]
        for column in range(COLUMNS):
            if here[column]:
                length = int32(np.sqrt(np.float64(energies[row, column])))  # IEEE 754 makes this root exact
                for lane in range(VALUES):
                    white[column, lane] = -multiply(length, centre[lane]) >> CENTRE_BITS
        for y in range(SIDE):
            _whiten(lines[row + 2 * y], weights[y * run : (y + 1) * run], here, white)
        for column in range(COLUMNS):
            if here[column]:
                _untypical(white[column], typical[row >> 1, column >> 1], signs[column])
        for column in range(COLUMNS):
            for byte in range(out.shape[1] if here[column] else 0):
                out[row * COLUMNS + column, byte] = eights[column, byte] * EIGHT_SIGNS >> uint64(56)
