"""Octaves of detail, as differences of blurs (the à trous wavelet transform).

Broad shading changes with every turn of the head; creases and freckles stay. Each blur is `[1 2 1] / 4` down and then
across, with its taps twice as far apart as in the one before, so the three have σ = 0.7, 1.6 and 3.2. No blur looks
beyond its input: its pixel (0, 0) lies one tap inside.
"""

import numpy as np
from numpy import add, int16, maximum, minimum, right_shift, subtract
from numpy.typing import NDArray

from auricle.golden.contract.formats import BAND
from auricle.golden.kernel import inline, stage

FINE_MARGIN, BROAD_MARGIN = 3, 7
"""The pixels that a band loses on each side of the view."""
BRIGHTEST = BAND.most
GREY = (BAND.most + 1) // 2


@inline
def _three_taps(source: NDArray[np.int16], apart: int, count: int, out: NDArray[np.int16]) -> None:
    middle, last = source[apart:], source[2 * apart :]
    for i in range(count):
        total = add(add(source[i], last[i]), add(add(middle[i], middle[i]), int16(2)))
        out[i] = right_shift(total, int16(2))


@stage
def blur(view: NDArray[np.int16], tap: int, room: NDArray[np.int16], out: NDArray[np.int16]) -> None:
    """Blur with taps 1, 2 or 4 pixels apart, after the blurs before. All three arrays have the view's shape."""
    rows, columns = view.shape
    count = (rows - 2 * (2 * tap - 1)) * columns - 2 * (tap - 1)
    _three_taps(view.reshape(-1), tap * columns, count, room.reshape(-1))
    _three_taps(room.reshape(-1), tap, count - 2 * tap, out.reshape(-1))


@stage
def bandpass(
    detail: NDArray[np.int16], surround: NDArray[np.int16], tap: int, skip: int, shift: int, out: NDArray[np.uint8]
) -> None:
    """Write `(detail - surround) >> shift` about mid-grey, from `skip` pixels inside.

    `surround` is `detail` blurred with `tap`.
    """
    rows, columns = out.shape
    for y in range(rows):
        sharp, soft, line = detail[y + skip + tap, skip + tap :], surround[y + skip, skip:], out[y]
        for x in range(columns):
            difference = add(right_shift(subtract(sharp[x], soft[x]), int16(shift & 1)), int16(GREY))
            line[x] = minimum(maximum(difference, int16(0)), int16(BRIGHTEST))
