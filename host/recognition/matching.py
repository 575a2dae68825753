"""Elastic matching: each region of a template finds its best place on the probe, and each block within its region.

Templates are matched `LANES` at a time, one in each byte of a vector.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy import add, bitwise_and, bitwise_xor, int16, minimum, multiply, uint8
from numpy.typing import NDArray

from auricle.golden.kernel import inline, kernel
from auricle.host.recognition.layout import BYTES, CENTRES, COLUMNS, FULL, PER_EAR, ROWS, UNIT, Mesh

LANES = 64
CHANCE = 4 * BYTES  # bits in which two unrelated blocks differ
BLOCK_COST = 2  # bits that a block pays for a step from its region's place, along each axis
REGION_COST = 2  # likewise for each squared step of a region, in its blocks' weighted bits
PLACES, REACH, ACROSS, DOWN = FULL.places, FULL.span // 2, *PER_EAR

WEIGHTS, AREAS, REGIONS = FULL.regions.T.astype(np.int32, order="C"), FULL.regions.sum(axis=1), len(FULL.regions)

Bytes = NDArray[np.uint8]


@intrinsic
def _ones(_: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def interleave(bits: Bytes, seen: NDArray[np.bool_]) -> Bytes:
    """Turn `[templates, blocks, BYTES]` into `[batches, blocks, (BYTES + 1) * LANES]`; the last plane masks a block."""
    count, blocks, _ = bits.shape
    out = np.zeros((-(-count // LANES), blocks, (BYTES + 1) * LANES), np.uint8)
    for block in range(blocks):
        for template in range(count):
            batch, lane = template >> 6, template & LANES - 1
            for byte in range(BYTES):
                out[batch, block, byte * LANES + lane] = bits[template, block, byte]
            out[batch, block, BYTES * LANES + lane] = 255 * seen[template, block]
    return out


@kernel
def areas(seen: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Return `[templates, regions]`: the weight of the blocks that lie in the picture."""
    out = np.empty((len(seen), REGIONS), np.int32)
    for template in range(len(seen)):
        for region in range(REGIONS):
            out[template, region] = AREAS[region]
        for index in range(len(PLACES)):
            for region in range(0 if seen[template, index] else REGIONS):
                out[template, region] -= WEIGHTS[index, region]
    return out


@inline
def _four(planes: Bytes, block: Bytes, at: int, lane: int) -> uint8:
    first = at * LANES + lane
    upper = add(_ones(bitwise_xor(planes[first], block[at])), _ones(bitwise_xor(planes[first + LANES], block[at + 1])))
    third = _ones(bitwise_xor(planes[first + 2 * LANES], block[at + 2]))
    return add(upper, add(third, _ones(bitwise_xor(planes[first + 3 * LANES], block[at + 3]))))


@inline
def _least_of_three(before: Bytes, at: Bytes, after: Bytes, count: int, out: Bytes) -> None:
    for i in range(count):
        out[i] = minimum(at[i], add(minimum(before[i], after[i]), uint8(BLOCK_COST)))


@kernel(_nrt=False)
def _match(
    probe: Bytes, mesh: Mesh, batch: Bytes, room: Bytes, sums: NDArray[np.int16], out: NDArray[np.int16]
) -> None:
    span, inner = mesh.span, mesh.span - 2
    line, distances, settled, best = span * LANES, room[0], room[1], room[2]
    sums[:] = 0
    for index in range(len(mesh.places)):
        planes, corner = batch[index], mesh.places[index] - span // 2 * mesh.step * (COLUMNS + 1)
        for down in range(span):
            for right in range(span):
                block, target = (
                    probe[corner + (down * COLUMNS + right) * mesh.step],
                    distances[down * line + right * LANES :],
                )
                for lane in range(LANES):
                    upper = add(_four(planes, block, 0, lane), _four(planes, block, 4, lane))
                    target[lane] = add(upper, add(_four(planes, block, 8, lane), _four(planes, block, 12, lane)))
        _least_of_three(distances, distances[line:], distances[2 * line :], inner * line, settled)
        mask = planes[BYTES * LANES :]
        for down in range(inner):
            for right in range(inner):
                around, target = settled[down * line + right * LANES :], best[(down * inner + right) * LANES :]
                for lane in range(LANES):
                    aside = add(minimum(around[lane], around[lane + 2 * LANES]), uint8(BLOCK_COST))
                    target[lane] = bitwise_and(minimum(around[lane + LANES], aside), mask[lane])
        for region in range(len(sums)):
            weight, total = mesh.regions[region, index], sums[region]
            if weight:
                for i in range(len(total)):
                    total[i] = add(total[i], multiply(weight, int16(best[i])))
    for region in range(len(sums)):
        least = out[region]
        least[:] = 1 << 14
        for shift in range(inner * inner):
            down, right = shift // inner - inner // 2, shift % inner - inner // 2
            cost, found = int16(REGION_COST * (down * down + right * right)), sums[region, shift * LANES :]
            for lane in range(LANES):
                least[lane] = minimum(least[lane], add(found[lane], cost))


