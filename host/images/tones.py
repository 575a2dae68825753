"""Turn pixels of any kind into grey, and grey of any depth into eight bits."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from auricle.host.errors import PictureError

Grey = NDArray[Any]
"""`[height, width]`: `uint8`, or deeper and on a scale of its own."""

STRIP = 1 << 21  # pixels converted at once, so that a large photo is never held twice
STRAY = 0.005  # the share of pixels, at each end of the range, that may be hot or dead
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def in_strips(width: int, height: int, convert: Callable[[int, int], Grey]) -> Grey:
    """Stack what `convert(top, bottom)` gives for a few rows at a time."""
    rows = max(1, STRIP // width)
    first = convert(0, min(rows, height))
    if height <= rows:
        return first
    grey = np.empty((height, width), first.dtype)
    grey[:rows] = first
    for top in range(rows, height, rows):
        grey[top : top + rows] = convert(top, min(top + rows, height))
    return grey


def from_image(image: Image.Image) -> Grey:
    if image.width * image.height <= STRIP:
        return _from_strip(image)
    return in_strips(*image.size, lambda top, bottom: _from_strip(image.crop((0, top, image.width, bottom))))


def from_array(pixels: NDArray[Any]) -> Grey:
    """Convert `[height, width]`, or `[height, width, channels]` in RGB(A) order."""
    if not isinstance(pixels, np.ndarray) or pixels.dtype.kind not in "buif":
        kind = getattr(pixels, "dtype", type(pixels))
        raise PictureError(f"expected a path, bytes, an open file or an array of numbers, not {kind}")
    if pixels.ndim not in (2, 3) or pixels.size == 0 or pixels.shape[2:] > (4,):
        raise PictureError(f"expected the shape (height, width) or (height, width, 1 to 4), not {pixels.shape}")
    if pixels.shape[2:] in ((), (1,)):
        return pixels.reshape(pixels.shape[:2])
    if pixels.dtype == np.uint8:
        return from_image(Image.fromarray(pixels))
    return in_strips(pixels.shape[1], pixels.shape[0], lambda top, bottom: _from_deep_colour(pixels[top:bottom]))


def eight_bits(grey: Grey) -> NDArray[np.uint8]:
    """Scale a deep picture by its range, since 10, 12 and 16 bits all come in 16-bit files."""
    if grey.dtype == np.uint8:
        return grey
    low, high = _range(grey)

    def scale(top: int, bottom: int) -> Grey:
        levels = (grey[top:bottom].astype(np.float32) - low) * (255 / (high - low or 1))
        return np.rint(levels.clip(0, 255)).astype(np.uint8)

    return in_strips(grey.shape[1], grey.shape[0], scale)


def _range(grey: Grey) -> tuple[float, float]:
    """Give the least and greatest value, leaving out the few that lie further from the rest than the rest is wide."""
    if not np.isfinite(float(grey.max()) - float(grey.min())):
        raise PictureError("some pixels are not finite numbers")
    step = 1 + int((grey.size / STRIP) ** 0.5)
    sample = grey[::step, ::step].astype(np.float64)
    low, high = np.quantile(sample, [STRAY, 1 - STRAY], method="nearest")
    kept = sample[(sample >= 2 * low - high) & (sample <= 2 * high - low)]
    return float(kept.min()), float(kept.max())


def _from_strip(image: Image.Image) -> Grey:
    if image.mode.startswith(("I", "F")):
        deep = np.asarray(image)
        return deep.astype(deep.dtype.newbyteorder("="), copy=False)
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.has_transparency_data:  # over black: what a viewer does not show must not count
        return np.asarray(image.convert("RGBA").convert("LA").convert("La").getchannel(0))
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _from_deep_colour(pixels: NDArray[Any]) -> Grey:
    channels = pixels.astype(np.float32)
    grey = (channels[..., :3] * LUMA).sum(axis=-1) if pixels.shape[2] > 2 else channels[..., 0]
    return grey * channels[..., -1] if pixels.shape[2] in (2, 4) else grey
