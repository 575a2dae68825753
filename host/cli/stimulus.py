"""The frames that `simulate` and `vectors` work on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.limits import CAMERA_SIDE
from auricle.host import images, synthetic
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.sim.benches import patterns

EXAMPLE_PATTERNS = {"flat": (8, 8), "saturated": (16, 24), "checkerboard": (16, 16), "noise": (24, 16)}


def frames(paths: Sequence[Path], core: CoreConfig | ReaderConfig) -> dict[str, NDArray[np.uint8]]:
    """Return each photo, reduced to fit the top; or without any, a synthetic ear and some test patterns."""
    pictures = {str(path): images.load(path) for path in images.find(paths)}
    if not paths:
        rng = np.random.default_rng(0)
        pictures = {"synthetic ear": synthetic.ear(0, size=(48, 64))}
        pictures |= {name: patterns.PATTERNS[name](rng, *size) for name, size in EXAMPLE_PATTERNS.items()}
    if isinstance(core, ReaderConfig):
        return {name: _within(picture, CAMERA_SIDE) for name, picture in pictures.items()}
    return {name: images.frame(picture, core.max_width, core.max_pixels) for name, picture in pictures.items()}


def _within(picture: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    longer = max(picture.shape)
    height, width = (max(1, length * side // longer) for length in picture.shape)
    return picture if longer <= side else images.resize(picture, width, height)
