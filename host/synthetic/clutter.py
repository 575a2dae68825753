"""Seeded scenes that hold no ear."""

import cv2
import numpy as np
from numpy.typing import NDArray


def clutter(size: tuple[int, int], random: np.random.Generator) -> NDArray[np.uint8]:
    """Draw overlapping discs, bars and arcs over noise of several scales."""
    width, height = size
    scene = np.full((height, width), random.uniform(40, 180), np.float32)
    for _ in range(90):
        centre = (int(random.integers(width)), int(random.integers(height)))
        axes = tuple(int(axis) for axis in width * 0.25 * random.uniform(0.1, 1, 2) ** 2 + 2)
        turn, grey, kind = random.uniform(0, 360), random.uniform(10, 220), random.integers(3)
        if kind == 0:
            cv2.fillConvexPoly(scene, cv2.boxPoints((centre, axes, turn)).astype(np.int32), grey)
        else:
            cv2.ellipse(scene, centre, axes, turn, 0, 360 if kind == 1 else 200, grey, -1 if kind == 1 else 3)
    for grain in (4, 16, 64):
        scene += 10 * cv2.resize(
            random.standard_normal((grain, grain), np.float32), size, interpolation=cv2.INTER_CUBIC
        )
    return np.clip(cv2.GaussianBlur(scene, (0, 0), 1), 0, 255).astype(np.uint8)
