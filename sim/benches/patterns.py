"""Test frames. Each is a seeded function of `(rng, height, width)` that needs no picture from outside."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Rng = np.random.Generator


def flat(rng: Rng, height: int, width: int) -> Pixels:
    """One histogram bin takes every pixel, on every clock."""
    return np.full((height, width), rng.integers(256), np.uint8)


def saturated(rng: Rng, height: int, width: int) -> Pixels:
    """Black and white blocks give the largest gradients."""
    side = rng.integers(2, 6)
    blocks = rng.integers(2, size=(height, width), dtype=np.uint8) * np.uint8(255)
    return blocks[np.arange(height)[:, None] // side, np.arange(width) // side]


def checkerboard(rng: Rng, height: int, width: int) -> Pixels:
    """Neighbouring magnitudes tie."""
    y, x = np.indices((height, width)) // rng.integers(1, 5)
    return ((x + y) % 2 * 255).astype(np.uint8)


def stripes(rng: Rng, height: int, width: int) -> Pixels:
    """Stripes along an axis or a diagonal fill single bins of the cell histograms."""
    y, x = np.indices((height, width))
    across, down = [(1, 0), (0, 1), (1, 1), (1, -1)][rng.integers(4)]
    return ((across * x + down * y) // rng.integers(2, 4) % 2 * 255).astype(np.uint8)


def noise(rng: Rng, height: int, width: int) -> Pixels:
    return rng.integers(256, size=(height, width), dtype=np.uint8)


def few_greys(rng: Rng, height: int, width: int) -> Pixels:
    """Histogram bins recur at every short distance, which tests read-after-write forwarding."""
    return rng.choice(rng.integers(256, size=rng.integers(2, 6), dtype=np.uint8), (height, width))


def waves(rng: Rng, height: int, width: int) -> Pixels:
    """Curved contours of varying strength, as in a photo."""
    y, x = np.ogrid[:height, :width]
    surface = sum(np.sin(a * x + phase) * np.cos(b * y + a * x) for a, b, phase in rng.normal(0, 0.3, (4, 3)))
    return np.clip(128 + 45 * surface + rng.integers(-4, 5, (height, width)), 0, 255).astype(np.uint8)


def terraces(rng: Rng, height: int, width: int) -> Pixels:
    """Slabs of texture, each in its own range of greys, put edges inside bands, where removing seams spares them."""
    slabs = int(rng.integers(2, 6))
    texture = (noise, saturated, waves)[rng.integers(3)](rng, height, width)
    return (np.arange(height)[:, None] * slabs // height * (256 // slabs) + texture // (slabs + 1)).astype(np.uint8)


PATTERNS: dict[str, Callable[[Rng, int, int], Pixels]] = {
    pattern.__name__: pattern for pattern in (flat, saturated, checkerboard, stripes, noise, few_greys, waves, terraces)
}
