"""Propose poses: by sliding the mean ear, at 16 turns and mirrored, over the picture; and from the picture's frame."""

import numpy as np
from numpy import maximum
from numpy.typing import NDArray

from auricle.golden.contract.formats import EVIDENCE, FACTOR, POSE, RECIPROCAL, SUM
from auricle.golden.contract.streams import BINS, CELL
from auricle.golden.filters import FILTERS, SLIDER
from auricle.golden.kernel import inline, stage
from auricle.golden.stages.choose import PRIOR, SCORE, SLOTS, insert
from auricle.golden.stages.correlate import correlate

SCALES = 10
LARGE_SCALES = 6
SIZES = np.rint(FACTOR.one * 2 ** (-np.arange(SCALES) / 3)).astype(np.int32)
"""The ear's height at each scale, as a share of the picture's longer side."""
PER_SCALE = EVIDENCE.one // 4  # a small ear has more places to turn up by chance, so it needs more evidence
UPRIGHT = EVIDENCE.one  # the head start of an ear within 45° of upright

_ANGLES = 2 * np.pi * np.arange(FILTERS) / (FILTERS // 2)
_SIDES = np.repeat([1, -1], FILTERS // 2)
_ENTRIES = [np.cos(_ANGLES) * _SIDES, -np.sin(_ANGLES), np.sin(_ANGLES) * _SIDES, np.cos(_ANGLES)]
TURNS = np.rint(FACTOR.one * np.transpose(_ENTRIES)).astype(np.int32)
"""Each filter's pose `(a, b, c, d)` for an ear of unit height: right ears turning clockwise, then left ears."""
TURN_PRIORS = np.where(np.cos(_ANGLES) > 0.7, UPRIGHT, 0).astype(np.int32)


def _framings(lying: bool) -> list[list[float]]:
    """Return poses in shares of the picture's width and height: a whole ear that fills it, then an ear's rear half."""
    poses = []
    for across, centre in ((1.7, 0.0), (3.1, 0.45)):
        for up in (1, -1):
            for side in (1, -1):
                narrow, long = [side * across, 0, 0.5 + side * centre], [0, up * 0.97, 0.5]
                poses.append(long + narrow if lying else narrow + long)
    return poses


FRAMINGS = np.rint(FACTOR.one * np.array([_framings(False), _framings(True)])).astype(np.int32)
TIGHT, STRIP = 11, 7  # sixteenths of its length, under which a picture is narrow enough for each half of the framings
FRAMED = EVIDENCE.most  # a framing always gets its turn

SPAN = SLIDER.rows
CELL_SIZE = round(RECIPROCAL.one * CELL / SLIDER.ear)  # in ear heights
FACTOR_BITS, POSE_BITS, RECIPROCAL_BITS = FACTOR.fraction, POSE.fraction, RECIPROCAL.fraction
TO_EVIDENCE = SUM.fraction - EVIDENCE.fraction


@inline
def scale_height(width: int, height: int, scale: int) -> int:
    """Return the ear's height at a scale, as an entry of a pose."""
    return max(width, height) * SIZES[scale] >> FACTOR_BITS - POSE_BITS


@inline
def cells_over(side: int, ear: int) -> int:
    """Count the cells that cover so many pixels at the scale of an ear, with three more for an ear that is cut off."""
    cell = ear * CELL_SIZE >> RECIPROCAL_BITS
    count, covered = SPAN, (SPAN - 3) * cell + (cell >> 1)
    while covered < side << POSE_BITS:
        count += 1
        covered += cell
    return count


@stage
def slide(
    features: NDArray[np.int16],
    weights: NDArray[np.int16],
    scene: NDArray[np.int32],
    scale: int,
    sums: NDArray[np.int32],
    candidate: NDArray[np.int32],
    ranked: NDArray[np.int32],
    count: int,
) -> int:
    """Offer the best filter at each place, in raster order, to a list of `count`; return the list's new length.

    `features` are of the view at the pose `scene`. `sums` and `candidate` are room.
    """
    rows, columns, _ = features.shape
    ear, inputs, run = scene[0], features.reshape(-1), SPAN * BINS
    cell = ear * CELL_SIZE >> RECIPROCAL_BITS
    for row in range(rows - SPAN + 1):
        for column in range(columns - SPAN + 1):
            for lane in range(FILTERS):
                sums[lane] = TURN_PRIORS[lane] << TO_EVIDENCE
            for line in range(SPAN):
                correlate(
                    inputs[((row + line) * columns + column) * BINS :], run, weights[line * run * FILTERS :], sums
                )
            peak = sums[0]
            for lane in range(FILTERS):
                peak = maximum(peak, sums[lane])
            score = min(max(peak >> TO_EVIDENCE, -FRAMED >> 1), FRAMED >> 1) - scale * PER_SCALE
            if count == SLOTS and score <= ranked[SLOTS - 1, SCORE]:
                continue  # the list would drop it
            best = 0
            while sums[best] < peak:
                best += 1
            for axis in range(2):
                candidate[3 * axis] = ear * TURNS[best, 2 * axis] >> FACTOR_BITS
                candidate[3 * axis + 1] = ear * TURNS[best, 2 * axis + 1] >> FACTOR_BITS
            candidate[2] = scene[2] + ((2 * column + SPAN - columns) * cell >> 1)
            candidate[5] = scene[5] + ((2 * row + SPAN - rows) * cell >> 1)
            candidate[SCORE] = score
            candidate[PRIOR] = TURN_PRIORS[best] - scale * PER_SCALE
            count = insert(candidate, ranked, count)
    return count


@stage
def frame(width: int, height: int, candidate: NDArray[np.int32], ranked: NDArray[np.int32]) -> int:
    """Start a list with the poses that a tight crop suggests, and return its length. `candidate` is room."""
    narrow, long, lying = min(width, height), max(width, height), int(width > height)
    framings = 8 if 16 * narrow < STRIP * long else 4 if 16 * narrow < TIGHT * long else 0
    count = 0
    for index in range(framings):
        for entry in range(6):
            side = width if entry < 3 else height
            candidate[entry] = side * FRAMINGS[lying, index, entry] >> FACTOR_BITS - POSE_BITS
        candidate[SCORE] = FRAMED
        candidate[PRIOR] = UPRIGHT if FRAMINGS[lying, index, 4] > 0 else 0
        count = insert(candidate, ranked, count)
    return count
