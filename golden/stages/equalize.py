"""Histogram equalisation."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from auricle.golden.kernel import inline, kernel

LEVELS = 256
FRACTION = 48  # bits of the reciprocal that saves 255 divisions
TALLIES = 4
"""Neighbouring pixels, often equal, count in separate histograms so that one need not wait for the other."""


@inline
def _count(pixels: NDArray[np.uint8], counts: NDArray[np.uint32]) -> None:
    counts.fill(0)
    for word in range(len(pixels) // 8):
        for byte in range(8):
            counts[byte % TALLIES, pixels[uint64(8 * word + byte)]] += 1


@inline
def _look_up(pixels: NDArray[np.uint8], table: NDArray[np.uint8], words: NDArray[uint64]) -> None:
    for word in range(len(words)):
        eight = uint64(0)
        for byte in range(8):
            eight |= uint64(table[pixels[uint64(8 * word + byte)]]) << uint64(8 * byte)
        words[word] = eight


@kernel
def equalize(frames: NDArray[np.uint8], out: NDArray[np.uint8]) -> None:
    """Map each level of each frame to `floor(255 * cdf / pixels)`, where `cdf` counts the pixels at or below it."""
    counts = np.empty((TALLIES, LEVELS + 8), np.uint32)  # 8 spare: a level's counters fall in different cache sets
    table = np.empty(LEVELS, np.uint8)
    for index in range(len(frames)):
        pixels = frames[index].ravel()
        _count(pixels, counts)
        cdf, scale = 0, (255 << FRACTION) // len(pixels) + 1
        for level in range(LEVELS):
            for tally in range(TALLIES):
                cdf += counts[tally, level]
            nearly = cdf * scale >> FRACTION  # exact, or one too many
            table[level] = nearly - (nearly * len(pixels) > 255 * cdf)
        _look_up(pixels, table, out[index].ravel().view(uint64))
