"""For each of the reader's stages, inputs over their whole range, and the golden stage's answers to them."""

import inspect
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from auricle.golden import BINS, CELL
from auricle.golden.contract.detections import (
    BROAD,
    CONVINCING,
    FINE,
    PLAUSIBLE,
    TILE_COLUMNS,
    TILE_HEIGHT,
    TILE_ROWS,
    TILE_WIDTH,
)
from auricle.golden.contract.formats import EVIDENCE, POSE, POSITION
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.filters import FILTERS, REFINERS, synthetic_filters, weights_of
from auricle.golden.reader import LARGE_EAR, ROUNDS, SHORTEST_SIDE, SLIDER_PITCH
from auricle.golden.stages import bandpass, choose, levels, normalize, overlap, reduce, refine, slide, warp
from auricle.golden.stages.choose import CANDIDATE, SCORE, SLOTS
from auricle.golden.stages.orientation import orientation
from auricle.golden.views import ALIGNED, MARGIN, align, look, make_room
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, TOP, VALID
from auricle.hw.locate import TAKEN
from auricle.hw.stages.apart import CAPTURES, STAGES
from auricle.hw.stages.bandpass import BANDPASS_CLOCKS, SHIFTS
from auricle.hw.stages.correlate import AHEAD, GROUPS
from auricle.hw.stages.levels import STORE_CLOCKS
from auricle.hw.stages.shapes import BROAD_TILE, POSE_FIELDS, SEARCH, Candidate
from auricle.hw.stages.warp import PLACE_CLOCKS, WARP_CLOCKS
from auricle.sim.benches.apart_bench import ApartBench, Case, by_port, stalled
from auricle.sim.benches.bench import Simulator
from auricle.sim.benches.capture_cases import capture_cases
from auricle.sim.benches.harness import Script
from auricle.sim.benches.patterns import PATTERNS, Pixels
from auricle.sim.benches.readout_cases import aligned_view, cut_cases, picture_view, readout_cases

Array = NDArray[Any]
FIELDS = tuple(vars(Candidate()))
LEAST_FEATURE, MOST_FEATURE = -normalize.TYPICAL, normalize.LARGEST - normalize.TYPICAL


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


def _fields(candidates: Array) -> dict[str, Array]:
    return dict(zip(FIELDS, candidates.T, strict=True))


def _stored(picture: Pixels) -> Array:
    store = np.zeros(levels.STORE, np.uint8)
    levels.levels(picture, store)
    return store


def _features(rng: Generator, rows: int, columns: int, extreme: bool = False) -> Array:
    shape = rows, columns, BINS
    drawn = rng.choice([LEAST_FEATURE, MOST_FEATURE], shape) if extreme else rng.integers(LEAST_FEATURE, 40, shape)
    return drawn.astype(np.int16)


def _crowd(rng: Generator, count: int) -> Array:
    """Return candidates about a few poses, so that some are just alike and some just not, with many equal scores."""
    centres = rng.integers(-9000, 9000, (4, CANDIDATE))
    crowd = centres[rng.integers(0, 4, count)] + rng.integers(-900, 900, (count, CANDIDATE))
    crowd[:, SCORE] = rng.integers(-9, 9, count) * rng.choice([1, 3500])
    return crowd.astype(np.int32)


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
    for pose in [*poses, *rng.choice([-POSE.most, POSE.most], (4, 6))]:
        out, down = np.empty((rows, columns), np.int16), SLIDER_PITCH - 100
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
        for name, view in (("faint", 900 + rng.integers(0, 400, (17, 21))), ("harsh", blocks)):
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


def correlate_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    table, first = synthetic_filters().copy(), 1000
    table[first : first + 8] = rng.choice([-128, 127], (8, FILTERS))
    words = table[first : first + 8].view("<u4").ravel()
    steps = [bench.steps(len(words), load=1, load_at=first * GROUPS + np.arange(len(words)), weights=words)]
    for row, column, rows, columns in ((0, 0, 2, 3), (AHEAD + 1, 1, 3, 2)):  # the second is past the ring's end
        features = _features(rng, row + rows + 1, 4, extreme=True)  # with a row that must be left out
        held = {"row": row, "column": column, "rows": rows, "columns": columns, "first": first, "view_columns": 4}
        steps += [bench.steps(clocks=4, clear=1, **held), bench.steps(start=1, **held)]
        steps += [bench.beats(features.size, feature=features.ravel(), **held), bench.steps(clocks=80, **held)]
        steps += [bench.steps(add=1, value=-77), bench.steps(close=1), bench.steps(clocks=50)]
        due = {}
        for port, at, last in (("value", column, -77), ("beside", column + 1, 0)):
            inputs = np.append(features[row : row + rows, at : at + columns], last).astype(int)
            due[port] = inputs @ table[first : first + len(inputs)]
        yield Case(f"a window at {column}, {row}", steps, due)
        steps = []


