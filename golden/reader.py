"""The reader: a picture in, detections out.

reduce -> levels -+-> frame, and at each scale: look -> slide -+-> rounds of: choose -> look -> refine -> detect
                  |                                                                                        |
                  +-> warp -> band-pass -> CORE -> overlap <-----------------------------------------------+

where "look" is warp -> band-pass -> gradient -> orientation -> normalize.
"""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.golden.config import DEFAULT, Config
from auricle.golden.contract.detections import (
    BANDS,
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
from auricle.golden.contract.limits import CAMERA_SIDE, PICTURE_SIDE
from auricle.golden.contract.streams import BINS, FIELDS, Output
from auricle.golden.filters import FILTERS, REFINERS, SLIDER, STARTS, weights_of
from auricle.golden.kernel import stage
from auricle.golden.pipeline import PLANES, run_core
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


class Memory(NamedTuple):
    """All that `read` works in: the stages' room, and what passes between them and the core."""

    room: Room
    picture: NDArray[np.uint8]
    bands: NDArray[np.uint8]
    tiles: NDArray[np.uint8]
    equalized: NDArray[np.uint8]
    planes: NDArray[np.int16]


class Ears(NamedTuple):
    """A row for each detection: its candidate, which starts with the pose and the evidence, and its outputs."""

    candidates: NDArray[np.int32]
    chaincode: NDArray[np.uint8]
    orientation: NDArray[np.uint8]
    equalized: NDArray[np.uint8]


def make_memory() -> Memory:
    return Memory(
        room=make_room(),
        picture=np.zeros(PICTURE_SIDE**2, np.uint8),
        bands=np.zeros(ALIGNED, np.uint8),
        tiles=np.zeros((TILES**2, TILE_HEIGHT, TILE_WIDTH), np.uint8),
        equalized=np.zeros((BANDS, TILES**2, TILE_HEIGHT, TILE_WIDTH), np.uint8),
        planes=np.zeros((PLANES, TILE_HEIGHT + 2, TILE_WIDTH + 2), np.int16),
    )


def make_ears() -> Ears:
    outputs = {FIELDS[output]: np.zeros((MOST_DETECTIONS, *shape), np.uint8) for output, shape in SHAPES.items()}
    return Ears(np.zeros((MOST_DETECTIONS, CANDIDATE), np.int32), **outputs)


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.memory, self.ears = make_memory(), make_ears()


_own = _PerThread()


def own_room() -> Room:
    """Return this thread's room."""
    return _own.memory.room


def read(
    picture: NDArray[np.uint8],
    config: Config = DEFAULT,
    outputs: Output = Output.ORIENTATION,
    filters: NDArray[np.int8] | None = None,
) -> Detections:
    """Find the ears in `uint8[height, width]`, with sides of up to 1920, and give the chosen outputs for each."""
    picture, ears, found = check_picture(picture), _own.ears, []
    for index in range(run_reader(picture, config, outputs, weights_of(filters), _own.memory, ears)):
        described = {output: getattr(ears, FIELDS[output])[index].copy() for output in outputs}
        found.append(Detection(ears.candidates[index, :SCORE].copy(), int(ears.candidates[index, SCORE]), described))
    height, width = picture.shape
    factor = reduction(width, height)
    return Detections(width // factor, height // factor, tuple(found))


def reduced(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the picture as the reader stores it, with no side above 384."""
    return _fitted(check_picture(picture), _own.memory).copy()


def find(
    picture: NDArray[np.uint8], filters: NDArray[np.int8] | None = None
) -> list[tuple[NDArray[np.int32], int, NDArray[np.uint8]]]:
    """Do all that comes before the core, for a reduced picture. Return each ear's pose, evidence and aligned bands."""
    picture = check_picture(picture, PICTURE_SIDE, least=0)
    room, found = own_room(), np.empty((MOST_DETECTIONS, CANDIDATE), np.int32)
    ears = []
    for candidate in found[: locate(room, picture, weights_of(filters), found)]:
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


def check_picture(picture: NDArray[np.uint8], most: int = CAMERA_SIDE, least: int = 1) -> NDArray[np.uint8]:
    """Return a picture as the stages take it, or raise ValueError."""
    if not isinstance(picture, np.ndarray) or picture.dtype != np.uint8 or picture.ndim != 2:
        raise ValueError("a picture must be an array uint8[height, width]")
    height, width = picture.shape
    if min(width, height) < least or max(width, height) > most:
        raise ValueError(f"a picture's sides must be from {least} to {most} pixels, not {width}x{height}")
    # A strided or read-only array would have numba compile a second version.
    return picture if picture.flags.carray else picture.copy()


def run_reader(
    frame: NDArray[np.uint8], config: Config, outputs: Output, weights: NDArray[np.int16], memory: Memory, ears: Ears
) -> int:
    """Find the ears in a camera's frame, write the chosen outputs for each, and return how many they are."""
    picture = _fitted(frame, memory)
    height, width = picture.shape
    count = locate(memory.room, picture, weights, ears.candidates)
    for index in range(count):
        align(memory.room, width, height, ears.candidates[index], memory.bands)
        describe(memory, config, outputs, ears, index)
    return count


def _fitted(frame: NDArray[np.uint8], memory: Memory) -> NDArray[np.uint8]:
    height, width = frame.shape
    factor = reduction(width, height)
    rows, columns = height // factor, width // factor
    smaller = memory.picture[: rows * columns].reshape((rows, columns))
    if factor > 1:
        reduce(frame, factor, memory.room.columns, smaller)
    return smaller if factor > 1 else frame


def describe(memory: Memory, config: Config, outputs: Output, ears: Ears, index: int) -> None:
    """Run the aligned ear through the core, for row `index` of `ears`."""
    bands, tiles, planes, equalized = memory.bands, memory.tiles, memory.planes, memory.equalized
    if Output.CHAINCODE in outputs:
        for shift, (band, down, right) in enumerate(CUTS[Output.CHAINCODE]):
            cut(bands[band], down, right, tiles)
            run_core(tiles, config, planes, equalized[0], ears.chaincode[index, shift], None)
    if Output.ORIENTATION in outputs:
        for band, down, right in CUTS[Output.ORIENTATION]:
            cut(bands[band], down, right, tiles)
            run_core(tiles, config, planes, equalized[band], None, None)
        orientations(memory.room, equalized.reshape((-1, TILE_HEIGHT, TILE_WIDTH)), ears.orientation[index])
    if Output.EQUALIZED in outputs:
        for band, down, right in CUTS[Output.EQUALIZED]:
            cut(bands[band], down, right, tiles)
            run_core(tiles, config, planes, ears.equalized[index], None, None)


@stage
def locate(room: Room, picture: NDArray[np.uint8], weights: NDArray[np.int16], out: NDArray[np.int32]) -> int:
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
def propose(room: Room, width: int, height: int, weights: NDArray[np.int16], first: int, last: int, count: int) -> int:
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
def settle(room: Room, width: int, height: int, weights: NDArray[np.int16], count: int) -> int:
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
