"""Bring a grey picture to another size."""

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.limits import DEFAULT_MAX_PIXELS, DEFAULT_MAX_WIDTH


def resize(picture: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    """Resample without aliasing, into a new array."""
    # Area averaging is several times quicker by whole factors, so these go first.
    while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
        even = picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2]
        picture = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    shrinks = width < picture.shape[1] or height < picture.shape[0]
    return np.asarray(
        cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    )


def frame(
    picture: NDArray[np.uint8], max_width: int = DEFAULT_MAX_WIDTH, max_pixels: int = DEFAULT_MAX_PIXELS
) -> NDArray[np.uint8]:
    """Resample to the nearest frame that a core takes: sides that are multiples of 8, within its limits."""
    height, width = picture.shape
    scale = min(1, max_width / width, (max_pixels / picture.size) ** 0.5)
    width = max(8, int(width * scale + 1e-6) // 8 * 8)
    height = max(8, min(int(height * scale + 1e-6), max_pixels // width) // 8 * 8)
    return resize(picture, width, height)
