"""Describe an aligned ear by a block every half cell, keeping only what sets it apart from other ears."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.golden.kernel import inline, kernel
from auricle.host.engines import Engine
from auricle.host.recognition.chainlets import unit
from auricle.host.recognition.fused.channels import Cells, Channel
from auricle.host.recognition.fused.layouts import BLOCK, PITCH, Layout
from auricle.host.recognition.fused.poses import Poses
from auricle.host.recognition.fused.views import Pyramid, streamed
from auricle.host.recognition.method import Arrays

UNIT = 127
"""The length of one channel's block. Blocks are whole numbers, so their products sum exactly in any order."""

_PRIOR_PICTURES = 2  # the synthetic ears' covariance counts as this many of the gallery's pictures
_PRIOR_PEOPLE = 5  # and their mean as this many people
_PRIOR_MEAN = 0.5


@dataclass(frozen=True)
class Sight:
    """What the engine streamed for one ear."""

    layout: Layout
    cells: dict[str, Cells]  # by channel, at four half-cell offsets
    inside: NDArray[np.bool_]  # [rows * columns]: whether a block lies in the picture


def look(engine: Engine, channels: Sequence[Channel], layout: Layout, pyramid: Pyramid, pose: Poses) -> Sight:
    """Stream each channel's view of the ear at `pose`."""
    view = pyramid.view(pose @ layout.placement, layout.size)
    width, height = (side - PITCH for side in layout.size)
    cells = {}
    for channel in channels:
        frame = channel.frame(view)
        frames = np.array([frame[y : y + height, x : x + width] for y in (0, PITCH) for x in (0, PITCH)])
        cells[channel.name] = np.ascontiguousarray(channel.cells(streamed(engine, frames, channel.output)))
    return Sight(layout, cells, pyramid.contains(pose, layout.centres))


def describe(space: Arrays, channels: Sequence[Channel], sight: Sight) -> NDArray[np.int8]:
    """Return `[rows, columns, length]`: the channels side by side, each of length `UNIT`, or 0 outside the picture."""
    blocks = np.empty((len(sight.inside), sum(channel.length for channel in channels)), np.int8)
    first = 0
    for channel in channels:
        projected = _gathered(sight, channel) @ space[f"{channel.name}.whitening"]
        common = space[f"{channel.name}.common"]
        _distinguish(projected, space[f"{channel.name}.centre"], common, sight.inside, first, blocks)
        first += channel.length
    return blocks.reshape(*sight.layout.grid, -1)


def learn_space(channels: Sequence[Channel], synthetic: Sequence[Sight], people: Sequence[Sequence[Sight]]) -> Arrays:
    """Learn each channel's whitening, and the block that different people have in common at each place."""
    sights = [sight for person in people for sight in person]
    layout = synthetic[0].layout
    kept = np.ravel_multi_index(layout.kept, layout.grid)
    space: Arrays = {}
    for channel in channels:
        samples = np.concatenate([_gathered(sight, channel)[kept] for sight in [*synthetic, *sights]])
        votes = np.repeat([_PRIOR_PICTURES / len(synthetic)] * len(synthetic) + [1] * len(sights), len(kept))
        variances, axes = np.linalg.eigh(np.cov(samples.T, aweights=votes))
        whitening = (axes / np.sqrt(variances + 0.02 * variances.mean()))[:, ::-1][:, : channel.length]
        whitening = np.ascontiguousarray(whitening, np.float32)
        centre = (np.average(samples, axis=0, weights=votes) @ whitening).astype(np.float32)

        share = learned_share(len(people))
        mean = (1 - share) * _PRIOR_MEAN * _mean_blocks(synthetic, channel, whitening, centre)
        if share:
            mean += share * _mean_blocks(sights, channel, whitening, centre)
        common = cv2.GaussianBlur(mean.reshape(*layout.grid, -1), (0, 0), 0.5).reshape(mean.shape)
        learned = {"whitening": whitening, "centre": centre, "common": common}
        space |= {f"{channel.name}.{name}": array for name, array in learned.items()}
    return space


def learned_share(people: int) -> float:
    """Tell how far the common blocks are the gallery's own. One person alone has nothing in common with others."""
    return max(people - 1, 0) / (people + _PRIOR_PEOPLE)


def _mean_blocks(
    sights: Sequence[Sight], channel: Channel, whitening: NDArray[np.float32], centre: NDArray[np.float32]
) -> NDArray[np.float32]:
    total = sum(unit(_gathered(sight, channel) @ whitening - centre) * sight.inside[:, None] for sight in sights)
    return np.asarray(total / len(sights), np.float32)


def _gathered(sight: Sight, channel: Channel) -> NDArray[np.float32]:
    cells = sight.cells[channel.name]
    blocks = np.empty((*sight.layout.grid, BLOCK * BLOCK * cells.shape[3]), np.float32)
    _gather(cells.reshape(*cells.shape[:2], -1), blocks)
    return blocks.reshape(len(sight.inside), -1)


@inline
def _inverse_length(vector: NDArray[np.float32]) -> np.float32:
    total = np.float32(1e-12)
    for i in range(len(vector)):
        total += vector[i] * vector[i]
    return np.float32(1) / np.sqrt(total)


@kernel(fastmath=True)
def _gather(cells: NDArray[np.float32], blocks: NDArray[np.float32]) -> None:
    """Interleave the four offsets' cells, `[4, rows, columns * values]`, as blocks of unit length."""
    rows, columns, length = blocks.shape
    span = length // BLOCK
    for row in range(rows):
        for column in range(columns):
            block = blocks[row, column]
            for line in range(BLOCK):
                source = cells[row % 2 * 2 + column % 2, row // 2 + line, column // 2 * (span // BLOCK) :]
                target = block[line * span :]
                for i in range(span):
                    target[i] = source[i]
            scale = _inverse_length(block)
            for i in range(length):
                block[i] *= scale


@kernel(fastmath=True)
def _distinguish(
    projected: NDArray[np.float32],
    centre: NDArray[np.float32],
    common: NDArray[np.float32],
    inside: NDArray[np.bool_],
    first: int,
    blocks: NDArray[np.int8],
) -> None:
    count, length = projected.shape
    for place in range(count):
        block, shared, target = projected[place], common[place], blocks[place, first:]
        for i in range(length):
            block[i] -= centre[i]
        scale = _inverse_length(block)
        for i in range(length):
            block[i] = block[i] * scale - shared[i]
        scale = _inverse_length(block) * np.float32(UNIT * inside[place])
        for i in range(length):
            target[i] = np.int32(np.rint(block[i] * scale))
