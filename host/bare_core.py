"""Read a picture with an engine that holds only the core: the CPU finds the ears, and the core describes them."""

import functools
import logging
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import Output, reader
from auricle.golden.contract import detections
from auricle.golden.contract.detections import (
    BANDS,
    PITCH,
    SHAPES,
    TILE_HEIGHT,
    TILE_WIDTH,
    TILES,
    Detection,
    Detections,
)
from auricle.golden.stages.normalize import LAST_ROOT, ROOT_SHIFT, ROOTS

if TYPE_CHECKING:
    from auricle.host.engines import Engine

# Along each axis: none for the core's own cells, and back for those halfway between. Rolling back puts the first of
# those at the frame's edge, where the filters run out, so it takes a roll forward.
_ROLLS = (0, -PITCH, PITCH)

logger = logging.getLogger(__name__)


def read_with_core(engine: "Engine", picture: NDArray[np.uint8], outputs: Output) -> Detections:
    """Give the bits of `golden.read`, from one call of the engine."""
    core = getattr(engine, "core", None)
    if core and not core.takes(TILE_WIDTH, TILE_HEIGHT):
        _warn_too_small()
        return golden.read(picture, engine.config, outputs)
    picture = reader.reduced(picture)
    found = reader.find(picture)
    batches = [(ear, output, _frames(bands, output)) for ear, (_, _, bands) in enumerate(found) for output in outputs]
    ears = tuple(Detection(pose, evidence, {}) for pose, evidence, _ in found)
    if batches:
        features, first = engine(np.concatenate([frames for _, _, frames in batches]), outputs), 0
        for ear, output, frames in batches:
            part = features[output][first : first + len(frames)]
            ears[ear].outputs[output] = (
                _overlapped(part) if output is Output.ORIENTATION else part.reshape(SHAPES[output])
            )
            first += len(frames)
    return Detections(picture.shape[1], picture.shape[0], ears)


@functools.cache
def _warn_too_small() -> None:
    logger.warning("the core takes no frame of %dx%d, so the CPU does its work", TILE_WIDTH, TILE_HEIGHT)


def _frames(bands: NDArray[np.uint8], output: Output) -> NDArray[np.uint8]:
    """Rolling a tile moves the core's cells over it, and leaves its histogram, and so its equalisation, as it was."""
    tiles = reader.frames(bands, output)
    if output is not Output.ORIENTATION:
        return tiles
    return np.concatenate([np.roll(tiles, (down, right), (1, 2)) for down in _ROLLS for right in _ROLLS])


def _overlapped(cells: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Weave the rolled tiles' cells together, leaving out those that touch a tile's edge."""
    rolled = cells.reshape(len(_ROLLS), len(_ROLLS), BANDS, TILES, TILES, *cells.shape[1:])
    (down, row), (right, column) = _sources(detections.TILE_ROWS), _sources(detections.TILE_COLUMNS)
    woven = rolled[down[:, None], right, :, :, :, row[:, None], column].transpose(2, 3, 0, 4, 1, 5)
    return ROOTS[np.minimum(woven >> ROOT_SHIFT, LAST_ROOT)].reshape(SHAPES[Output.ORIENTATION])


def _sources(count: int) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """For each overlapping cell along an axis, return which of the rolls has it, and as which cell."""
    cells, rolls = np.divmod(np.arange(1, count + 1), 2)
    rolls[0], cells[0] = 2, 1
    return rolls, cells
