"""Scripts for the whole core: a fixed tour of its corners, and seeded random ones."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from auricle.golden import CELL, Config, Output
from auricle.golden.config import MAGNITUDE_BITS, MAX_BANDS, MAX_THRESHOLD, READINGS
from auricle.golden.contract.build import FRAMINGS, PIXELS_PER_CLOCK
from auricle.hw.config import CoreConfig
from auricle.sim.benches.core_bench import TRAFFIC, CoreBench, Traffic
from auricle.sim.benches.damage import DAMAGES, impossible_sizes, resized
from auricle.sim.benches.framing import Frame
from auricle.sim.benches.harness import Script
from auricle.sim.benches.patterns import PATTERNS, Rng, noise, terraces, waves


def tour(bench: CoreBench, rng: Rng) -> Script:
    """Every pattern and kind of traffic, the smallest, widest, tallest and largest frames, and changes of setting."""
    core = bench.core
    widest, tallest = (core.max_height(core.max_width), core.max_width), (core.max_height(CELL), CELL)
    sizes = [(8, 8), (8, 8), widest, (16, 8), (8, min(24, core.max_width)), (8, 8), (8, 8), tallest]
    names = rng.permutation(list(PATTERNS))
    frames = [bench.frame(PATTERNS[name](rng, *size)) for name, size in zip(names, sizes, strict=True)]
    frames[3] = replace(frames[3], low=10, high=60)
    frames[4] = replace(frames[4], outputs=Output(int(rng.integers(1, 7))))
    return bench.script(list(map(bench.beats, frames, itertools.cycle(TRAFFIC.values()))))


def broken(bench: CoreBench, rng: Rng) -> Script:
    """Every kind of damage and every impossible size, each followed by good frames."""
    parts = []
    for damage, traffic in zip(DAMAGES.values(), itertools.cycle(TRAFFIC.values())):
        size = (16, min(24, bench.core.max_width))
        first, second, third = (bench.beats(bench.frame(waves(rng, *size)), traffic) for _ in range(3))
        parts += [damage(first, bench, rng), second, third]
    for size in impossible_sizes(bench.core):
        parts.append(resized(bench.beats(bench.frame(noise(rng, 8, 8))), *size))
    return bench.script([*parts, bench.beats(bench.frame(noise(rng, 8, 8)))])


def threshold_bits(bench: CoreBench, rng: Rng) -> Script:
    """Frames whose chain codes hang on one bit of a threshold: each bit, both ways. Random ones seldom do."""
    frames = []
    for name, bit in itertools.product(("low", "high"), range(MAGNITUDE_BITS)):
        for _ in range(3000):
            pixels = terraces(rng, 24, min(24, bench.core.max_width))
            low, high = sorted(rng.integers(rng.choice([200, MAX_THRESHOLD]), size=2).tolist())
            frame = Frame(pixels, low, high, Output.CHAINCODE)
            twin = replace(frame, **{name: getattr(frame, name) ^ 1 << bit})
            if (bench.golden(frame)[frame.outputs] != bench.golden(twin)[frame.outputs]).any():
                frames += [frame, twin]
                break
    return bench.script(list(map(bench.beats, frames)))


def crowded(bench: CoreBench, rng: Rng) -> Script:
    """The narrowest frames, queued behind a slow reader, so that one follows another as closely as it ever can."""
    frames = [bench.frame(waves(rng, CELL * int(height), CELL)) for height in np.repeat([1, 2, 3], 8)]
    return bench.script([bench.beats(frame, Traffic(stall=(0, 0, 200), burst=511)) for frame in frames])


def random_build(rng: Rng, index: int) -> tuple[Config, CoreConfig]:
    """Draw a build. Consecutive indices step through every band count and pixels per clock."""
    readings: dict[str, Any] = {name: str(rng.choice(choices)) for name, choices in READINGS.items()}
    config = Config(bands=1 + 7 * index % MAX_BANDS, **readings)
    width = CELL * int(rng.choice([1, 3, 8, 17, 32, 40]))
    pixels = int(rng.integers(CELL * width, 25_000))
    lanes = PIXELS_PER_CLOCK[(index + index // MAX_BANDS) % len(PIXELS_PER_CLOCK)]
    return config, CoreConfig(lanes, width, pixels, str(rng.choice(FRAMINGS)))


def random_script(bench: CoreBench, rng: Rng, pixels: int, *, disturbed: float = 0.5) -> Script:
    """Send at least `pixels` pixels in runs of like frames. A share of the runs is `disturbed` by traffic or damage."""
    parts: list[Script] = []
    while pixels > 0:
        size = _random_size(bench.core, rng)
        low, high = sorted(np.minimum(rng.exponential(200, 2), MAX_THRESHOLD).astype(int).tolist())
        if rng.random() < 0.1:
            low, high = rng.choice([0, MAX_THRESHOLD, *rng.integers(MAX_THRESHOLD, size=2)], 2).tolist()
        outputs = Output(int(rng.integers(8))) if rng.random() < 0.3 else Output.ALL
        rough = rng.random() < disturbed
        traffic = _random_traffic(rng) if rough else Traffic()
        for _ in range(rng.integers(1, 6)):
            frame = Frame(PATTERNS[rng.choice(list(PATTERNS))](rng, *size), low, high, outputs)
            beats = bench.beats(frame, traffic)
            damaged = rough and rng.random() < 0.15
            parts.append(DAMAGES[rng.choice(list(DAMAGES))](beats, bench, rng) if damaged else beats)
            pixels -= frame.pixels.size
    return bench.script(parts)


def _random_size(core: CoreConfig, rng: Rng) -> tuple[int, int]:
    def side(limit: int) -> int:  # the ends of the range are the likeliest to be wrong
        return int(rng.choice([CELL, limit, *(CELL * rng.integers(1, limit // CELL + 1, 4))]))

    width = side(core.max_width)
    return side(core.max_height(width)), width


def _random_traffic(rng: Rng) -> Traffic:
    idle, *stall = rng.choice([0, 0, 30, 128, 200], 4).tolist()
    if rng.random() < 0.3:
        stall[rng.integers(2)] = 250  # cells are few, so only a very slow reader fills their FIFO
    return Traffic(idle, (stall[0], stall[1], stall[2]), int(rng.choice([0, 0, 3, 31, 127])), bool(rng.integers(2)))
