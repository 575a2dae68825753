"""What each stage is tested on: frames as they reach it, inputs that no picture would give, and every input."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from auricle.golden import CELL, trace
from auricle.golden.config import MAX_THRESHOLD
from auricle.hw.config import CoreConfig
from auricle.sim.benches.patterns import PATTERNS, Rng
from auricle.sim.benches.stage_bench import Array, Case, StageBench

STEEPEST = 1020  # the largest |gx| or |gy|
LONGEST = 765  # the largest magnitude


def sizes(core: CoreConfig) -> list[tuple[int, int]]:
    """Return heights and widths: the smallest twice, to run back to back, the widest, and some between."""
    return [(8, 8), (8, 8), (8, core.max_width), (16, 16), (24, 8), (16, 24), (16, 24), (24, 16)]


def pictured(bench: StageBench, rng: Rng) -> list[Case]:
    """Return each pattern, at a size of its own, as the stages ahead of this one leave it."""
    cases = []
    for pattern, size in zip(rng.permutation(list(PATTERNS)), itertools.cycle(sizes(bench.core))):
        frame = PATTERNS[pattern](rng, *size)
        bands = bench.traced({"frame": frame, **trace(frame, bench.config)})
        cases.append(bands[rng.integers(len(bands))])
    return cases


def scrambled(bench: StageBench, rng: Rng) -> list[Case]:
    """Return random values over each input's whole range, at thresholds that some of them equal."""
    cases = []
    for size in sizes(bench.core):
        # Drawing from a few levels, some of them adjacent, makes ties.
        levels = np.clip(rng.integers(LONGEST + 1, size=(rng.integers(2, 30), 1)) + np.arange(2), 0, LONGEST).ravel()
        low, high = sorted(rng.choice([*levels, 0, MAX_THRESHOLD], 2).tolist())
        density = rng.uniform(0.1, 0.9)
        values = {
            "magnitude": rng.choice(levels, size).astype(np.uint16),
            "sector": rng.integers(4, size=size, dtype=np.uint8),
            "nms": rng.choice(np.arange(3, dtype=np.uint8), size, p=(0.4, 0.5, 0.1)),
            "inside": (rng.random(size) < 0.9).astype(np.uint8),
            "seams": (rng.random((bench.config.bands, *size)) < 1 / (bench.config.bands + 1)).astype(np.uint8),
            **dict(zip(("gx", "gy"), _gradients(rng, size), strict=True)),
        }
        grey, binary = PATTERNS[rng.choice(["noise", "saturated"])](rng, *size), rng.random(size) < density
        inputs = (values.get(field.name, grey if field.bits == 8 else binary) for field in bench.stage.inputs)
        cases.append(
            Case(tuple(array.astype(np.uint8) if array.dtype == bool else array for array in inputs), low, high)
        )
    return [*cases, replace(cases[-1], low=cases[-1].high, high=cases[-1].low)]


def _gradients(rng: Rng, size: tuple[int, int]) -> Array:
    gx, gy = rng.integers(-STEEPEST, STEEPEST + 1, (2, *size))
    return np.stack([gx, gy - np.sign(gy + 0.5) * ((gx + gy) & 1)]).astype(np.int16)  # Sobel's sum is even


def fullest_cells(bench: StageBench) -> list[Case]:
    """Return cells that take each bin of a histogram to its limit."""
    if bench.name == "orientation":
        directions = STEEPEST * np.array([[1, 1, 0, -1, -1, -1, 0, 1], [0, 1, 1, 1, 0, -1, -1, -1]], np.int16)
        return [bench.case(*np.kron(directions.reshape(2, 4, 2), np.ones((CELL, CELL), np.int16)))]
    if bench.name == "chaincode":
        y, x = np.indices((CELL, CELL))
        cells = [[y % 2, x % 2], [(x + y) % 2, (x + y + 1) % 2], [(x + y) % 3 == 0, x >= 0]]
        return [bench.case(np.block(cells).astype(np.uint8))]
    return []


def breadth(bench: StageBench, rng: Rng) -> list[Case]:
    return pictured(bench, rng) + scrambled(bench, rng) + fullest_cells(bench)


def _neighbourhoods(core: CoreConfig, values: int, shift: int = 0) -> Iterator[Array]:
    """Yield frames tiled with every 3×3 block of `values` values, moved right by `shift` pixels."""
    blocks = (np.arange(values**9)[:, None] // values ** np.arange(9) % values).astype(np.uint8).reshape(-1, 3, 3)
    across, down = (core.max_width - CELL) // 3, min(core.max_height(core.max_width), 96) // 3
    for start in range(0, len(blocks), across * down):
        some = blocks[start : start + across * down]
        tiles = np.resize(some, (-(-len(some) // across), across, 3, 3)).swapaxes(1, 2).reshape(-1, 3 * across)
        yield np.pad(tiles, ((0, -len(tiles) % CELL), (shift, core.max_width - 3 * across - shift)))


def _in_every_lane(bench: StageBench) -> list[Array]:
    return [frame for lane in range(bench.core.pixels_per_clock) for frame in _neighbourhoods(bench.core, 2, lane)]


def _every_grey(bench: StageBench) -> list[Case]:
    greys = np.arange(256, dtype=np.uint8).reshape(-1, CELL)
    return [bench.case(np.roll(greys, lane, 1)) for lane in range(bench.core.pixels_per_clock)]


def _every_gradient(bench: StageBench) -> list[Case]:
    pairs = np.indices((2 * STEEPEST + 1,) * 2, np.int16).reshape(2, -1) - STEEPEST
    pairs = pairs[:, pairs.sum(0) % 2 == 0]
    shape = (bench.core.max_height(bench.core.max_width), bench.core.max_width)
    frames = np.pad(pairs, ((0, 0), (0, -pairs.shape[1] % (shape[0] * shape[1])))).reshape(2, -1, *shape)
    return [bench.case(gx, gy) for gx, gy in zip(*frames, strict=True)]


EXHAUSTIVE: dict[str, Callable[[StageBench], list[Case]]] = {
    "band": _every_grey,
    "hysteresis": lambda bench: [bench.case(grades) for grades in _neighbourhoods(bench.core, 3)],
    "clean": lambda bench: [bench.case(edges) for edges in _in_every_lane(bench)],
    "bridge": lambda bench: [bench.case(edges) for edges in _in_every_lane(bench)],
    "seams": lambda bench: [bench.case(np.ones_like(inside), inside) for inside in _in_every_lane(bench)],
    "chaincode": lambda bench: [bench.case(edges) for edges in _in_every_lane(bench)],
    "polar": _every_gradient,
    "orientation": _every_gradient,
}
