"""Non-maximum suppression and Canny's two thresholds.

From here on a pixel is one bit a band, so one byte carries eight bands through each binary stage at once.
"""

from numpy import bitwise_and, bitwise_or, int16, left_shift, maximum, uint16

from auricle.golden.kernel import inline, stage
from auricle.golden.stages.sobel import SECTOR_BITS, SECTOR_MASK
from auricle.golden.stages.window import Plane, clear_border, positions, window

LANES = 8
"""Bands in a byte."""


@inline
def _by_sector(word: int16, horizontal: int16, falling: int16, vertical: int16, rising: int16) -> int16:
    upper = rising if word & 1 else vertical
    lower = falling if word & 1 else horizontal
    return upper if word & 2 else lower


@stage
def nms(gradients: Plane, low: int, high: int, lane: int, peaks: Plane) -> None:
    """Mark the peaks above `low` in bit `lane` of `peaks`, and those above `high` in bit `8 + lane` too.

    A peak exceeds its neighbour along the gradient that comes earlier in raster order, and is no less than the later
    one. Lane 0 clears the other lanes.
    """
    weak, strong = left_shift(uint16(1), uint16(lane)), left_shift(uint16(1 << LANES | 1), uint16(lane))
    kept = uint16(0xFFFF if lane else 0)
    above_low, above_high = int16(low << SECTOR_BITS), int16(high << SECTOR_BITS)
    for i in positions(gradients):
        nw, n, ne, w, c, e, sw, s, se = window(gradients, i)
        before = _by_sector(c, w, nw, n, ne)
        after = _by_sector(c, e, se, s, sw)
        # With this word's sector bits all clear, or all set, whole words compare as their magnitudes do.
        least, most = bitwise_and(c, int16(~SECTOR_MASK)), bitwise_or(c, int16(SECTOR_MASK))
        grade = strong if least > above_high else weak
        peak = (least > maximum(before, above_low)) & (most >= after)
        peaks.flat[i] = bitwise_or(bitwise_and(peaks.flat[i], kept), grade if peak else uint16(0))
    clear_border(peaks)
