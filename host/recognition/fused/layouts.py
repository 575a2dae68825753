"""Where a template's blocks lie: over a whole ear, or over a strip that someone has already cut from one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.golden import CELL
from auricle.host.recognition.fused.poses import Poses, lattice, pinna, placed

BLOCK = 3  # cells a side
PITCH = CELL // 2  # pixels between a probe's neighbouring blocks
REACH = 6  # pitches that a template's block may move each way
_MARGIN = REACH * PITCH // CELL
_REGION = 0.08  # a region's radius, in ear heights


@dataclass(frozen=True, eq=False)
class Layout:
    """A view of the ear, the grid of blocks that covers it, and those of them that a template keeps."""

    name: str
    placement: Poses
    size: tuple[int, int]  # of the view, in pixels: width, height
    grid: tuple[int, int]  # rows, columns
    centres: NDArray[np.float64]  # [3, rows * columns], in ear coordinates
    kept: tuple[NDArray[np.intp], NDArray[np.intp]]  # rows and columns
    regions: NDArray[np.float32]  # [regions, kept]: overlapping averages of the kept blocks
    areas: NDArray[np.float32]  # [regions]: each one's share of the whole
    core: NDArray[np.float32]  # [regions]: each one's share of the ear's middle


def _layout(
    name: str,
    pixels: tuple[float, float],
    cells: tuple[int, int],
    stride: tuple[int, int],
    outline: tuple[float, float],
) -> Layout:
    """Each pair is (x, y): pixels to an ear height, cells, pitches between kept blocks, and the pinna's radii."""
    columns, rows = (count + 2 * _MARGIN for count in cells)
    across, along = (1 / count for count in pixels)
    placement = placed(across, along, -columns * CELL / 2 * across, -rows * CELL / 2 * along)
    grid = (2 * (rows - BLOCK + 1), 2 * (columns - BLOCK + 1))
    centres = placement @ lattice(*grid, PITCH, BLOCK * CELL / 2)

    chosen = np.zeros(grid, bool)
    chosen[REACH : -REACH : stride[1], REACH : -REACH : stride[0]] = True
    weights = pinna(centres, *outline)
    chosen &= weights.reshape(grid) > 0.05
    points, weights = centres[:2, chosen.ravel()].T, weights[chosen.ravel()]

    counts = np.ceil(np.ptp(points, axis=0) / (1.7 * _REGION)).astype(int)
    axes = [np.linspace(x.min(), x.max(), 2 * count + 1)[1::2] for x, count in zip(points.T, counts, strict=True)]
    anchors = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    regions = np.exp(-((anchors[:, None] - points) ** 2).sum(axis=2) / (2 * _REGION**2))
    regions[regions < 0.15 * regions.max(axis=0)] = 0
    regions *= weights / regions.sum(axis=0)
    anchors, regions = anchors[regions.any(axis=1)], regions[regions.any(axis=1)]
    areas = regions.sum(axis=1)
    core = areas * np.exp(-((anchors / (0.2, 0.3)) ** 2).sum(axis=1))
    shares = [(x / x.sum(axis=-1, keepdims=True)).astype(np.float32) for x in (regions, areas, core)]
    size = (columns * CELL + PITCH, rows * CELL + PITCH)
    kept_rows, kept_columns = np.nonzero(chosen)
    return Layout(name, placement, size, grid, centres, (kept_rows, kept_columns), *shares)


WHOLE = _layout("whole", (172, 156), (21, 27), (4, 4), (0.42, 0.62))

STRIP_WIDTH = 0.32  # in ear heights
STRIP = _layout("strip", (72 / STRIP_WIDTH, 160), (9, 20), (2, 3), (9, 9))

KINDS = (WHOLE, WHOLE, STRIP)
"""The layout of each kind of picture. Only pictures of one kind are compared."""
RIGHT_EAR, LEFT_EAR, CUT_STRIP = range(len(KINDS))
