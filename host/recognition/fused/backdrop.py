"""Find what two pictures share because one fixed camera took both: a guide ring, a headrest, a wall."""

import numpy as np
from numpy.typing import NDArray

from auricle.host.recognition.chainlets import unit
from auricle.host.recognition.fused.blocks import UNIT
from auricle.host.recognition.fused.poses import placed
from auricle.host.recognition.fused.views import Pyramid, blurred

_TILES, _TILE = 16, 4  # tiles a side, and thumbnail pixels a side of each
_UNCHANGED = 0.88  # correlation of a tile that shows the same thing in both pictures
_LEAST_SHARE = 0.12  # of the tiles; fewer agree by chance


def scene(pyramid: Pyramid) -> NDArray[np.int8]:
    """Describe the whole picture by the detail in each of its tiles."""
    side = _TILES * _TILE
    thumbnail = pyramid.view(placed(pyramid.width / side, pyramid.height / side, 0, 0), (side, side))
    detail = (thumbnail - blurred(thumbnail, 1)).reshape(_TILES, _TILE, _TILES, _TILE).swapaxes(1, 2)
    return np.rint(unit(detail.reshape(_TILES**2, -1)) * UNIT).astype(np.int8)


def tiles_at(pyramid: Pyramid, points: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Number the tiles that hold `[3, n]` points of the picture."""
    column, row = np.clip(points[:2] * _TILES / [[pyramid.width], [pyramid.height]], 0, _TILES - 1).astype(int)
    return (row * _TILES + column).astype(np.uint8)


def on_backdrop(probe: NDArray[np.int8], scenes: NDArray[np.int8], tiles: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Tell, for each of `scenes[n]`, which of its `tiles[n, blocks]` touch what is unchanged in the probe's scene.

    If the middle of the picture is unchanged too, then the subject is the same, and nothing counts as backdrop.
    """
    products = np.einsum("ntk,tk->nt", scenes.astype(np.float32), probe.astype(np.float32))
    unchanged = (products > _UNCHANGED * UNIT**2).reshape(-1, _TILES, _TILES)
    middle = slice(_TILES // 2 - 2, _TILES // 2 + 2)
    staged = (unchanged.mean(axis=(1, 2)) > _LEAST_SHARE) & (unchanged[:, middle, middle].mean(axis=(1, 2)) < 0.3)
    if not staged.any():
        return np.zeros(tiles.shape, bool)
    # A lone tile agrees by chance; a block beside a patch of them overlaps the backdrop.
    patches = unchanged & staged[:, None, None] & (_around(unchanged) >= 4)
    return np.take_along_axis((_around(patches) > 0).reshape(len(scenes), -1), tiles, axis=1)


def _around(tiles: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Count the set tiles in each 3×3 neighbourhood."""
    counts = np.pad(tiles.view(np.uint8), ((0, 0), (1, 1), (1, 1)))
    counts = counts[:, :-2] + counts[:, 1:-1] + counts[:, 2:]
    return counts[:, :, :-2] + counts[:, :, 1:-1] + counts[:, :, 2:]
