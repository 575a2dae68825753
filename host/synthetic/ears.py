"""Seeded synthetic ears: a relief built from anatomical curves, then lit and photographed.

Lengths are in ear heights from the ear's centre, with x toward the face and y down.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

Curve = NDArray[np.float64]
Field = NDArray[np.float32]

EAR_HEIGHT = 0.75  # of the frame's height, for an unposed ear
_FINEST = 512  # rows rendered; larger pictures are enlarged from that

# fmt: off
_ANATOMY = {
    "outline": [(.21, -.12), (.22, -.27), (.155, -.425), (.0, -.5), (-.16, -.455), (-.265, -.3), (-.285, -.1),
                (-.24, .1), (-.145, .27), (-.055, .42), (.07, .5), (.18, .455), (.225, .33)],
    "helix": [(.125, -.13), (.135, -.26), (.09, -.37), (-.01, -.42), (-.125, -.385), (-.2, -.27), (-.22, -.1),
              (-.185, .07), (-.105, .23)],
    "helix_crus": [(.18, -.28), (.165, -.15), (.11, -.065), (.035, -.025), (-.04, .0)],
    "antihelix": [(.0, .19), (-.09, .125), (-.135, .0), (-.115, -.13), (-.09, -.25), (-.045, -.37)],
    "inferior_crus": [(-.125, -.06), (-.06, -.165), (.03, -.215), (.135, -.23)],
    "fossa": [(-.025, -.25), (.03, -.36), (.11, -.33), (.115, -.27)],
    # Anticlockwise from under the inferior crus: back wall, antitragus, notch, tragus.
    "concha": [(.125, -.195), (.035, -.18), (-.05, -.12), (-.092, -.01), (-.07, .09), (-.015, .145), (.05, .14),
               (.095, .205), (.145, .24), (.178, .19), (.148, .11), (.165, .03), (.165, -.04), (.135, -.1)],
    "antitragus": [(-.02, .19), (.045, .18), (.08, .235)],
    "tragus": [(.205, .0), (.185, .095), (.215, .18)],
    "canal": [(.145, .02), (.13, .07), (.135, .115)],
    "lobe": [(-.02, .29), (.06, .33), (.14, .33)],
    "hairline": [(.75, .05), (.46, -.12), (.3, -.38), (.1, -.5), (-.17, -.47), (-.33, -.26), (-.39, .1), (-.6, .55)],
}
# fmt: on


def ear(
    person: int, picture: int = 0, *, seed: int = 0, size: tuple[int, int] = (144, 192), posed: bool = True
) -> NDArray[np.uint8]:
    """Draw a right ear, face to the right, as `uint8[height, width]` for `size = (width, height)`.

    `person` picks the shape; `picture` picks the pose, light and noise. An unposed ear is upright, centred,
    `EAR_HEIGHT` of the frame high, evenly lit and free of noise.
    """
    if min(size) < 8:
        raise ValueError(f"size must be at least 8 by 8 pixels, not {size[0]} by {size[1]}")
    traits = np.random.default_rng([seed, person, 0])
    camera = np.random.default_rng([seed, person, 1, picture])
    variation = float(posed)
    shrink = min(1.0, _FINEST / size[1])
    canvas = _Canvas(max(1, round(size[0] * shrink)), round(size[1] * shrink), camera, variation)

    curves = _shape(traits)
    relief, pinna, canal = _relief(canvas, curves, traits)
    skin = _shade(canvas, relief, camera, variation) * (1 - 0.75 * canal)
    scene = _dress(canvas, skin, pinna, curves["hairline"], traits)

    exposure = 255 * np.exp(variation * camera.uniform(-0.15, 0.15))
    grain = camera.standard_normal(scene.shape, np.float32) * (variation * camera.uniform(1, 3))
    photo = np.clip(scene * float(exposure) + grain, 0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(photo, size, interpolation=cv2.INTER_CUBIC), np.uint8)


@cache
def _spline(knots: int, steps: int = 6) -> Curve:
    """Return the matrix that turns `knots` points into a Catmull-Rom curve through them."""
    t = np.arange(steps)[:, None] / steps
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    weights = t ** np.arange(4) @ basis
    points = np.eye(knots)[[0, *range(knots), knots - 1]]
    return np.vstack([*(weights @ points[i : i + 4] for i in range(knots - 1)), points[-1]])


def _shape(traits: np.random.Generator) -> dict[str, Curve]:
    """Bend the common anatomy by one smooth warp, so that neighbouring parts move together, then each part a little."""
    waves = traits.normal(0, 1, (2, 12)) * np.repeat([4.0, 9.0, 15.0], 4)
    phases = traits.uniform(0, 2 * np.pi, 12)
    amplitudes = traits.normal(0, 1, (12, 2)) * np.repeat([0.011, 0.006, 0.0035], 4)[:, None]
    curves = {}
    for name, landmarks in _ANATOMY.items():
        points = np.array(landmarks)
        points += np.sin(points @ waves + phases) @ amplitudes
        points += traits.normal(0, 0.035 if name == "hairline" else 0.006, points.shape)
        curves[name] = _spline(len(points)) @ points
    low, high = curves["outline"].min(axis=0), curves["outline"].max(axis=0)
    scale = np.array([traits.uniform(0.9, 1.12), 1]) / (high - low)[1]
    return {name: (curve - (low + high) / 2) * scale for name, curve in curves.items()}


class _Canvas:
    """Draws curves, in one picture's pose, as soft masks."""

    _SUBPIXEL_BITS = 4

    def __init__(self, width: int, height: int, camera: np.random.Generator, variation: float) -> None:
        roll, zoom, yaw, right, down = variation * camera.uniform(-1, 1, 5) * [0.09, 0.05, 0.05, 0.025, 0.025]
        self.shape = (height, width)
        self.unit = float(EAR_HEIGHT * height * np.exp(zoom))  # pixels per ear height
        turn = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
        self._matrix = np.diag([1 + yaw, 1]) @ turn * self.unit
        self._centre = np.array([width - 1, height - 1]) / 2 + np.array([right, down]) * height
        rows, columns = np.ogrid[:height, :width]
        inverse = np.linalg.inv(self._matrix)
        across = (columns - self._centre[0]).astype(np.float32)
        along = (rows - self._centre[1]).astype(np.float32)
        self.x, self.y = (across * float(a) + along * float(b) for a, b in inverse.T)

    def area(self, curve: Curve, softness: float) -> Field:
        mask = np.zeros(self.shape, np.uint8)
        cv2.fillPoly(mask, [self._pixels(curve)], 255, cv2.LINE_AA, self._SUBPIXEL_BITS)
        return self.blur(mask * np.float32(1 / 255), softness)

    def ridge(self, curve: Curve, radius: float) -> Field:
        """Return a rounded ridge along the curve, about 1 high."""
        tangent = np.gradient(curve, axis=0)
        side = tangent[:, ::-1] * [1, -1] / np.linalg.norm(tangent, axis=1, keepdims=True) * radius * 0.7
        return self.area(np.vstack([curve + side, (curve - side)[::-1]]), radius * 0.7) * 1.45

    def texture(self, grid: cv2.typing.MatLike, span: float) -> Field:
        """Lay a square grid of values, `span` ear heights wide and mirrored beyond, on the head."""
        pitch = len(grid) / span
        x, y = self.x * pitch + len(grid) / 2, self.y * pitch + len(grid) / 2
        return np.asarray(cv2.remap(grid.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))

    def blur(self, field: Field, sigma: float) -> Field:
        pixels = sigma * self.unit
        taps = 2 * int(2.5 * pixels + 1) + 1
        return np.asarray(cv2.GaussianBlur(field, (taps, taps), pixels, borderType=cv2.BORDER_REPLICATE))

    def _pixels(self, curve: Curve) -> NDArray[np.int32]:
        return np.rint((curve @ self._matrix + self._centre) * 2**self._SUBPIXEL_BITS).astype(np.int32)


