"""Discount what a stamp, a guide or a wall in both pictures may explain: it stays at one spot of the picture.

So may an ear, but that agrees all over. So three quarters of what stays in place, beyond the level of the template's
poorest regions, is *likely* backdrop; unless both pictures are cut to the ear, and so move with it. The less clearly
the pictures show ears, the less of what stays in place is *sure*: a round seal passes for the rim of a faint one.
"""

import numpy as np
from numpy import add, int32, multiply, uint64
from numpy.typing import NDArray

from auricle.golden.contract.formats import EVIDENCE
from auricle.golden.kernel import inline, kernel
from auricle.host.recognition.layout import CENTRES, COLUMNS, FULL, PER_EAR, ROWS, UNIT
from auricle.host.recognition.matching import AREAS, CHANCE, PLACES, REGIONS, WEIGHTS
from auricle.host.recognition.vectors import ones

KEPT = np.array([*CENTRES[:2, PLACES], *np.divmod(PLACES, COLUMNS)[::-1]])  # ear coordinates, column and row
REACH, ACROSS, DOWN = FULL.span // 2, *(places * UNIT for places in PER_EAR)
CLEAR = 16  # the clarity of two pictures that plainly show ears
UNTIL_PLAIN = 5 * EVIDENCE.one // 2  # from convincing evidence to that of a plain ear
UNIT_BITS, NOWHERE = UNIT.bit_length() - 1, -1


@inline
def _same_spots(pose: NDArray[np.int32], other: NDArray[np.int32], out: NDArray[np.int64]) -> None:
    """Find the probe's place under each of a template's blocks, if an elastic match can reach it."""
    a, b, c, d = np.int64(pose[0]), np.int64(pose[1]), np.int64(pose[3]), np.int64(pose[4])
    area, x, y = (a * d - b * c) or 1, other[2] - pose[2], other[5] - pose[5]
    xu, xv = (d * other[0] - b * other[3]) * ACROSS // area, (d * other[1] - b * other[4]) * ACROSS // area
    yu, yv = (a * other[3] - c * other[0]) * DOWN // area, (a * other[4] - c * other[1]) * DOWN // area
    left, top = (d * x - b * y) * ACROSS // area * UNIT, (a * y - c * x) * DOWN // area * UNIT
    for block in range(len(PLACES)):
        u, v = KEPT[0, block], KEPT[1, block]
        column = (xu * u + xv * v + left >> 2 * UNIT_BITS) + COLUMNS // 2
        row = (yu * u + yv * v + top >> 2 * UNIT_BITS) + ROWS // 2
        near = max(abs(column - KEPT[2, block]), abs(row - KEPT[3, block])) <= REACH
        out[block] = row * COLUMNS + column if near else NOWHERE


@inline
def _poorest(agreed: NDArray[np.int32], areas: NDArray[np.int32]) -> int:
    """Return, in sixteenths of a bit, the third poorest region's agreement; or a poorer one's if few are seen."""
    first = second = third = 16 * CHANCE
    count = 0
    for region in range(REGIONS):
        if 2 * areas[region] > AREAS[region]:
            level = max(agreed[region], 0) * 16 // areas[region]
            first, second, third = min(first, level), min(second, max(first, level)), min(third, max(second, level))
            count += 1
    return (0, first, second, third)[min((count + 12) // 12, 3) if count else 0]


@kernel
def clarities(theirs: NDArray[np.int64], own: int, moving: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Rate each pair from 0 to `CLEAR`, given by how much each picture's evidence is more than convincing."""
    out = np.empty_like(theirs)
    for at in range(len(out)):
        rising = min(max((theirs[at] + own) // 2 * CLEAR // UNTIL_PLAIN, 0), CLEAR)
        out[at] = (max(theirs[at], own) >= 0) * CLEAR if moving[at] else rising
    return out


@kernel
def discounted(
    agreed: NDArray[np.int32],
    areas: NDArray[np.int32],
    probe: NDArray[np.uint64],
    pose: NDArray[np.int32],
    bits: NDArray[np.uint64],
    seen: NDArray[np.bool_],
    poses: NDArray[np.int32],
    moving: NDArray[np.bool_],
    clarity: NDArray[np.int64],
) -> NDArray[np.int32]:
    """Turn `agreed[templates, regions]` into `[2, templates, regions]`: what is likely the ear's, and what is sure."""
    out = np.stack((agreed, agreed))
    spots, blocks = np.empty(len(PLACES), np.int64), np.empty(len(PLACES), np.int16)
    for template in range(len(bits)):
        if moving[template] and clarity[template] == CLEAR:
            continue
        _same_spots(pose, poses[template], spots)
        for block in range(len(PLACES)):
            blocks[block] = 0
            if spots[block] != NOWHERE and seen[template, block]:
                spot = uint64(spots[block])
                differing = ones(probe[spot, 0] ^ bits[template, block, 0]) + ones(
                    probe[spot, 1] ^ bits[template, block, 1]
                )
                blocks[block] = CHANCE - np.int64(differing)
        level = _poorest(agreed[template], areas[template])
        for region in range(REGIONS):
            total = int32(0)
            for block in range(len(PLACES)):
                total = add(total, multiply(int32(blocks[block]), int32(WEIGHTS[region, block])))
            still = max(min(total, agreed[template, region]), 0)
            likely = 0 if moving[template] else max(still - level * areas[template, region] // 16, 0) * 3 // 4
            out[0, template, region] -= likely
            out[1, template, region] -= still - (still - likely) * clarity[template] // CLEAR
    return out
