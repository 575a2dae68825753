"""A view of the picture at a pose: affine, bilinear, and in log brightness, so that a difference is a contrast."""

import numpy as np
from numpy import add, int32, maximum, minimum, multiply, right_shift, subtract, uint16, uint32, uint64
from numpy.typing import NDArray

from auricle.golden.contract.formats import LOG, PHASE, POSE, POSITION, RECIPROCAL, SAMPLE, STEP
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.kernel import inline, stage
from auricle.golden.stages.levels import LEVELS, TOPS

PLACEMENT = 7
"""The length of a placement: a view's steps and first point, in a pose's order, and then the level that it reads."""
LEVEL = 6

_DARK = 8  # grey levels added before the logarithm, which keeps the noise in shadows small
LOGS = np.rint(np.log1p(np.arange(SAMPLE.most + 1) / SAMPLE.one / _DARK) * LOG.one).astype(np.int16)

TO_STEP = POSE.fraction + RECIPROCAL.fraction - STEP.fraction
TO_POSITION = POSITION.fraction - POSE.fraction
AREA_SHIFT = 4  # of each step before their products, so that it fits a multiplier
NEXT_LEVEL = 9 << 2 * (STEP.fraction - AREA_SHIFT) - 2  # the area of a step of 1.5 pixels
POSITION_BITS, PHASE_BITS, PHASES = POSITION.fraction, PHASE.fraction, PHASE.one
TO_SAMPLE = 2 * PHASE.fraction - SAMPLE.fraction


def pitch(pixels: float) -> int:
    """Return the pitch of a view that has so many pixels to an ear height."""
    return round(RECIPROCAL.one / pixels)


@stage
def place(pose: NDArray[np.int32], across: int, down: int, width: int, height: int, out: NDArray[np.int32]) -> None:
    """Write the placement of a view of this size, centred on the pose, with the pitches `across` and `down`."""
    for axis in range(0, 6, 3):
        right, below = pose[axis] * across >> TO_STEP, pose[axis + 1] * down >> TO_STEP
        out[axis], out[axis + 1] = right, below
        out[axis + 2] = (pose[axis + 2] << TO_POSITION) - (right * (width - 1) + below * (height - 1) >> 1)
    area = abs((out[0] >> AREA_SHIFT) * (out[4] >> AREA_SHIFT) - (out[1] >> AREA_SHIFT) * (out[3] >> AREA_SHIFT))
    out[LEVEL] = 0
    for level in range(LEVELS - 1):
        if area >= NEXT_LEVEL << 2 * level:
            out[LEVEL] = level + 1


@inline
def in_picture(placement: NDArray[np.int32], x: int, y: int, width: int, height: int) -> bool:
    """Tell whether the centre of a view's pixel lies in the picture."""
    across = placement[2] + placement[0] * x + placement[1] * y
    down = placement[5] + placement[3] * x + placement[4] * y
    return 0 <= across < width << POSITION_BITS and 0 <= down < height << POSITION_BITS


@inline
def _on_level(position: int32, level: int32, last: int32) -> int32:
    """Return phases from the centre of a level's first pixel, no further than its last."""
    centred = subtract(right_shift(position, level), int32(1 << POSITION_BITS - 1))
    return minimum(maximum(right_shift(centred, int32(POSITION_BITS - PHASE_BITS)), int32(0)), last)


@inline
def _between(first: uint16, second: uint16, phase: uint16) -> uint16:
    return add(multiply(first, subtract(uint16(PHASES), phase)), multiply(second, phase))


@stage
def warp(
    store: NDArray[np.uint8],
    width: int,
    height: int,
    placement: NDArray[np.int32],
    room: NDArray[np.uint32],
    out: NDArray[np.int16],
) -> None:
    """Fill `out[rows, columns]` from a picture of `width` by `height`, whose edge continues beyond it.

    `room` holds three lines. A line takes four loops, so that those without a look-up can use vectors.
    """
    rows, columns = out.shape
    level = placement[LEVEL]
    last_x, last_y = int32((width >> level) - 1 << PHASE_BITS), int32((height >> level) - 1 << PHASE_BITS)
    pixels = store[TOPS[level] :].reshape(-1)
    places, phases, squares = room[0], room[1], room[2]
    right_x, right_y = placement[0], placement[3]
    for row in range(rows):
        first_x, first_y = int32(placement[2] + placement[1] * row), int32(placement[5] + placement[4] * row)
        for i in range(columns):
            x = _on_level(add(first_x, multiply(right_x, int32(i))), level, last_x)
            y = _on_level(add(first_y, multiply(right_y, int32(i))), level, last_y)
            places[i] = (y >> PHASE_BITS) * PICTURE_SIDE + (x >> PHASE_BITS)
            phases[i] = (y & PHASES - 1) << 8 | x & PHASES - 1
        for i in range(columns):
            at = uint64(places[i])
            upper = uint16(pixels[at] | pixels[at + uint64(1)] << 8)
            lower = uint16(pixels[at + uint64(PICTURE_SIDE)] | pixels[at + uint64(PICTURE_SIDE + 1)] << 8)
            squares[i] = upper | lower << 16
        for i in range(columns):
            square, across, down = squares[i], uint16(phases[i] & 255), uint32(phases[i] >> 8)
            upper = _between(uint16(square & 255), uint16(square >> 8 & 255), across)
            lower = _between(uint16(square >> 16 & 255), uint16(square >> 24), across)
            mixed = add(multiply(uint32(upper), subtract(uint32(PHASES), down)), multiply(uint32(lower), down))
            places[i] = uint32(mixed + (1 << TO_SAMPLE - 1)) >> TO_SAMPLE
        line = out[row]
        for i in range(columns):
            line[i] = LOGS[places[i]]