def _ramp(values: Field, start: float, end: float) -> Field:
    """Rise smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip((values - start) * (1 / (end - start)), 0, 1)
    return t * t * (3 - 2 * t)


def _relief(canvas: _Canvas, curves: dict[str, Curve], traits: np.random.Generator) -> tuple[Field, Field, Field]:
    """Return the height above the head, the pinna's mask and the canal's."""

    def some(typical: float) -> float:
        return typical * float(np.exp(traits.normal(0, 0.2)))

    # The pinna stands off the head at the back and at the lobe, and merges into the cheek.
    cheek = np.array([[0.25, 0.25], [0.42, 0.15], [0.42, -0.1]])
    pinna = canvas.area(np.vstack([curves["outline"], cheek]), 0.004)
    standoff = _ramp(canvas.x - 0.6 * canvas.y**2, 0.25, -0.15)
    relief = pinna * standoff * (0.03 + 0.075 * canvas.blur(pinna, 0.022))

    # The helix overhangs the scapha, and flattens out toward the lobe.
    hollow = canvas.area(np.vstack([curves["helix"], [[-0.03, 0.33], [0.1, 0.2]]]), 0.005)
    rim = _ramp(canvas.y, some(0.3), -0.25) * (1 - _ramp(canvas.y, -0.24, -0.08) * _ramp(canvas.x, -0.12, 0.05))
    inner = canvas.blur(hollow, 0.016)
    relief -= rim * (some(0.028) * hollow + some(0.03) * inner)

    folds = np.hypot(
        canvas.ridge(curves["antihelix"], some(0.045)) * _ramp(canvas.y, -0.5, -0.05) * some(0.026),
        canvas.ridge(curves["inferior_crus"], some(0.024)) * some(0.016) * _ramp(canvas.x, -0.14, 0.0),
    )
    relief += folds * inner - some(0.03) * canvas.area(curves["fossa"], 0.022) * hollow
    relief += some(0.016) * canvas.ridge(curves["antitragus"], some(0.035))
    relief += some(0.018) * canvas.ridge(curves["tragus"], some(0.03))
    relief -= some(0.008) * canvas.ridge(curves["lobe"], some(0.04))

    concha = canvas.area(curves["concha"], 0.006)
    crus = np.minimum(canvas.ridge(curves["helix_crus"], some(0.036)), 1)
    overhang = _ramp(canvas.x + 0.4 * np.abs(canvas.y), -0.1, 0.16)  # the back wall slopes; the others are steep
    wall = concha * overhang + canvas.blur(concha, 0.018) * (1 - overhang)
    bowl = wall * (some(0.032) + some(0.06) * canvas.blur(concha, 0.035))
    relief += crus * (0.008 + bowl * (0.05 + 0.75 * _ramp(canvas.x, -0.08, 0.16))) - bowl

    canal = np.minimum(canvas.ridge(curves["canal"], some(0.035)), 1) * concha
    return relief, pinna * _ramp(canvas.x, 0.3, 0.22), canal


def _shade(canvas: _Canvas, relief: Field, camera: np.random.Generator, variation: float) -> Field:
    """Light the relief from near the camera; hollows get less of the ambient light."""
    sideways, upward = np.array([0.1, -0.25]) + variation * camera.uniform(-0.25, 0.25, 2)
    slope_x = cv2.Sobel(relief, cv2.CV_32F, 1, 0, scale=canvas.unit / 8)
    slope_y = cv2.Sobel(relief, cv2.CV_32F, 0, 1, scale=canvas.unit / 8)
    facing = (1 - float(sideways) * slope_x - float(upward) * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    facing = np.maximum(facing / float(np.sqrt(1 + sideways**2 + upward**2)), 0)
    buried = np.maximum(canvas.blur(relief, 0.035) - relief, 0)
    gloss = np.square(np.square(np.square(np.square(facing))))
    return np.asarray((0.42 + 0.52 * facing + 0.08 * gloss) * (1 + 1.3 * relief) / (1 + 17 * buried), np.float32)


def _dress(canvas: _Canvas, skin: Field, pinna: Field, hairline: Curve, traits: np.random.Generator) -> Field:
    """Give the skin its tone and mottling, and put hair behind the ear."""
    tone, hair_tone = traits.uniform(0.48, 0.7), traits.uniform(0.1, 0.36)
    strands = canvas.texture(cv2.blur(traits.normal(0, 3, (96, 96)), (1, 9)), 1.3)
    mottle = canvas.texture(traits.normal(0, 0.014, (48, 48)), 1.3)
    scalp = np.vstack([hairline, np.array([[-4, 2], [-4, -4], [4, -4], [4, 0.1]])])
    hair = _ramp(canvas.area(scalp, 0.03) * (1 + 0.2 * strands), 0.1, 0.9) * (1 - pinna)
    neck = 1 - 0.25 * _ramp(canvas.x, 0.3, -0.3) * (1 - pinna)
    return skin * ((1 - hair) * tone * neck * (1 + mottle) + hair * hair_tone * (1 + 0.2 * strands))
