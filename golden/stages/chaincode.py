"""The histogram of Freeman chain codes in each cell, without tracing.

Every step of a closed walk around a contour shows in exactly one 2×2 window of the zero-padded cell, so the histogram
is a count of patterns. A cell is one 64-bit word here: a byte is a column, and a bit in it is a row.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from auricle.golden.contract.streams import CELL
from auricle.golden.kernel import inline, kernel

TOP_ROW = uint64(0x0101010101010101)
BOTTOM_ROW = uint64(0x8080808080808080)


@inline
def _north(cell: uint64) -> uint64:
    """Each pixel's upper neighbour; likewise for the other three sides."""
    return cell << uint64(1) & ~TOP_ROW


@inline
def _south(cell: uint64) -> uint64:
    return cell >> uint64(1) & ~BOTTOM_ROW


@inline
def _west(cell: uint64) -> uint64:
    return cell << uint64(CELL)


@inline
def _east(cell: uint64) -> uint64:
    return cell >> uint64(CELL)


@inline
def _count(bits: uint64) -> uint64:
    """Count set bits. LLVM knows this form, and uses the processor's instruction."""
    bits -= bits >> uint64(1) & uint64(0x5555555555555555)
    bits = (bits & uint64(0x3333333333333333)) + (bits >> uint64(2) & uint64(0x3333333333333333))
    bits = bits + (bits >> uint64(4)) & uint64(0x0F0F0F0F0F0F0F0F)
    return bits * TOP_ROW >> uint64(56)


@inline
def _histogram(c: uint64) -> uint64:
    """Count the pixels that a step leaves in each direction, one byte a code. The background is on its right."""
    n, s, w, e = _north(c), _south(c), _west(c), _east(c)
    nw, ne, sw, se = _west(n), _east(n), _west(s), _east(s)
    return (
        _count(c & e & ~s & ~se)
        | _count(c & ne & ~e) << uint64(8)
        | _count(c & n & ~e & ~ne) << uint64(16)
        | _count(c & nw & ~n) << uint64(24)
        | _count(c & w & ~n & ~nw) << uint64(32)
        | _count(c & sw & ~w) << uint64(40)
        | _count(c & s & ~w & ~sw) << uint64(48)
        | _count(c & se & ~s) << uint64(56)
    )


@kernel
def chaincode(edges: NDArray[np.uint8], out: NDArray[np.uint8]) -> None:
    """Write `uint8[height / 8, width / 8, 8]` for a frame of zeros and ones."""
    rows, columns, _ = out.shape
    eights, cells = edges.ravel().view(uint64), out.ravel().view(uint64)
    for row in range(rows):
        lines, target = eights[row * CELL * columns :], cells[row * columns :]
        for column in range(columns):
            cell = uint64(0)
            for y in range(CELL):
                cell |= lines[uint64(y * columns + column)] << uint64(y)
            target[column] = cell
    for i in range(len(cells)):
        cells[i] = _histogram(cells[i])
