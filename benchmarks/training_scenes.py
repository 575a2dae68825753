"""The synthetic pictures from which the reader's filters and the recogniser's prior are learned."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.golden.contract.formats import POSE
from auricle.host.synthetic.clutter import scenery
from auricle.host.synthetic.snapshots import SIDE, snapshot

Poses = NDArray[np.float64]
"""`[..., 3, 3]`: maps from ear coordinates to a picture's."""

MIRROR = np.diag([-1.0, 1.0, 1.0])


class Scene(NamedTuple):
    picture: NDArray[np.uint8]
    pose: Poses | None  # of its ear


def moved(changes: ArrayLike) -> Poses:
    """Make poses of `[n, 6]` changes: right, down, turn in radians, log of scale, log of width, shear."""
    right, down, turn, scale, width, shear = np.asarray(changes, np.float64).T
    cos, sin, stretch = np.exp(scale) * np.cos(turn), np.exp(scale) * np.sin(turn), np.exp(width)
    zero = np.zeros_like(right)
    entries = [cos * stretch, cos * shear - sin, right, sin * stretch, sin * shear + cos, down, zero, zero, zero + 1]
    return np.array(entries).T.reshape(-1, 3, 3)


def fixed(poses: Poses) -> NDArray[np.int32]:
    """Return `[n, 8]` of the reader's candidates."""
    entries = np.clip(np.rint(poses[:, :2].reshape(-1, 6) * POSE.one), -POSE.most, POSE.most)
    return np.pad(entries.astype(np.int32), ((0, 0), (0, 2)))


def floating(candidates: NDArray[np.int32]) -> Poses:
    poses = np.tile(np.eye(3), (len(candidates), 1, 1))
    poses[:, :2] = candidates[:, :6].reshape(-1, 2, 3) / POSE.one
    return poses


def without_ear(number: int) -> Scene:
    return Scene(scenery(SIDE, np.random.default_rng([1, number])), None)


def with_ear(number: int) -> Scene:
    """Frame a snapshot as it is, tightly, as a strip of its rear half, or among scenery; at any size."""
    random = np.random.default_rng([2, number])
    picture, pose = snapshot(number // 2, number % 2)
    kind = random.choice(["whole", "tight", "strip", "among"], p=[0.35, 0.25, 0.1, 0.3])
    left, top, right, bottom = 0, 0, SIDE, SIDE
    if kind == "among":
        radius = np.hypot(*((np.indices(picture.shape) - SIDE / 2) / [[[95]], [[75]]]))
        opacity = np.clip((random.uniform(1, 1.6) - radius) * 5, 0, 1)
        picture = (picture * opacity + (1 - opacity) * scenery(SIDE, random)).astype(np.uint8)
    elif kind != "whole":
        reach = {
            "tight": ((0.27, 0.47, 0.25, 0.47), (0.6, 0.7, 0.6, 0.7)),
            "strip": ((0.24, 0.4, 0, 0.36), (0.34, 0.54, 0.1, 0.54)),
        }
        sides = random.uniform(*reach[kind]) * [-1, -1, 1, 1] * np.tile(pose.diagonal()[:2], 2)
        left, top, right, bottom = (np.tile(pose[:2, 2], 2) + sides).astype(int)
    zoom = np.exp(random.uniform(-0.3 if kind == "strip" else -1, 0.25))
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    picture = cv2.resize(picture[top:bottom, left:right], None, fx=zoom, fy=zoom, interpolation=method)
    return Scene(picture, np.array([[zoom, 0, -left * zoom], [0, zoom, -top * zoom], [0, 0, 1]]) @ pose)
