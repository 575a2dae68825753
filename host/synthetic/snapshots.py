"""Seeded synthetic ears under any light, turn of the head, surroundings and focus. The prior learns from these."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.host.synthetic.anatomy import ANATOMY, draw_relief, draw_shape, spline
from auricle.host.synthetic.canvas import Canvas, Curve, Field, ramp
from auricle.host.synthetic.clutter import clutter

Random = np.random.Generator

SIDE = 288
_CANVAS = Canvas(SIDE, SIDE, 160.0)
_SEED = 7919  # not the seed of the demo's and the tests' people
_LANDMARKS = ("outline", "helix", "antihelix", "inferior_crus", "antitragus")  # a turned head hides what lies deeper


class _Head(NamedTuple):
    curves: dict[str, Curve]
    relief: Field
    pinna: Field
    canal: Field
    albedo: Field


def snapshot(person: int, picture: int = 0) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """Draw a right ear, and give its pose as a 3×3 matrix: the affine map that best fits the common anatomy to it."""
    head, camera = _head(person), np.random.default_rng([_SEED, person, 1, picture])
    tone = float(camera.uniform(0.35, 0.8))
    skin = _lit(head, camera) * tone
    scene = head.pinna * skin + (1 - head.pinna) * _surroundings(head, skin, tone, camera)
    for chance, cover in ((0.35, _guide), (0.12, _earring), (0.3, _stray_hair)):
        if camera.random() < chance:
            scene = cover(head, scene, tone, camera)
    scene, pose = _from_aside(head, scene, camera)

    scene = _CANVAS.blur(scene, 0.002 + (camera.uniform(0, 0.018) if camera.random() < 0.3 else 0))
    scene = np.maximum(scene, 1e-3) ** float(camera.uniform(0.7, 1.4))
    scene *= float(camera.uniform(60, 190) / scene[head.pinna > 0.5].mean())
    grain = cv2.GaussianBlur(camera.standard_normal(scene.shape, np.float32), (0, 0), 0.7)
    return np.clip(scene + grain * float(camera.uniform(0.5, 4)), 0, 255).astype(np.uint8), pose


@lru_cache(maxsize=8)
def _head(person: int) -> _Head:
    """Vary the anatomy more than `ear` does: its proportions, its folds' heights, and small bumps."""
    traits, canvas = np.random.default_rng([_SEED, person, 0]), _CANVAS
    curves = draw_shape(traits)
    waves, phases = traits.normal(0, 1, (2, 12)) * np.repeat([3, 6, 11], 4), traits.uniform(0, 2 * np.pi, 12)
    amplitudes = traits.normal(0, 1, (12, 2)) * np.repeat([0.012, 0.008, 0.004], 4)[:, None]
    lobe, bowl = traits.uniform(0.7, 1.25), traits.uniform(0.72, 1.08)
    for curve in curves.values():
        curve[:] += np.sin(curve @ waves + phases) @ amplitudes
        curve[:, 1] += np.maximum(curve[:, 1] - 0.22, 0) * (lobe - 1)
        from_canal = curve - (0.15, 0.05)
        curve[:] -= from_canal * (1 - bowl) * np.exp(-(from_canal**2).sum(axis=1, keepdims=True) / 0.058) * (1, 0.5)
    curves["helix"] *= traits.uniform((0.8, 0.86), (1.08, 1.06))
    curves["antihelix"][:, 0] += traits.normal(0, 0.015)

    relief, pinna, canal = draw_relief(canvas, curves, traits, spread=0.33)
    fold = canvas.ridge(curves["antihelix"][:-8], traits.uniform(0.025, 0.05)) * (
        1 - canvas.area(curves["concha"], 0.008)
    )
    rim = (curves["helix"] + curves["outline"][: len(curves["helix"])])[4:] / 2
    relief += pinna * fold * float(traits.uniform(0, 0.03))
    relief += pinna * canvas.ridge(rim, traits.uniform(0.02, 0.04)) * float(traits.uniform(0, 0.025))
    relief += pinna * canvas.blur(canvas.texture(traits.normal(0, 0.0035, (20, 20)), 1.3), 0.02)
    relief += canvas.blur(canvas.texture(traits.normal(0, 0.0025 * traits.random(), (32, 32)), 1.3), 0.008)
    if traits.random() < 0.3:  # the creases of age, in front of the ear and across the lobe
        creases = canvas.texture(cv2.blur(traits.normal(0, 0.012 * traits.random(), (80, 80)), (1, 11)), 1.3)
        relief += creases * ramp(canvas.x + 0.4 * canvas.y, 0.1, 0.3)
    albedo = 1 + canvas.texture(traits.normal(0, 0.015, (48, 48)), 1.3)
    albedo += canvas.texture(traits.normal(0, 0.02, (12, 12)), 1.3)
    return _Head(curves, canvas.blur(relief, traits.uniform(0.001, 0.007)), pinna, canal, albedo)


