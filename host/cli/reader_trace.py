"""Run the reader's search a step at a time, keeping what each step overwrites."""

from inspect import unwrap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.golden import BINS, CELL, reader, views
from auricle.golden.contract.formats import POSE
from auricle.golden.filters import weights_of
from auricle.golden.stages.choose import SCORE
from auricle.golden.stages.levels import LEVELS, TOPS, levels
from auricle.golden.stages.slide import LARGE_SCALES, SCALES, cells_over, frame, scale_height
from auricle.golden.stages.warp import place, warp

# Only a kernel can call the compiled forms of these.
_scale_height, _cells_over = unwrap(scale_height), unwrap(cells_over)


class Search(NamedTuple):
    """The view at one scale, and the poses `[n, 2, 3]` from all scales of its pass, likeliest first."""

    levels: list[NDArray[np.uint8]]
    warp: NDArray[np.int16]
    bandpass: NDArray[np.uint8]
    normalize: NDArray[np.int16]
    slide: NDArray[np.float64]
    refine: NDArray[np.float64]


def search(picture: NDArray[np.uint8], ear_height: float) -> Search | None:
    """Trace a reduced picture at the scale nearest to an ear of this height; or return None if it is too small."""
    height, width = picture.shape
    heights = [_scale_height(width, height, scale) for scale in range(SCALES)]
    searched = [scale for scale in range(SCALES) if heights[scale] >= reader.SHORTEST_EAR]
    if min(width, height) < reader.SHORTEST_SIDE or not searched:
        return None
    scale = min(searched, key=lambda scale: abs(heights[scale] - ear_height * POSE.one))
    room, weights, ear = views.make_room(), weights_of(None), heights[scale]
    levels(picture, room.store)

    scene = np.array([ear, 0, width * POSE.one // 2, 0, ear, height * POSE.one // 2], np.int32)
    rows, columns = _cells_over(height, ear), _cells_over(width, ear)
    features = np.empty((rows, columns, BINS), room.features.dtype)
    views.look(room, width, height, scene, reader.SLIDER_PITCH, features)
    band = room.narrow[0, : (rows * CELL + 2) * (columns * CELL + 2)].reshape(rows * CELL + 2, -1).copy()
    view = np.empty((rows * CELL + 2 * views.MARGIN, columns * CELL + 2 * views.MARGIN), np.int16)
    place(scene, reader.SLIDER_PITCH, reader.SLIDER_PITCH, view.shape[1], view.shape[0], room.placement)
    warp(room.store, width, height, room.placement, room.lines, view)

    ranked = room.lists[0]
    first, last = (0, LARGE_SCALES) if scale < LARGE_SCALES else (LARGE_SCALES, SCALES)
    count = 0 if first else frame(width, height, room.lists[1, 0], ranked)
    count = reader.propose(room, width, height, weights, first, last, count)
    proposed = _poses(ranked[:count])
    refined = _poses(ranked[: reader.settle(room, width, height, weights, count)])
    stored = [room.store[TOPS[level] :][: height >> level, : width >> level] for level in range(LEVELS)]
    return Search(stored, view, band, features, proposed, refined)


def _poses(candidates: NDArray[np.int32]) -> NDArray[np.float64]:
    return candidates[:, :SCORE].reshape(-1, 2, 3) / POSE.one
