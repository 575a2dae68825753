"""`haar`: moments of the Haar sub-bands of the equalised frame, and the nearest neighbour (Fadhil and George, 2021)."""

import numpy as np
from numpy.typing import NDArray

from auricle.golden import CELL, Output
from auricle.host.engines import Engine
from auricle.host.recognition.block_method import BlockMethod
from auricle.host.recognition.chainlets import chainlets
from auricle.host.recognition.impostors import Tail
from auricle.host.recognition.moments import haar_moments
from auricle.host.recognition.sliding import Blocks
from auricle.host.recognition.views import Size


class Haar(BlockMethod):
    """Between unit blocks, the highest similarity is the least Euclidean distance."""

    pixels = 11000
    turns = (-20, -10, 0, 10, 20)
    familiar = 0.36
    worst_tail = Tail(0.64, 0.062)

    def __init__(self, engine: Engine, *, locate: bool, levels: int, blocks: int, overlap: float) -> None:
        super().__init__(engine, locate=locate)
        self.multiple = max(CELL, 2**levels)
        self._levels, self._grid, self._overlap = levels, blocks, overlap

    def blocks(self, frames: NDArray[np.uint8]) -> Blocks:
        equalized = self.engine(frames, Output.EQUALIZED)[Output.EQUALIZED]
        moments = np.sqrt(haar_moments(equalized, self._levels, self._grid, self._overlap))
        # Each sub-band is standardised over its own frame, which needs no gallery and ignores a camera's sharpness.
        moments -= moments.mean(axis=(2, 3), keepdims=True)
        moments /= moments.std(axis=(2, 3), keepdims=True) + np.float32(1e-3)
        return chainlets(np.moveaxis(moments, 1, -1))

    def cell(self, size: Size) -> tuple[float, float]:
        return size[0] / self._grid, size[1] / self._grid
