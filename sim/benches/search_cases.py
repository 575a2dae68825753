"""Cases for the stages that work on features and candidates."""

import inspect
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from auricle.golden import BINS
from auricle.golden.contract.detections import (
    CONVINCING,
    PLAUSIBLE,
)
from auricle.golden.contract.formats import EVIDENCE, POSE
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.filters import FILTERS, REFINERS, synthetic_filters, weights_of
from auricle.golden.reader import LARGE_EAR, ROUNDS, SHORTEST_SIDE
from auricle.golden.stages import choose, normalize, refine, slide
from auricle.golden.stages.choose import CANDIDATE, SCORE, SLOTS
from auricle.hw.locate import TAKEN
from auricle.hw.stages.correlate import AHEAD, GROUPS
from auricle.hw.stages.shapes import Candidate
from auricle.sim.benches.apart_bench import ApartBench, Case, by_port

Array = NDArray[Any]
FIELDS = tuple(vars(Candidate()))
LEAST_FEATURE, MOST_FEATURE = -normalize.TYPICAL, normalize.LARGEST - normalize.TYPICAL


def _fields(candidates: Array) -> dict[str, Array]:
    return dict(zip(FIELDS, candidates.T, strict=True))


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
    if rng.integers(2):  # at 45°, where the longer side of the ear's axis is a close call
        pair[:, 4] = pair[0, 1] + rng.integers(-300, 300)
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


def _refined(features: Array, turn: int, old: Array) -> tuple[Array, Array]:
    """Return the new candidate, and the six changes to its pose before they saturate."""
    *_, first, _, quarters = ROUNDS[turn].tolist()
    new, hidden, sums = old.copy(), np.zeros(FILTERS, np.int16), np.zeros(FILTERS, np.int32)
    refine.refine(features, weights_of()[first * FILTERS :], quarters, hidden, sums, new[0])
    return new, sums[1:7]


def _steered(rng: Generator, change: int, goal: int) -> Array:
    """Return features of the first round for which one of the six changes is `goal`, or nearly, by trial and error."""
    features, old, least = _features(rng, *ROUNDS[0, 1:3].tolist()), _crowd(rng, 1), np.inf
    for _ in range(5000):
        tried = features.copy()
        tried.flat[rng.integers(tried.size)] = rng.integers(LEAST_FEATURE, MOST_FEATURE)
        if (miss := abs(_refined(tried, 0, old)[1][change] - goal)) <= least:
            features, least = tried, miss
        if not least:
            break
    return features


def _refinements(rng: Generator) -> Iterator[tuple[int, Array, Array]]:
    """Yield rounds, each with features and a candidate."""
    for number, turn in enumerate([*range(len(REFINERS) + 1), *[0] * 8]):
        rows, columns = ROUNDS[turn, 1:3].tolist()
        features, old = _features(rng, rows, columns, extreme=number not in (0, 2)), _crowd(rng, 1)
        old[0, :SCORE] |= number > len(REFINERS)  # a pose's last bit shows only in a large change
        old[0, :SCORE] = np.clip(old[0, :SCORE] * (1 + 20 * (turn % 2)), -POSE.most, POSE.most)
        yield turn, features, old

    for entry, odd in product(range(3), range(2)):
        # One change is at the edge of saturation, and its entry's sum falls one short of a carry.
        edge, old = (refine.MOST_CHANGE + 1 - entry) * (-1) ** odd, _crowd(rng, 1)
        features = _steered(rng, entry + 3 * odd, edge)
        changes = np.clip(_refined(features, 0, old)[1][entry::3], -refine.MOST_CHANGE, refine.MOST_CHANGE)
        axes = rng.integers(-9000, 9000, (200_000, 2))
        short = (axes @ changes + 1) % (1 << refine.CHANGE_BITS + refine.GAIN_SHIFTS[entry]) == 0
        old[0, :2], old[0, 3:5] = axes[np.argsort(~(short & (axes[:, 1 - odd] % 2 == 0)), kind="stable")[:2]]
        yield 0, features, old


def refine_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for number, (turn, features, old) in enumerate(_refinements(rng)):
        old[0, choose.PRIOR] = rng.integers(-EVIDENCE.one, EVIDENCE.one)
        held = {"turn": turn, "view_columns": features.shape[1], **_fields(old)}
        steps = [bench.steps(clear=1, start=1, **held), bench.steps(clocks=5, **held)]
        steps += [bench.beats(features.size, feature=features.ravel(), **held), bench.steps(clocks=260, **held)]
        yield Case(f"case {number}, round {turn}", steps, _fields(_refined(features, turn, old)[0]))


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
