"""Cases for the stages that work on pixels, from the reduced picture to its views and their cells."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from auricle.golden import BINS, CELL
from auricle.golden.contract.detections import (
    BROAD,
    FINE,
    TILE_COLUMNS,
    TILE_HEIGHT,
    TILE_ROWS,
    TILE_WIDTH,
)
from auricle.golden.contract.formats import POSE, POSITION
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.reader import SLIDER_PITCH
from auricle.golden.stages import bandpass, levels, normalize, overlap, reduce, warp
from auricle.golden.stages.orientation import orientation
from auricle.golden.views import ALIGNED, MARGIN, MOST_SIDE, align, look, make_room
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, TOP, VALID
from auricle.hw.stages.bandpass import BANDPASS_CLOCKS, SHIFTS
from auricle.hw.stages.levels import STORE_CLOCKS
from auricle.hw.stages.shapes import BROAD_TILE, POSE_FIELDS, SEARCH
from auricle.hw.stages.warp import PLACE_CLOCKS, WARP_CLOCKS
from auricle.sim.benches.apart_bench import ApartBench, Case, stalled
from auricle.sim.benches.harness import Script
from auricle.sim.benches.patterns import PATTERNS, Pixels
from auricle.sim.benches.readout_cases import aligned_view, picture_view

Array = NDArray[Any]


def _pairs(bench: ApartBench, picture: Pixels, rng: Generator | None = None, **held: int) -> list[Script]:
    """Return a picture as `Pairs`; with `rng`, with idle clocks among them."""
    height, width = picture.shape
    pairs = np.pad(picture, ((0, 0), (0, width % 2)), constant_values=99).reshape(-1, 2)
    x = np.tile(np.arange(0, width, 2), height)
    steps = bench.steps(len(x), left=pairs[:, 0], right=pairs[:, 1], has_left=1, has_right=x + 1 < width, **held)
    steps["inlet_last"] = x + 2 >= width
    if rng:
        steps = np.insert(steps, rng.integers(0, len(x), len(x) // 3), bench.steps(left=77, right=78, **held))
    return [bench.steps(start=1, **held), steps, bench.steps(clocks=STORE_CLOCKS, **held)]


def _marks(height: int, width: int) -> Array:
    y, x = np.indices((height, width)).reshape(2, -1)
    return 1 << VALID | (x == 0) << FIRST | (x == width - 1) << LAST | (y == 0) << TOP | (y == height - 1) << BOTTOM


def _stored(picture: Pixels) -> Array:
    store = np.zeros(levels.STORE, np.uint8)
    levels.levels(picture, store)
    return store


def reduce_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for factor in range(1, reduce.MOST_FACTOR + 1):
        for pattern, width in (
            ("saturated", 23),
            ("noise", 17 * factor),
            *(("noise", narrow) for narrow in range(factor, 9)),
        ):
            picture = PATTERNS[pattern](rng, 2 * factor + 1, width)
            out = np.empty((len(picture) // factor, width // factor), np.uint8)
            reduce.reduce(picture, factor, np.zeros(width, np.int16), out)
            pairs = np.ma.masked_less(np.pad(out.astype(int), ((0, 0), (0, out.shape[1] % 2)), constant_values=-1), 0)
            due = {"left": pairs[:, ::2], "right": pairs[:, 1::2], "has_right": ~np.ma.getmaskarray(pairs)[:, 1::2]}
            steps = _pairs(bench, picture, rng if width == 23 else None, factor=factor)
            yield Case(f"{pattern}, {width} wide, by {factor}", steps, due)


def levels_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for height, width in ((17, 130), (383, 17)):
        picture = PATTERNS["noise"](rng, height, width)
        steps, store, due = _pairs(bench, picture), _stored(picture), []
        for level in range(levels.LEVELS):
            y, x = (rng.integers(0, (side >> level) - 1, 100) for side in (height, width))
            waiting = bench.steps(clocks=4, level=level)
            steps += [waiting, bench.steps(len(x), asked=1, x=x, y=y, level=level), *[waiting] * 3]
            banks = [(y + (y + line) % 2, x + (x + column) % 2) for line in range(2) for column in range(2)]
            due.append([store[levels.TOPS[level] + line, column] for line, column in banks])
        names = "even_even", "even_odd", "odd_even", "odd_odd"
        yield Case(f"{width}x{height}", steps, dict(zip(names, np.hstack(due), strict=True)))


def warp_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    (height, width), (rows, columns), room = (37, 43), (7, 9), make_room()
    picture = PATTERNS["noise"](rng, height, width)
    steps, store = _pairs(bench, picture), _stored(picture)
    poses = [rng.integers(-size, size, 6) for size in (3000, 6000, 12_000, 24_000, 48_000) for _ in range(4)]
    for pose in poses:
        pose[2::3] = rng.integers(-5 * POSE.one, 48 * POSE.one, 2)  # some of them beyond the picture
    down = SLIDER_PITCH - 100

    def level(pose: Array) -> int:
        warp.place(pose.astype(np.int32), SLIDER_PITCH, down, columns, rows, room.placement)
        return int(room.placement[warp.LEVEL])

    for number in range(12):  # two neighbouring poses that read different levels
        pose = np.array([900, -900, 1300, 900, 900, 1200]) + rng.integers(-500, 500, 6)
        unit = np.eye(6, dtype=int)[(0, 1, 3, 4)[number % 4]] * np.sign(pose) << number % 3
        pose[[0, 1, 3, 4]] *= 2 << number % 3
        while level(pose + unit) == level(pose) and abs(pose).max() < POSE.most - 4:
            pose += unit
        poses += [pose, pose + unit]
    for pose in [*poses, *rng.choice([-POSE.most, POSE.most], (4, 6))]:
        out = np.empty((rows, columns), np.int16)
        warp.place(pose.astype(np.int32), SLIDER_PITCH, down, columns, rows, room.placement)
        warp.warp(store, width, height, room.placement, room.lines, out)
        y, x = np.indices(out.shape)
        points = room.placement[:6].reshape(2, 3) @ np.stack([x.ravel(), y.ravel(), np.ones(x.size, int)])
        inside = ((points >= 0) & (points < [[width * POSITION.one], [height * POSITION.one]])).all(0)
        held = dict(zip(POSE_FIELDS, pose, strict=True)) | {"picture_width": width, "picture_height": height}
        held |= {"across": SLIDER_PITCH, "down": down, "back": columns - 1, "up": rows - 1}
        held |= {"width": columns, "height": rows}
        steps += [bench.steps(clocks=PLACE_CLOCKS, **held), bench.steps(begin_view=1, **held)]
        steps += [bench.steps(30, room=rng.integers(0, 2, 30), **held)]
        steps += [bench.steps(clocks=out.size + WARP_CLOCKS, room=1, **held)]
        yield Case(f"pose {pose.tolist()}", steps, {"value": out, "inside_picture": inside})
        steps = []


def bandpass_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    brightest = int(warp.LOGS.max())
    for kind, shift in SHIFTS.items():
        blocks = np.kron(rng.integers(0, 2, (4, 5)), np.full((5, 5), brightest))
        widest = {SEARCH: (7, MOST_SIDE), BROAD_TILE: (15, TILE_WIDTH + 2 * bandpass.BROAD_MARGIN)}.get(kind, (17, 21))
        for name, view in (("faint", 900 + rng.integers(0, 400, widest)), ("harsh", blocks)):
            blurs, room = [view.astype(np.int16)], np.zeros(view.shape, np.int16)
            for tap in (1, 2, 4) if kind == BROAD_TILE else (1, 2):
                blurs.append(np.zeros_like(room))
                bandpass.blur(blurs[-2], tap, room, blurs[-1])
            out = np.empty(np.subtract(view.shape, 2 * (2 * tap - 1)), np.uint8)
            bandpass.bandpass(blurs[-2], blurs[-1], tap, 0, shift, out)
            steps = bench.steps(view.size, marks=_marks(*view.shape), value=view.ravel(), kind=kind)
            yield Case(f"{name}, kind {kind}", [steps, bench.steps(clocks=BANDPASS_CLOCKS, kind=kind)], {"value": out})


def normalize_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for rows, columns, most in ((6, 5, 8160), (3, 7, 300), (2, 3, 1)):
        cells = (most * rng.random((rows, columns, BINS)) ** 3).astype(np.uint16)
        cells[-1, -1, 1:], cells[-1, -1, 0] = 0, CELL * most
        height, width = CELL * rows + 2 * MARGIN, CELL * columns + 2 * MARGIN
        placement = np.array([1, 0, -10, 0, 1, 0, 0], np.int32) * POSITION.one  # a picture from x = 10 on
        out = np.empty(cells.shape, np.int16)
        normalize.normalize(cells, placement, MARGIN, width, height - 9, np.zeros((rows, columns), np.int32), out)
        y, x = np.indices((height, width)).reshape(2, -1)
        held = {"rows": rows, "columns": columns}
        inside, centres = (
            (x >= 10) & (y < height - 9),
            (x % CELL == 0) & (y % CELL == 0),
        )  # wrong where it must not count
        steps = bench.steps(len(x), marks=_marks(height, width), value=inside == centres, **held)
        ends = (x % CELL == CELL - 1) & (y % CELL == CELL - 1) & (x > CELL) & (y > CELL)
        steps["inlet_cell_marks"], steps["inlet_sums"][ends] = ends << VALID, cells.view("u1").reshape(-1, 2 * BINS)
        script = [bench.steps(clear=1, **held), steps, bench.steps(clocks=20 * columns + 60, **held)]
        yield Case(f"{columns}x{rows} cells of up to {most}", script, {"value": out})


def views_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for height, width in ((4, PICTURE_SIDE), (37, 43)):
        picture, view = PATTERNS["noise"](rng, height, width), picture_view(width, height)
        held = {"picture_width": width, "picture_height": height}
        # The queue fills and must hold the warp back. The first time, a reset must then empty it.
        blocked = [bench.beats(1, **view, **held), stalled(bench.steps(clocks=1200, **held))]
        steps = [*_pairs(bench, picture), *[*blocked, bench.reset()] * (width == PICTURE_SIDE), *blocked]
        steps += [bench.steps(clocks=2 * picture.size, **held)]
        due: dict[str, Any] = {"pixels_value": picture, "pixels_outputs": 0 * picture}
        due["cleared_rows"] = np.ma.masked_all(1 + (width == PICTURE_SIDE), int)
        yield Case(f"the picture, {width}x{height}", steps, due)

    room, bands = make_room(), np.empty(ALIGNED, np.uint8)
    room.store[:] = _stored(picture)
    for band, outputs, rows, columns in ((FINE, 0b010, 2, 3), (BROAD, 0b101, 3, 2)):
        pose = (rng.integers(-40, 40, 6) * [1, 1, 0, 1, 1, 0] + [0, 0, 9, 0, 0, 12]).astype(np.int32) * POSE.one
        align(room, width, height, pose, bands)
        top, left = rng.integers(90, 130, 2).tolist()
        tile = bands[band, top : top + 9, left : left + 11].copy()
        view = aligned_view(pose, band, top, left, *tile.shape)
        last = np.arange(tile.size) == tile.size - 1
        due = {"pixels_value": tile, "pixels_last": last, "pixels_outputs": 0 * tile + outputs}
        due["cleared_rows"] = np.ma.masked_all(1, int)
        yield Case(f"a tile of band {band}", [bench.beats(1, **view, outputs=outputs, **held)], due)

        features, (high, wide) = (
            np.empty((rows, columns, BINS), np.int16),
            CELL * np.array([rows, columns]) + 2 * MARGIN,
        )
        look(room, width, height, pose, SLIDER_PITCH, features)
        view |= {"across": SLIDER_PITCH, "down": SLIDER_PITCH, "kind": SEARCH}
        view |= {"width": wide, "height": high, "back": wide - 1, "up": high - 1}
        steps = [bench.beats(1, **view, **held), bench.steps(60, clocks=20, room=rng.integers(0, 2, 60), **held)]
        steps += [bench.steps(clocks=high * wide + 300, room=1, **held)]
        due = {"features_value": features, "cleared_rows": [rows], "cleared_columns": [columns]}
        yield Case(f"a search's view of {columns}x{rows} cells", steps, due)


def overlap_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    gx, gy = np.zeros((2, TILE_HEIGHT + 3, TILE_WIDTH + 2), np.int16)[:, :-1]
    for gradient in gx, gy:
        gradient[:] = rng.integers(-250, 250, gradient.shape) * np.linspace(0, 1, len(gradient))[:, None]
    out, room = np.empty((TILE_ROWS, TILE_COLUMNS, BINS), np.uint8), make_room()
    overlap.overlap(gx, gy, np.zeros((BINS, overlap.RUN), np.int16), room.quads, 0, out)
    # At twice the size, each of the core's cells is four times a sum over 4×4 pixels.
    doubled = [np.pad(gradient[1:-1, 1:-1].repeat(2, 0).repeat(2, 1), 1) for gradient in (gx, gy)]
    quads = np.empty((2 * TILE_HEIGHT // CELL, 2 * TILE_WIDTH // CELL, BINS), np.uint16)
    orientation(*doubled, np.zeros((BINS, 2 * TILE_WIDTH), np.int16), quads)
    words = (quads // 4).view("u1").reshape(-1, 2 * BINS)
    beats = bench.beats(len(words), data=words)
    beats["stall"][: len(words) // 5], beats["burst"] = 220, 63  # long enough to fill its queue
    yield Case("a tile", [beats, bench.steps(clocks=200)], {"data": out})
