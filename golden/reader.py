"""The reader: a picture in, detections out.

reduce -> levels -+-> frame, and at each scale: look -> slide -+-> rounds of: choose -> look -> refine -> detect
                  |                                                                                        |
                  +-> warp -> band-pass -> CORE -> overlap <-----------------------------------------------+

where "look" is warp -> band-pass -> gradient -> orientation -> normalize.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from auricle.golden.config import DEFAULT, Config
from auricle.golden.contract.detections import (
    BROAD,
    CONVINCING,
    FINE,
    MOST_DETECTIONS,
    SHAPES,
    SHIFTS,
    TILE_HEIGHT,
    TILE_WIDTH,
    TILES,
    Detection,
    Detections,
)
from auricle.golden.contract.formats import POSE
from auricle.golden.contract.limits import CAMERA_SIDE
from auricle.golden.contract.streams import BINS, Output
from auricle.golden.filters import FILTERS, REFINERS, SLIDER, STARTS, check_filters, synthetic_filters
from auricle.golden.kernel import stage
from auricle.golden.pipeline import extract
from auricle.golden.stages.choose import CANDIDATE, SCORE, choose, detect, ear_height, insert
from auricle.golden.stages.levels import levels
from auricle.golden.stages.reduce import reduce, reduction
from auricle.golden.stages.refine import refine
from auricle.golden.stages.slide import LARGE_SCALES, SCALES, cells_over, frame, scale_height, slide
from auricle.golden.stages.warp import pitch
from auricle.golden.views import ALIGNED, Room, align, cut, look, make_room, orientations

# Each round's refiner, how many candidates it sees, and how many quarters of their evidence so far it keeps.
PLAN = ((0, 12, 0), (1, 6, 2), (2, 4, 2), (0, 3, 1), (1, 3, 2), (2, 3, 3))
ROUNDS = np.array([(pitch(REFINERS[at].ear), *REFINERS[at][1:], STARTS[at], *rest) for at, *rest in PLAN], np.int32)
"""The same, with each refiner as its pitch, rows, columns and first row of filters."""
SLIDER_PITCH = pitch(SLIDER.ear)
CUTS = {
    Output.CHAINCODE: [(BROAD, *shift) for shift in SHIFTS],
    Output.ORIENTATION: [(FINE, 0, 0), (BROAD, 0, 0)],
    Output.EQUALIZED: [(BROAD, 0, 0)],
}
SHORTEST_SIDE = 16  # of a reduced picture that may hold an ear
SHORTEST_EAR = 24 * POSE.one
LARGE_EAR = 26  # 64ths of the longer side. Beside an ear of this size, one at the small scales is no rival.
POSE_BITS = POSE.fraction

_threads = threading.local()


def read(
    picture: NDArray[np.uint8],
    config: Config = DEFAULT,
    outputs: Output = Output.ORIENTATION,
    filters: NDArray[np.int8] | None = None,
) -> Detections:
    """Find the ears in `uint8[height, width]`, with sides of up to 1920, and give the chosen outputs for each."""
    picture = reduced(picture)
    ears = (
        Detection(pose, evidence, describe(bands, config, outputs)) for pose, evidence, bands in find(picture, filters)
    )
    return Detections(picture.shape[1], picture.shape[0], tuple(ears))


def reduced(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the picture as the reader stores it, with no side above 384."""
    if not isinstance(picture, np.ndarray) or picture.dtype != np.uint8 or picture.ndim != 2:
        raise ValueError("a picture must be an array uint8[height, width]")
    height, width = picture.shape
    if min(width, height) < 1 or max(width, height) > CAMERA_SIDE:
        raise ValueError(f"a picture's sides must be from 1 to {CAMERA_SIDE} pixels, not {width}x{height}")
    # A strided or read-only array would have numba compile a second version.
    picture, factor = picture if picture.flags.carray else picture.copy(), reduction(width, height)
    if factor == 1:
        return picture
    out = np.empty((height // factor, width // factor), np.uint8)
    reduce(picture, factor, own_room().columns, out)
    return out


def find(
    picture: NDArray[np.uint8], filters: NDArray[np.int8] | None = None
) -> list[tuple[NDArray[np.int32], int, NDArray[np.uint8]]]:
    """Do all that comes before the core, for a reduced picture. Return each ear's pose, evidence and aligned bands."""
    if filters is not None:
        check_filters(filters)
    weights = (synthetic_filters() if filters is None else filters.copy()).ravel()
    room, found = own_room(), np.empty((MOST_DETECTIONS, CANDIDATE), np.int32)
    ears = []
    for candidate in found[: locate(room, picture, weights, found)]:
        bands = np.empty(ALIGNED, np.uint8)
        align(room, picture.shape[1], picture.shape[0], candidate, bands)
        ears.append((candidate[:SCORE], int(candidate[SCORE]), bands))
    return ears


def frames(bands: NDArray[np.uint8], output: Output) -> NDArray[np.uint8]:
    """Return the frames that pass through the core for one output: four tiles of each band, or at each shift."""
    cuts = CUTS[output]
    out = np.empty((len(cuts), TILES**2, TILE_HEIGHT, TILE_WIDTH), np.uint8)
    for (band, down, right), tiles in zip(cuts, out, strict=True):
        cut(bands[band], down, right, tiles)
    return out.reshape(-1, TILE_HEIGHT, TILE_WIDTH)


def describe(bands: NDArray[np.uint8], config: Config, outputs: Output) -> dict[Output, NDArray[np.uint8]]:
    """Run an aligned ear through the core."""
    found = {}
    for output in outputs:
        if output is Output.ORIENTATION:
            equalized = extract(frames(bands, output), config, Output.EQUALIZED)[Output.EQUALIZED]
            found[output] = np.empty(SHAPES[output], np.uint8)
            orientations(own_room(), equalized, found[output])
        else:
            found[output] = extract(frames(bands, output), config, output)[output].reshape(SHAPES[output])
    return found


def own_room() -> Room:
    """Return this thread's memory."""
    if not hasattr(_threads, "room"):
        _threads.room = make_room()
    return _threads.room


@stage
def locate(room: Room, picture: NDArray[np.uint8], weights: NDArray[np.int8], out: NDArray[np.int32]) -> int:
    """Store a reduced picture, write the candidates that are worth describing, and return how many they are."""
    height, width = picture.shape
    if min(width, height) < SHORTEST_SIDE:
        return 0
    levels(picture, room.store)
    ranked, chosen, finalists = room.lists[0], room.lists[1], room.lists[2]
    count, kept = frame(width, height, chosen[0], ranked), 0
    for small in range(2):
        first, last = (LARGE_SCALES, SCALES) if small else (0, LARGE_SCALES)
        count = settle(room, width, height, weights, propose(room, width, height, weights, first, last, count))
        for index in range(count):
            kept = insert(ranked[index], finalists, kept)
        count, best = 0, finalists[0]
        if kept and best[SCORE] >= CONVINCING and ear_height(best) >= LARGE_EAR * max(width, height) << POSE_BITS >> 6:
            break
    return detect(chosen, choose(finalists, kept, MOST_DETECTIONS, chosen), out)


@stage
def propose(room: Room, width: int, height: int, weights: NDArray[np.int8], first: int, last: int, count: int) -> int:
    """Slide at the scales from `first` to before `last`, adding to the `count` in the first list."""
    scene, candidate = room.lists[3, 0], room.lists[3, 1]
    for scale in range(first, last):
        ear = scale_height(width, height, scale)
        if ear >= SHORTEST_EAR:
            scene[0], scene[1], scene[2] = ear, 0, width << POSE_BITS - 1
            scene[3], scene[4], scene[5] = 0, ear, height << POSE_BITS - 1
            rows, columns = cells_over(height, ear), cells_over(width, ear)
            features = room.features[: rows * columns * BINS].reshape((rows, columns, BINS))
            look(room, width, height, scene, SLIDER_PITCH, features)
            count = slide(features, weights, scene, scale, room.sums, candidate, room.lists[0], count)
    return count


@stage
def settle(room: Room, width: int, height: int, weights: NDArray[np.int8], count: int) -> int:
    """Refine the best of the first list's `count` candidates, round by round, and return how many remain in it."""
    ranked, chosen = room.lists[0], room.lists[1]
    for turn in range(len(ROUNDS)):
        plan = ROUNDS[turn]
        rows, columns = np.int64(plan[1]), np.int64(plan[2])
        features = room.features[: rows * columns * BINS].reshape((rows, columns, BINS))
        taken, count = choose(ranked, count, np.int64(plan[4]), chosen), 0
        for index in range(taken):
            look(room, width, height, chosen[index], np.int64(plan[0]), features)
            refine(features, weights[plan[3] * FILTERS :], plan[5], room.hidden, room.sums, chosen[index])
            count = insert(chosen[index], ranked, count)
    return count
