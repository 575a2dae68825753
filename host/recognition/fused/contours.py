"""What alignment sees: each cell's edge directions, normalised by the contrast around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from auricle.golden import BINS, CELL, Output
from auricle.golden.kernel import kernel
from auricle.host.engines import Engine
from auricle.host.recognition.fused.poses import Poses, lattice, placed
from auricle.host.recognition.fused.views import Pyramid, blurred, contrast, streamed

MIRRORED_BINS = [4, 3, 2, 1, 0, 7, 6, 5]
_TYPICAL = 0.295  # of a normalised bin; taking it off makes 0 stand for "unknown"


@dataclass(frozen=True)
class Window:
    """A grid of cells centred on an ear that is `ear` pixels high."""

    ear: float
    rows: int
    columns: int

    @cached_property
    def placement(self) -> Poses:
        """Map the window's pixels to ear coordinates."""
        pitch = 1 / self.ear
        return placed(pitch, pitch, -self.columns * CELL / 2 * pitch, -self.rows * CELL / 2 * pitch)

    @cached_property
    def centres(self) -> NDArray[np.float64]:
        """Return the cells' centres in ear coordinates."""
        return self.placement @ lattice(self.rows, self.columns, CELL, CELL / 2)

    def contours(self, engine: Engine, pyramid: Pyramid, poses: Poses) -> NDArray[np.float32]:
        """Describe the picture at each pose as `[poses, rows, columns, BINS]`; cells outside it are 0."""
        size = (self.columns * CELL, self.rows * CELL)
        views = [pyramid.view(placement, size) for placement in poses @ self.placement]
        # Most of the broad shading goes: it tells of the light and the hair, and little of the ear.
        frames = np.array([contrast(view, blurred(view, 2.5), 150, share=0.85) for view in views])
        cells = np.ascontiguousarray(streamed(engine, frames, Output.ORIENTATION))
        features = np.empty(cells.shape, np.float32)
        _normalise(cells, pyramid.contains(poses, self.centres), features)
        return features


@kernel(fastmath=True)
def _normalise(cells: NDArray[np.uint16], inside: NDArray[np.bool_], features: NDArray[np.float32]) -> None:
    count, rows, columns, _ = cells.shape
    energy = np.zeros((rows, columns), np.float32)
    for view in range(count):
        for row in range(rows):
            for column in range(columns):
                total = np.float32(0)
                for k in range(BINS):
                    # The engine's diagonal bins hold a side of the gradient's square, not its diagonal.
                    value = cells[view, row, column, k] * np.float32(1.414 if k % 2 else 1) + np.float32(8)
                    features[view, row, column, k] = value
                    total += value
                energy[row, column] = total
        for row in range(rows):
            for column in range(columns):
                around = np.float32(4) * energy[row, column]
                for down in range(-1, 2):
                    for right in range(-1, 2):
                        y, x = min(max(row + down, 0), rows - 1), min(max(column + right, 0), columns - 1)
                        around += np.float32((2 - abs(down)) * (2 - abs(right))) * energy[y, x]
                scale, known = np.float32(20) / around, np.float32(inside[view, row * columns + column])
                for k in range(BINS):
                    share = np.sqrt(features[view, row, column, k] * scale)
                    features[view, row, column, k] = (share - np.float32(_TYPICAL)) * known
