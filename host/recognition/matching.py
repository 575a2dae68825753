"""Elastic matching: each region of a template finds its best place on the probe, and each block within its region.

Templates are matched `LANES` at a time, one in each byte of a vector.
"""

import numpy as np
from numpy import add, bitwise_and, bitwise_xor, int16, minimum, multiply, uint8
from numpy.typing import NDArray

from auricle.golden.kernel import inline, kernel, stage
from auricle.host.recognition.layout import BYTES, COLUMNS, FULL, Mesh
from auricle.host.recognition.vectors import aligned, ones

LANES = 64
CHANCE = 4 * BYTES  # bits in which two unrelated blocks differ
BLOCK_COST = 2  # bits that a block pays for a step from its region's place, along each axis
REGION_COST = 2  # likewise for each squared step of a region, in its blocks' weighted bits
PLACES, AREAS, REGIONS = FULL.places, FULL.regions.sum(axis=1), len(FULL.regions)
WEIGHTS = FULL.regions

Bytes = NDArray[np.uint8]


@kernel
def interleave(bits: Bytes, seen: NDArray[np.bool_]) -> Bytes:
    """Turn `[templates, blocks, BYTES]` into `[batches, blocks, (BYTES + 1) * LANES]`; the last plane masks a block."""
    count, blocks, _ = bits.shape
    batches = -(-count // LANES)
    out = aligned(batches * blocks * (BYTES + 1) * LANES, np.uint8).reshape(batches, blocks, (BYTES + 1) * LANES)
    _interleave(bits.view(np.uint64), seen, np.zeros(2 * LANES, np.uint64), out)
    return out


@stage
def _interleave(bits: NDArray[np.uint64], seen: NDArray[np.bool_], words: NDArray[np.uint64], out: Bytes) -> None:
    for batch in range(len(out)):
        for block in range(out.shape[1]):
            planes = out[batch, block]
            for lane in range(LANES):
                template = min(batch * LANES + lane, len(bits) - 1)
                words[lane], words[LANES + lane] = bits[template, block, 0], bits[template, block, 1]
                planes[BYTES * LANES + lane] = 255 * seen[template, block]
            for byte in range(BYTES):
                half, plane, shift = words[(byte >> 3) * LANES :], planes[byte * LANES :], np.uint64(8 * (byte & 7))
                for lane in range(LANES):
                    plane[lane] = half[lane] >> shift


@kernel
def areas(seen: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Return `[templates, regions]`: the weight of the blocks that lie in the picture."""
    out = np.zeros((len(seen), REGIONS), np.int32)
    for template in range(len(seen)):
        for region in range(REGIONS):
            total = np.int32(0)
            for block in range(len(PLACES)):
                total = add(total, multiply(np.int32(seen[template, block]), np.int32(WEIGHTS[region, block])))
            out[template, region] = total
    return out


@inline
def _four(planes: Bytes, block: Bytes, at: int, lane: int) -> uint8:
    first = at * LANES + lane
    upper = add(ones(bitwise_xor(planes[first], block[at])), ones(bitwise_xor(planes[first + LANES], block[at + 1])))
    third = ones(bitwise_xor(planes[first + 2 * LANES], block[at + 2]))
    return add(upper, add(third, ones(bitwise_xor(planes[first + 3 * LANES], block[at + 3]))))


@inline
def _least_of_three(before: Bytes, at: Bytes, after: Bytes, count: int, out: Bytes) -> None:
    for i in range(count):
        out[i] = minimum(at[i], add(minimum(before[i], after[i]), uint8(BLOCK_COST)))


@stage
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
    room = aligned(3 * mesh.span**2 * LANES, np.uint8).reshape(3, -1)
    sums = aligned(len(mesh.regions) * (mesh.span - 2) ** 2 * LANES, np.int16).reshape(len(mesh.regions), -1)
    out = np.empty((len(batches), len(mesh.regions), LANES), np.int16)
    for index in range(len(batches)):
        _match(probe, mesh, batches[index], room, sums, out[index])
    return out
