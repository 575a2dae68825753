"""Seeded synthetic ears, photographed with care: upright, sharp, and lit from near the camera."""

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.host.synthetic.anatomy import draw_relief, draw_shape
from auricle.host.synthetic.canvas import Canvas, Curve, Field, ramp

EAR_HEIGHT = 0.75  # of the frame's height, for an unposed ear
_FINEST = 512  # rows rendered; larger pictures are enlarged from that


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
    width, height = max(1, round(size[0] * shrink)), round(size[1] * shrink)
    roll, zoom, yaw, right, down = variation * camera.uniform(-1, 1, 5) * [0.09, 0.05, 0.05, 0.025, 0.025]
    canvas = Canvas(width, height, float(EAR_HEIGHT * height * np.exp(zoom)), roll, yaw, right, down)

    curves = draw_shape(traits)
    relief, pinna, canal = draw_relief(canvas, curves, traits)
    skin = _shade(canvas, relief, camera, variation) * (1 - 0.75 * canal)
    scene = _dress(canvas, skin, pinna, curves["hairline"], traits)

    exposure = 255 * np.exp(variation * camera.uniform(-0.15, 0.15))
    grain = camera.standard_normal(scene.shape, np.float32) * (variation * camera.uniform(1, 3))
    photo = np.clip(scene * float(exposure) + grain, 0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(photo, size, interpolation=cv2.INTER_CUBIC), np.uint8)


def _shade(canvas: Canvas, relief: Field, camera: np.random.Generator, variation: float) -> Field:
    """Light the relief from near the camera; hollows get less of the ambient light."""
    sideways, upward = np.array([0.1, -0.25]) + variation * camera.uniform(-0.25, 0.25, 2)
    slope_x = cv2.Sobel(relief, cv2.CV_32F, 1, 0, scale=canvas.unit / 8)
    slope_y = cv2.Sobel(relief, cv2.CV_32F, 0, 1, scale=canvas.unit / 8)
    facing = (1 - float(sideways) * slope_x - float(upward) * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    facing = np.maximum(facing / float(np.sqrt(1 + sideways**2 + upward**2)), 0)
    buried = np.maximum(canvas.blur(relief, 0.035) - relief, 0)
    gloss = np.square(np.square(np.square(np.square(facing))))
    return np.asarray((0.42 + 0.52 * facing + 0.08 * gloss) * (1 + 1.3 * relief) / (1 + 17 * buried), np.float32)


def _dress(canvas: Canvas, skin: Field, pinna: Field, hairline: Curve, traits: np.random.Generator) -> Field:
    """Give the skin its tone and mottling, and put hair behind the ear."""
    tone, hair_tone = traits.uniform(0.48, 0.7), traits.uniform(0.1, 0.36)
    strands = canvas.texture(cv2.blur(traits.normal(0, 3, (96, 96)), (1, 9)), 1.3)
    mottle = canvas.texture(traits.normal(0, 0.014, (48, 48)), 1.3)
    scalp = np.vstack([hairline, np.array([[-4, 2], [-4, -4], [4, -4], [4, 0.1]])])
    hair = ramp(canvas.area(scalp, 0.03) * (1 + 0.2 * strands), 0.1, 0.9) * (1 - pinna)
    neck = 1 - 0.25 * ramp(canvas.x, 0.3, -0.3) * (1 - pinna)
    return skin * ((1 - hair) * tone * neck * (1 + mottle) + hair * hair_tone * (1 + 0.2 * strands))
