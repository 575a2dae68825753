"""Seeded scenes that hold no ear."""

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.host.synthetic.canvas import Field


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


def scenery(side: int, random: np.random.Generator) -> NDArray[np.uint8]:
    """Draw a square of things that a search may mistake for an ear: folds, hair or clutter, or patches of two."""

    def one() -> Field:
        draw = (_folds, _folds, _fibres, None)[random.integers(4)]
        return draw(side, random) if draw else clutter((side, side), random).astype(np.float32)

    scene = one()
    if random.random() < 0.6:
        patches = np.clip(_swell(side, random.integers(3, 7), random) * random.uniform(3, 40) + 0.5, 0, 1)
        scene += patches * (one() - scene)
    grain = random.standard_normal(scene.shape, np.float32) * random.uniform(0, 3)
    return np.clip(cv2.GaussianBlur(scene, (0, 0), random.uniform(0.5, 1.5)) + grain, 0, 255).astype(np.uint8)


def _swell(side: int, grain: int | np.integer, random: np.random.Generator) -> Field:
    coarse = random.standard_normal((grain, grain), np.float32)
    return np.asarray(cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC))


def _folds(side: int, random: np.random.Generator) -> Field:
    """Light a relief of nested ridges and hollows."""
    relief = _swell(side, random.integers(3, 9), random) * random.uniform(2, 14)
    albedo = 1 + _swell(side, random.integers(3, 40), random) * random.uniform(0, 0.12)
    for _ in range(random.integers(4, 40)):
        centre, turn = random.integers(side, size=2).tolist(), random.uniform(0, 360)
        axes = 0.4 * side * random.uniform(0.15, 1) ** 2 * random.uniform(0.4, 1, 2) + 3
        for depth in range(random.integers(1, 4)):
            shape, softness = np.zeros_like(relief), (2 * int(random.integers(1, 9)) + 1,) * 2
            sweep, width = min(360, random.uniform(100, 500)), int(random.integers(2, 14))
            radii = (axes * 0.7**depth).astype(int).tolist()
            cv2.ellipse(shape, centre, radii, turn, 0, sweep, 1, -1 if random.random() < 0.4 else width)
            relief += cv2.blur(cv2.blur(shape, softness), softness) * random.normal(0, 0.7 * softness[0])
            if random.random() < 0.25:
                albedo += shape * (random.uniform(0.15, 1.4) - albedo)
    slope_x, slope_y = (cv2.Sobel(relief, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    facing = np.maximum(1 - random.normal(0, 0.6) * slope_x - random.normal(0, 0.6) * slope_y, 0)
    lamp, buried = random.uniform(0.2, 0.9), np.maximum(cv2.blur(relief, (15, 15)) - relief, 0)
    scene = albedo * (1 - lamp + lamp * facing / np.sqrt(1 + slope_x**2 + slope_y**2))
    scene /= 1 + buried * random.uniform(0, 0.2)
    return (scene * (random.uniform(60, 160) / scene.mean())).astype(np.float32)


def _fibres(side: int, random: np.random.Generator) -> Field:
    """Draw wavy hair."""
    strands = cv2.blur(random.standard_normal((side, side), np.float32), random.integers((1, 3), (7, 60)).tolist())
    waves = int(random.integers(3, 7))
    sway = random.uniform(3, 120 / waves)
    y, x = (axis + sway * _swell(side, waves, random) for axis in np.indices(strands.shape, np.float32))
    wavy = cv2.remap(strands / strands.std(), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    brightness = np.exp(wavy * random.uniform(0.03, 0.3) + 0.3 * _swell(side, 5, random)) * random.uniform(30, 130)
    return brightness.astype(np.float32)