def frame_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for long, share, less in product((384, *rng.integers(40, 384, 3).tolist()), (slide.STRIP, slide.TIGHT), (1, 0)):
        width, height = (-(-long * share // 16) - less, long)[:: 1 if long % 2 == 0 else -1]
        ranked = np.zeros((SLOTS, CANDIDATE), np.int32)
        count = slide.frame(width, height, np.zeros(CANDIDATE, np.int32), ranked)
        held = {"width": width, "height": height, "longer": max(width, height)}
        steps = [
            bench.steps(clocks=8, **held),
            bench.steps(start=1, **held),
            bench.steps(clocks=60 * count + 5, **held),
        ]
        yield Case(f"{width}x{height}", steps, _fields(ranked[:count]))


def slide_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for width, height, scale in ((150, 61, 0), (40, 383, 2)):
        ear = inspect.unwrap(slide.scale_height)(width, height, scale)
        rows, columns = (inspect.unwrap(slide.cells_over)(side, ear) for side in (height, width))
        features, ranked = _features(rng, rows, columns, extreme=not scale), np.zeros((SLOTS + 1, CANDIDATE), np.int32)
        scene = np.array([ear, 0, width * POSE.one // 2, 0, ear, height * POSE.one // 2, 0, 0], np.int32)
        count = slide.slide(features, weights_of(), scene, scale, np.zeros(FILTERS, np.int32), ranked[-1], ranked, 0)
        held = {"width": width, "height": height, "longer": max(width, height), "x": scene[2], "y": scene[5]}
        held |= {"scale": scale, "view_columns": columns}
        passes = (rows - slide.SPAN + 1) * -(-(columns - slide.SPAN + 1) // 2)
        steps = [bench.steps(clear=1, start=1, **held), bench.steps(clocks=90, **held)]
        steps += [bench.beats(features.size, feature=features.ravel(), **held)]
        steps += [bench.steps(clocks=400 * passes + 200, **held)]
        yield Case(f"{width}x{height} at scale {scale}", steps, _fields(ranked[:count]))


def _near_miss(rng: Generator, share: int, turned: bool) -> Array:
    """Return two candidates whose poses lie a `share`th of an ear's height apart, or one unit nearer."""
    pair = _crowd(rng, 1).repeat(2, 0)
    axis, entry = 3 * int(rng.integers(2)), int(rng.integers(2))
    distance = (inspect.unwrap(choose.ear_height)(pair[0]) + rng.choice([-1, share])) // share
    part = rng.integers(distance + 1) * turned
    pair[1, axis + entry] += rng.choice([-1, 1]) * ((part << 2 - entry) + rng.integers(2) * turned)
    pair[1, axis + 2] += rng.choice([-1, 1]) * (distance - part)
    return pair


def choose_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    lists = [(_crowd(rng, count), max(TAKEN) if count > 9 else 3) for count in (SLOTS + 9, 14, 0, 9)]
    for crowd, most in [*lists, *((_near_miss(rng, 5, turned=True), 2) for _ in range(100))]:
        offered, (ranked, chosen), count = len(crowd), np.zeros((2, SLOTS, CANDIDATE), np.int32), 0
        for candidate in crowd:
            count = choose.insert(candidate, ranked, count)
        taken = choose.choose(ranked, count, most, chosen)
        steps = [bench.beats(offered, most=most, **_fields(crowd)), bench.steps(drain=1, most=most)]
        steps += [bench.steps(clocks=count * (10 * taken + 10) + 20, most=most)]
        yield Case(f"{most} of {offered}", steps, _fields(chosen[:taken]))


def refine_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for number, turn in enumerate([*range(len(REFINERS) + 1), *[0] * 8]):
        _, rows, columns, first, _, quarters = ROUNDS[turn].tolist()
        features, old = _features(rng, rows, columns, extreme=number not in (0, 2)), _crowd(rng, 1)
        old[0, :SCORE] |= number > len(REFINERS)  # a pose's last bit shows only in a large change
        old[0, :SCORE] = np.clip(old[0, :SCORE] * (1 + 20 * (turn % 2)), -POSE.most, POSE.most)
        old[0, choose.PRIOR] = rng.integers(-EVIDENCE.one, EVIDENCE.one)
        new, room = old.copy(), make_room()
        refine.refine(features, weights_of()[first * FILTERS :], quarters, room.hidden, room.sums, new[0])
        held = {"turn": turn, "view_columns": columns, **_fields(old)}
        steps = [bench.steps(clear=1, start=1, **held), bench.steps(clocks=5, **held)]
        steps += [bench.beats(features.size, feature=features.ravel(), **held), bench.steps(clocks=260, **held)]
        yield Case(f"case {number}, round {turn}", steps, _fields(new))


def detect_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    edges = [choose.FAINTEST, PLAUSIBLE, CONVINCING, CONVINCING + choose.CLOSE_SECOND, 9 * EVIDENCE.one]
    for number in range(160):
        chosen, out = _crowd(rng, 3), np.zeros((3, CANDIDATE), np.int32)
        chosen[:, SCORE] = np.sort(rng.choice(edges, 3) - rng.integers(0, 2, 3))[::-1]
        if number % 2:  # only its distance from the best decides about the second
            chosen[:2] = _near_miss(rng, 2, turned=False)
            chosen[:2, SCORE] = edges[-1], CONVINCING
        count = choose.detect(chosen, len(chosen), out)
        yield Case(f"list {number}", [bench.beats(3, **_fields(chosen)), bench.steps(done=1)], _fields(out[:count]))


def _search(halves: int) -> Iterator[tuple[str, str, dict[str, int]]]:
    """Yield the steps of the golden `locate`: what starts each, what ends it, and the state that it needs."""
    if halves:
        yield "frame", "framed", {"sliding": 0, "end": 0}
    for scales in (range(slide.LARGE_SCALES), range(slide.LARGE_SCALES, slide.SCALES))[:halves]:
        for scale in scales:
            yield "slide", "slid", {"scale": scale, "sliding": 1, "end": 0}
        for turn in range(len(ROUNDS)):
            yield "rank", "listed", {"turn": turn, "last": turn == len(ROUNDS) - 1, "sliding": 0, "end": 0}
    yield "conclude", "listed", {"turn": len(ROUNDS), "sliding": 0, "end": 1}


def schedule_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for number in range(70):
        sides = rng.integers(SHORTEST_SIDE, PICTURE_SIDE + 1, 2)
        if number % 5 == 0:
            sides[rng.integers(2)] = SHORTEST_SIDE - rng.integers(2)
        width, height = sides.tolist()
        # The best finalist is just large and convincing enough, or falls short by one unit, or is anything.
        best, large = rng.integers(-POSE.most, POSE.most, (1, CANDIDATE)), LARGE_EAR * max(width, height)
        best[0, SCORE:] = rng.integers(-9999, 9999)
        if number % 7:
            lean = 2 * large // 3 - rng.integers(1, rng.choice([40, large // 2]))
            best[0, [1, 4]] = rng.permutation([lean, large - lean // 2 - number % 2]) * rng.choice([-1, 1], 2)
            best[0, SCORE] = CONVINCING - (number % 7 == 1)
        settled = best[0, SCORE] >= CONVINCING and inspect.unwrap(choose.ear_height)(best[0]) >= large
        search = list(_search(0 if min(width, height) < SHORTEST_SIDE else 1 if settled else 2))
        reset = number % 3 == 2
        search = search[: rng.integers(len(search)) + 1] if reset else search
        held: dict[str, Any] = {"width": width, "height": height, "longer": max(width, height)}
        steps = [bench.steps(2, clocks=[4, 1], start=[0, 1], **held)]
        for _, end, state in search:
            steps.append(bench.steps(clocks=8, **held))
            held |= _fields(best) if state.get("last") else {}  # no sooner than it must
            steps.append(bench.steps(1, 1, **{end: 1}, **held))
        if reset:
            steps[-1] = bench.reset()
        orders = [{name: name == order for name in ("frame", "slide", "rank", "conclude")} for order, _, _ in search]
        states = [state for _, _, state in search[: len(search) - reset]]
        yield Case(f"search {number}", steps, by_port("orders", orders) | by_port("state", states))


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


Cases = Callable[[ApartBench, Generator], Iterator[Case]]
_ELSEWHERE: dict[str, Cases] = {**dict.fromkeys(CAPTURES, capture_cases), "cut": cut_cases, "readout": readout_cases}
CASES: dict[str, Cases] = {stage: _ELSEWHERE.get(stage) or globals()[f"{stage}_cases"] for stage in STAGES}


def draw(bench: ApartBench, seed: int = 0) -> list[Case]:
    """Return a stage's cases. Those of seed 0 serve the tests, the planted faults and the vectors."""
    return list(CASES[bench.stage](bench, np.random.default_rng(seed)))


def check(stage: str, simulator: Simulator, seed: int = 0) -> None:
    """Run one stage through its cases. A difference from the golden stage is a `Mismatch`."""
    bench = ApartBench(stage)
    cases = draw(bench, seed)
    bench.run(cases, bench.script(cases), simulator)
