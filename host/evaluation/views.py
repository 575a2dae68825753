"""Resample a picture into the frames that an engine takes, at several poses."""

from collections.abc import Iterable, Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.host.images import Picture
from auricle.host.recognition.locator import Box

Size = tuple[int, int]
"""A frame's width and height."""

Poses = NDArray[np.float64]
"""Rows of: shift right and down in the frame's pixels, turn in degrees, scale."""

_LONGEST = 4  # a frame's side, against the other


def pose_grid(
    right: Iterable[float] = (0,),
    down: Iterable[float] = (0,),
    turns: Iterable[float] = (0,),
    scales: Iterable[float] = (1,),
) -> Poses:
    """Return every combination, the shifts changing fastest."""
    return np.array([(x, y, turn, scale) for scale, turn, y, x in product(scales, turns, down, right)], np.float64)


def whole(picture: Picture) -> Box:
    """Return the box that holds all of the picture."""
    return 0, 0, picture.shape[1], picture.shape[0]


def frame_size(boxes: Sequence[Box], pixels: int, multiple: int = 8) -> Size:
    """Choose a frame of about so many pixels with the boxes' median aspect."""
    aspect = np.clip(np.median([width / height for _, _, width, height in boxes]), 1 / _LONGEST, _LONGEST)
    width, height = (multiple * round(side / multiple) for side in np.sqrt([pixels * aspect, pixels / aspect]))
    return width, height


def views(picture: Picture, box: Box, size: Size, poses: Poses) -> NDArray[np.uint8]:
    """Stretch the box to `size` and show it at each pose: `uint8[poses, height, width]`."""
    sides = np.array(picture.shape[::-1])
    corner, extent = np.reshape(box, (2, 2))
    # Shrinking by area first averages over the pixels that a warp alone would skip.
    shrunk = np.clip(np.rint(sides * size / extent), 1, sides).astype(int)
    source = cv2.resize(picture, shrunk.tolist(), interpolation=cv2.INTER_AREA)
    stretch = size / extent * sides / shrunk
    centre = (corner + extent / 2) * shrunk / sides - 0.5

    cosine, sine = poses[:, 3] * np.cos(np.radians(poses[:, 2])), poses[:, 3] * np.sin(np.radians(poses[:, 2]))
    linear = np.stack([cosine, sine, -sine, cosine], axis=1).reshape(-1, 2, 2) * stretch
    shift = (np.array(size) - 1) / 2 + poses[:, :2] - linear @ centre
    frames = np.empty((len(poses), size[1], size[0]), np.uint8)
    for frame, matrix in zip(frames, np.dstack([linear, shift]), strict=True):
        cv2.warpAffine(source, matrix, size, frame, borderMode=cv2.BORDER_REPLICATE)
    return frames
