"""The channels that describe a view. Each makes one frame of it, and turns the engine's output into cells."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.golden import CELL, Output
from auricle.host.recognition.fused.views import View, blurred, contrast
from auricle.host.recognition.method import Picture
from auricle.host.recognition.moments import sub_bands

Cells = NDArray[np.float32]
"""`[frames, rows, columns, values]`."""


@dataclass(frozen=True)
class Channel:
    name: str
    frame: Callable[[View], Picture]
    output: Output
    cells: Callable[[NDArray[Any]], Cells]
    length: int  # of a block, once projected
    weight: float  # until a gallery has the genuine pairs to learn it from


def _band(view: View, detail: float, surround: float, gain: float) -> Picture:
    """Keep one octave of detail. Broad shading changes with every turn of the head; creases and freckles stay."""
    return contrast(blurred(view, detail), blurred(view, surround), gain)


def _orientation(histograms: NDArray[np.uint16]) -> Cells:
    return np.sqrt(histograms + np.float32(8))


def _chainlets(codes: NDArray[np.uint8]) -> Cells:
    """A border is walked once each way, so opposite codes count together."""
    return np.sqrt(codes[..., :4] + codes[..., 4:] + np.float32(1))


def _moments(equalized: NDArray[np.uint8]) -> Cells:
    """Take each cell's moment of order 3/4 in each Haar sub-band."""
    count, height, width = equalized.shape
    rows, columns = height // CELL, width // CELL
    bands = [np.abs(band).reshape(rows, len(band) // rows, columns, -1, count) for band in sub_bands(equalized, 3)]
    return np.sqrt(np.stack([(band**0.75).mean(axis=(1, 3)) for band in bands]).transpose(3, 1, 2, 0) + 1)


SIGMAS = (0.9, 1.85, 4.4)  # the bands' limits, in pixels of the view
_FINE = partial(_band, detail=SIGMAS[0], surround=SIGMAS[1], gain=1000)
_BROAD = partial(_band, detail=SIGMAS[1], surround=SIGMAS[2], gain=500)

CREASES = Channel("creases", _FINE, Output.ORIENTATION, _orientation, 64, 0.6)
FOLDS = Channel("folds", _BROAD, Output.ORIENTATION, _orientation, 48, 0.4)
CHAINLETS = Channel("chainlets", _BROAD, Output.CHAINCODE, _chainlets, 24, 0.2)
MOMENTS = Channel("moments", _FINE, Output.EQUALIZED, _moments, 40, 0.2)