@kernel
def distances(probe: Bytes, mesh: Mesh, batches: Bytes) -> NDArray[np.int16]:
    """Return `[batches, regions, LANES]`: the weighted count of bits in which each region differs, at its best."""
    room = np.empty((3, mesh.span**2 * LANES), np.uint8)
    sums = np.empty((len(mesh.regions), (mesh.span - 2) ** 2 * LANES), np.int16)
    out = np.empty((len(batches), len(mesh.regions), LANES), np.int16)
    for index in range(len(batches)):
        _match(probe, mesh, batches[index], room, sums, out[index])
    return out


@kernel
def in_place(
    probe: NDArray[np.uint64],
    pose: NDArray[np.int32],
    bits: NDArray[np.uint64],
    seen: NDArray[np.bool_],
    poses: NDArray[np.int32],
) -> NDArray[np.int32]:
    """Return `[templates, regions]`: the weighted agreement with what the probe shows at the same spots of its picture.

    Poses are in `UNIT` of each picture's sides. A spot that an elastic match could not reach adds nothing.
    """
    out = np.zeros((len(bits), REGIONS), np.int32)
    a, b, c, d = np.int64(pose[0]), np.int64(pose[1]), np.int64(pose[3]), np.int64(pose[4])
    area = a * d - b * c
    for template in range(len(bits) if area else 0):
        t = poses[template]
        x, y = t[2] - pose[2], t[5] - pose[5]
        # The template's ear coordinates, to the probe's places.
        across, down = ACROSS * UNIT, DOWN * UNIT
        xu, xv, xo = (
            (d * t[0] - b * t[3]) * across // area,
            (d * t[1] - b * t[4]) * across // area,
            (d * x - b * y) * across // area,
        )
        yu, yv, yo = (
            (a * t[3] - c * t[0]) * down // area,
            (a * t[4] - c * t[1]) * down // area,
            (a * y - c * x) * down // area,
        )
        for index in range(len(PLACES)):
            place = PLACES[index]
            u, v = CENTRES[0, place], CENTRES[1, place]
            column = (xu * u + xv * v + xo * UNIT) // (UNIT * UNIT) + COLUMNS // 2
            row = (yu * u + yv * v + yo * UNIT) // (UNIT * UNIT) + ROWS // 2
            if seen[template, index] and max(abs(row - place // COLUMNS), abs(column - place % COLUMNS)) <= REACH:
                there, block = row * COLUMNS + column, bits[template, index]
                agreed = CHANCE - np.int64(_ones(probe[there, 0] ^ block[0]) + _ones(probe[there, 1] ^ block[1]))
                for region in range(REGIONS):
                    out[template, region] += np.int32(agreed) * WEIGHTS[index, region]
    return out


@kernel
def poorest(agreed: NDArray[np.int32], areas: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return, for each of `[templates, regions]`, what it would score at the level of its template's second poorest region."""
    out, levels = np.zeros_like(agreed), np.empty(REGIONS, np.int32)
    for template in range(len(agreed)):
        count = 0
        for region in range(REGIONS):
            if 2 * areas[template, region] > AREAS[region]:
                level, at = agreed[template, region] * 16 // areas[template, region], count
                while at and levels[at - 1] > level:
                    levels[at] = levels[at - 1]
                    at -= 1
                levels[at] = level
                count += 1
        for region in range(REGIONS if count else 0):
            out[template, region] = max(levels[count // 16], 0) * areas[template, region] // 16
    return out
