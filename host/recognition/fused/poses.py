"""Poses: 3×3 affine maps from ear coordinates to a picture's.

Ear coordinates are in ear heights from the centre of an upright right ear, with x toward the face and y down.
A picture's coordinates are in pixels from its top left corner, so the first pixel's centre is (0.5, 0.5).
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.golden.kernel import kernel

Poses = NDArray[np.float64]
"""`[..., 3, 3]`."""

MIRROR = np.diag([-1.0, 1.0, 1.0])


def moved(changes: ArrayLike) -> Poses:
    """Make poses of `[6]` or `[n, 6]` changes: right, down, turn in radians, log of scale, log of width, shear."""
    right, down, turn, scale, width, shear = np.asarray(changes, np.float64).T
    cos, sin, stretch = np.exp(scale) * np.cos(turn), np.exp(scale) * np.sin(turn), np.exp(width)
    zero = np.zeros_like(right)
    entries = [cos * stretch, cos * shear - sin, right, sin * stretch, sin * shear + cos, down, zero, zero, zero + 1]
    return np.array(entries).T.reshape(*right.shape, 3, 3)


def placed(across: float, along: float, left: float, top: float) -> Poses:
    """Scale x by `across` and y by `along`, and put the origin at (`left`, `top`)."""
    return np.array([[across, 0, left], [0, along, top], [0, 0, 1]], np.float64)


@kernel
def distinct(poses: Poses, apart: float, most: int) -> NDArray[np.intp]:
    """Pick up to `most` poses, in order, whose outlines lie `apart` ear heights from those already picked."""
    picked, count = np.empty(most, np.intp), 0
    for index in range(len(poses)):
        free = count < most
        for earlier in picked[:count]:
            pose, other, distance = poses[index], poses[earlier], 0.0
            for axis in range(2):
                # The furthest that the ear's top, bottom, front or back moves along this axis.
                turned = max(0.3 * abs(pose[axis, 0] - other[axis, 0]), 0.5 * abs(pose[axis, 1] - other[axis, 1]))
                distance = max(distance, turned + abs(pose[axis, 2] - other[axis, 2]))
            free &= distance > apart * math.sqrt(other[0, 1] ** 2 + other[1, 1] ** 2)
        if free:
            picked[count] = index
            count += 1
    return picked[:count]


def heights(poses: Poses) -> NDArray[np.float64]:
    """Return the ear's height in pixels."""
    return np.hypot(poses[..., 0, 1], poses[..., 1, 1])


def is_mirrored(pose: Poses) -> bool:
    """Tell a left ear from a right one."""
    return bool(pose[0, 0] * pose[1, 1] < pose[0, 1] * pose[1, 0])


def lattice(rows: int, columns: int, pitch: float, first: float) -> NDArray[np.float64]:
    """Return the points `[3, rows * columns]` of a square grid, in raster order, starting at (`first`, `first`)."""
    y, x = np.indices((rows, columns)).reshape(2, -1) * pitch + first
    return np.stack([x, y, np.ones_like(x)])


def pinna(points: NDArray[np.float64], half_width: float, half_height: float) -> NDArray[np.float64]:
    """Weigh `[..., 3, n]` points in ear coordinates: 1 inside a leaning ellipse, fading to 0 across its edge."""
    x, y = points[..., 0, :], points[..., 1, :]
    return np.clip((1.15 - np.hypot((x - 0.12 * y) / half_width, y / half_height)) / 0.3, 0, 1)