def _lit(head: _Head, camera: Random) -> Field:
    """Mix diffuse light, of which hollows get less, with one lamp that casts shadows."""

    def some(least: float, most: float) -> float:
        return float(camera.uniform(least, most))

    canvas, relief = _CANVAS, head.relief * some(0.8, 1.5)
    slope_x, slope_y = (cv2.Sobel(relief, cv2.CV_32F, *order, scale=canvas.unit / 8) for order in ((1, 0), (0, 1)))
    level = 1 / np.sqrt(1 + slope_x**2 + slope_y**2)
    spread = camera.choice([0.15, 0.5, 0.9])
    sideways, upward = camera.normal([0, -spread / 2], spread).tolist()
    aside = max(float(np.hypot(sideways, upward)), 1e-3)
    facing = np.maximum((1 - sideways * slope_x - upward * slope_y) * level / (1 + aside**2) ** 0.5, 0)

    overhang = np.zeros_like(relief)
    for reach in (0.015, 0.035, 0.07, 0.11):
        toward = np.array([[1, 0, -sideways], [0, 1, -upward]]) * [1, 1, reach * canvas.unit / aside]
        beyond = cv2.warpAffine(relief, toward, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
        overhang = np.maximum(overhang, beyond - relief - reach / aside)
    lamp = some(0, 0.8)
    shone = lamp * (1 - canvas.blur(ramp(overhang, 0, 0.01), some(0.005, 0.03)))
    buried = np.maximum(canvas.blur(relief, 0.025) - relief, 0) * some(5, 30)
    buried += np.maximum(canvas.blur(relief, 0.07) - relief, 0) * some(0, 18)

    light = (1 - lamp) * (0.75 + 0.25 * level) / (1 + buried)
    light += shone * (facing * (1 + aside**2) ** 0.25 / (1 + 0.3 * buried) + some(0, 0.25) * facing ** some(8, 40))
    light *= (1 + some(0, 2) * head.relief) * (1 - some(0.3, 0.9) * head.canal) * head.albedo
    return 0.75 * light + 0.25 * canvas.blur(light, 0.012)  # skin scatters light under its surface


def _over(scene: Field, opacity: Field, cover: Field | float) -> Field:
    return (scene + opacity * (cover - scene)).astype(np.float32)


def _surroundings(head: _Head, skin: Field, tone: float, camera: Random) -> Field:
    """Draw the neck, usually hair, and sometimes the room behind the head."""
    canvas = _CANVAS
    scene = skin * (1 - float(camera.uniform(0, 0.5)) * ramp(canvas.x, 0.3, -0.3))
    if camera.random() < 0.8:
        strands = cv2.blur(camera.standard_normal(skin.shape, np.float32), camera.integers((1, 5), (4, 40)).tolist())
        turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), camera.normal(0, 40), 1)
        strands = cv2.warpAffine(strands / strands.std(), turn, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
        hairline = head.curves["hairline"] * camera.uniform(0.8, 1.35) + camera.normal(0, 0.05, 2)
        scalp = canvas.area(np.vstack([hairline, [[-4, 2], [-4, -4], [4, -4], [4, 0.1]]]), camera.uniform(0.01, 0.08))
        hair = 1.1 * tone * camera.uniform(0.05, 1) ** 1.5 * (1 + camera.uniform(0.05, 0.3) * strands)
        scene = _over(scene, ramp(scalp * (1 + 0.15 * strands), 0.1, 0.9), hair)
    if camera.random() < 0.3:
        behind = ramp(canvas.x + camera.normal(0, 0.3) * canvas.y + camera.uniform(0, 0.5), 0.01, -0.01)
        room = clutter((SIDE, SIDE), camera) * np.float32(1 / 255) if camera.random() < 0.5 else camera.random()
        scene = _over(scene, behind, room)
    return scene


def _guide(head: _Head, scene: Field, tone: float, camera: Random) -> Field:
    """Show the ear through an oval opening, which may hide its rim."""
    x, y = _CANVAS.x - camera.normal(0.03, 0.04), _CANVAS.y - camera.normal(0, 0.03)
    radius = np.hypot((x - camera.normal(0, 0.25) * y) / camera.uniform(0.3, 0.55), y / camera.uniform(0.52, 0.7))
    scene = _over(scene, (1 - head.pinna) * camera.uniform(0, 0.9) * ramp(_CANVAS.x, 0.2, -0.1), 0)
    guide = camera.uniform(0.5, 1) * (1 + camera.uniform(0, 0.12) * np.sin(radius * camera.uniform(5, 30)))
    return _over(scene, ramp(radius, 0.98, 1.02) * (1 - head.pinna * (camera.random() < 0.6)), guide)


def _earring(head: _Head, scene: Field, tone: float, camera: Random) -> Field:
    stud = ramp(np.hypot(_CANVAS.x - 0.07, _CANVAS.y - camera.uniform(0.36, 0.45)), 0.045, 0.03)
    return _over(scene, stud, camera.random())


def _stray_hair(head: _Head, scene: Field, tone: float, camera: Random) -> Field:
    hair, root = np.zeros(scene.shape, np.uint8), camera.uniform((-0.5, -0.9), (0.5, -0.55))
    fall = camera.normal(1.7, 0.6) + camera.normal(0, 0.8) * np.linspace(0, 1, 8)
    for _ in range(camera.integers(3, 60)):
        angles = fall + camera.normal(0, 0.15)
        steps = np.stack([np.cos(angles), np.sin(angles)], axis=1) * camera.uniform(0.02, 0.09)
        strand = _CANVAS.pixels(root + camera.normal(0, 0.12, 2) + steps.cumsum(axis=0))
        cv2.polylines(hair, [strand], False, int(camera.integers(100, 256)), 1, cv2.LINE_AA, Canvas.SUBPIXEL_BITS)
    return _over(scene, hair * np.float32(1 / 255), tone * camera.uniform(0.05, 0.9))


def _from_aside(head: _Head, scene: Field, camera: Random) -> tuple[Field, NDArray[np.float64]]:
    """Shift each point by its height, as a turn of the head does, and fit the pose to where the curves then lie.

    Where two points land on one pixel, the higher hides the lower.
    """
    right, down = camera.normal(0, (0.6, 0.2)).tolist()
    height = _CANVAS.blur(head.relief, 0.006) * _CANVAS.unit
    height -= height[head.pinna > 0.5].mean()
    met, step = np.full_like(height, height.min()), 2.0
    for level in np.arange(height.min(), height.max(), step, dtype=np.float32):
        shift = np.array([[1, 0, right * level], [0, 1, down * level]])
        above = cv2.warpAffine(height, shift, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE) - level
        np.copyto(met, level + np.minimum(above, step), where=above >= 0)
    y, x = np.indices(scene.shape, np.float32)
    seen = cv2.remap(scene, x - right * met, y - down * met, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    points = np.vstack([head.curves[name] for name in _LANDMARKS]) * _CANVAS.unit + SIDE / 2
    columns, rows = np.clip(points.astype(int), 0, SIDE - 1).T
    common = np.vstack([spline(len(ANATOMY[name])) @ np.array(ANATOMY[name]) for name in _LANDMARKS])
    fit = np.linalg.lstsq(np.c_[common, np.ones(len(common))], points + height[rows, columns, None] * (right, down))[0]
    return np.asarray(seen), np.vstack([fit.T, [0, 0, 1]])
