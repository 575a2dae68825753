"""Views of a picture at any pose, and their way through an engine."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.golden import CELL, Output
from auricle.golden.contract.limits import DEFAULT_MAX_PIXELS, DEFAULT_MAX_WIDTH
from auricle.host.engines import Engine
from auricle.host.recognition.fused.poses import Poses
from auricle.host.recognition.method import Picture

View = NDArray[np.float32]
"""Log brightness about the picture's mean, so that a difference is a contrast whatever the exposure."""

_LOG = np.log(np.arange(256, dtype=np.float32) + 8)  # the offset keeps noise in the shadows small


class Pyramid:
    """A picture at half-octave steps, each made when a view first needs it."""

    def __init__(self, picture: Picture) -> None:
        self.shape = self.height, self.width = picture.shape
        brightness = cv2.LUT(picture, _LOG - np.float32(math.log(cv2.mean(picture)[0] + 8)))
        self._levels = {0: brightness}

    def view(self, placement: Poses, size: tuple[int, int]) -> View:
        """Resample to `size = (width, height)`. `placement` maps the view's coordinates to the picture's."""
        (a, b, left), (c, d, top), _ = placement.tolist()
        level = max(0, int(math.log2(abs(a * d - b * c)) + 0.3))
        source = self._level(level)
        shrink = 0.5 ** (level / 2)
        # OpenCV puts the first pixel's centre at (0, 0).
        rows = [[a * shrink, b * shrink, (left + (a + b) / 2) * shrink - 0.5]]
        rows += [[c * shrink, d * shrink, (top + (c + d) / 2) * shrink - 0.5]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(source, np.array(rows), size, flags=flags, borderMode=cv2.BORDER_REPLICATE))

    def contains(self, placements: Poses, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Tell which of a view's `[3, n]` points lie in the picture, as `[..., n]`."""
        mapped = placements @ points
        x, y = mapped[..., 0, :], mapped[..., 1, :]
        return (x > 0) & (x < self.width) & (y > 0) & (y < self.height)

    def _level(self, level: int) -> NDArray[Any]:
        if level not in self._levels:
            if level == 1:
                smooth = cv2.GaussianBlur(self._levels[0], (3, 3), 0.55)
                self._levels[1] = cv2.resize(smooth, None, fx=0.5**0.5, fy=0.5**0.5)
            else:
                self._levels[level] = cv2.resize(self._level(level - 2), None, fx=0.5, fy=0.5)
        return self._levels[level]


def trimmed(picture: Picture) -> Picture:
    """Cut off plain margins, which would make the ear seem small and the picture another shape."""
    rows, columns = (np.flatnonzero(np.ptp(picture, axis=axis) > 1) for axis in (1, 0))
    if min(len(rows), len(columns)) < 3 * CELL:
        return picture
    return picture[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def blurred(view: View, sigma: float) -> View:
    taps = 2 * round(2.5 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(view, (taps, taps), sigma, borderType=cv2.BORDER_REPLICATE))


def contrast(detail: View, surround: View, gain: float, share: float = 1.0) -> Picture:
    """Take `share` of the surround off the detail, and make a frame of the difference, about mid-grey."""
    return np.asarray(cv2.addWeighted(detail, gain, surround, -gain * share, 128, dtype=cv2.CV_8U))


def streamed(engine: Engine, frames: NDArray[np.uint8], output: Output) -> NDArray[Any]:
    """Return one of the engine's outputs for `[n, height, width]` frames, in equal tiles if they outgrow a core."""
    count, height, width = frames.shape
    name = str(output.name).lower()
    if width <= DEFAULT_MAX_WIDTH and width * height <= DEFAULT_MAX_PIXELS:
        return getattr(engine(frames, output), name)
    across, tile_width = _split(width, DEFAULT_MAX_WIDTH)
    down, tile_height = _split(height, DEFAULT_MAX_PIXELS // tile_width // CELL * CELL)
    if (down * tile_height, across * tile_width) != (height, width):
        frames = np.pad(frames, ((0, 0), (0, down * tile_height - height), (0, across * tile_width - width)), "edge")
    tiles = frames.reshape(count, down, tile_height, across, tile_width).swapaxes(2, 3)
    parts = getattr(engine(np.ascontiguousarray(tiles).reshape(-1, tile_height, tile_width), output), name)
    _, rows, columns, *bins = parts.shape
    whole = parts.reshape(count, down, across, rows, columns, *bins).swapaxes(2, 3)
    whole = whole.reshape(count, down * rows, across * columns, *bins)
    return whole[:, : height * rows // tile_height, : width * columns // tile_width]


def _split(length: int, longest: int) -> tuple[int, int]:
    parts = math.ceil(length / longest)
    return parts, math.ceil(length / parts / CELL) * CELL
