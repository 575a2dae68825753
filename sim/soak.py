"""`make soak`: the builds and simulators that `make test` leaves out, and a billion pixels through the core."""

import itertools
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import click
import numpy as np
from joblib import cpu_count

from auricle.golden import Config, Output
from auricle.golden.config import MAX_BANDS, READINGS
from auricle.golden.contract.build import FRAMINGS, PIXELS_PER_CLOCK
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.stages.alone import STAGES
from auricle.sim.benches import apart_cases, reader_suite, regression, suite
from auricle.sim.benches.bench import Cocotb, Compiled, Mismatch
from auricle.sim.benches.core_bench import CoreBench
from auricle.sim.benches.patterns import PATTERNS
from auricle.sim.benches.reader_bench import ReaderBench
from auricle.sim.benches.stage_bench import StageBench

RANDOM_BUILDS = 12
BUILD_PIXELS = 4_000_000  # through each random build
BULK_PIXELS = 25_000_000  # in each job of the widest default core, which takes the rest
SCRIPT_PIXELS = 1_000_000
READERS = (
    ReaderConfig(),
    ReaderConfig(1, "video", "yuyv", chainlets=False),
    ReaderConfig(2, "packet", "yuyv", chainlets=False),
)

Job = tuple[str, Callable[[], int]]  # what it is, and a run that returns the pixels checked through a compiled core


def jobs(pixels: int, seed: int) -> Iterator[Job]:
    for index, name in enumerate(STAGES):
        yield f"{name} on icarus", partial(_stage, name, PIXELS_PER_CLOCK, "icarus", seed)
        yield f"{name} on verilator", partial(_stage, name, (PIXELS_PER_CLOCK[(index + seed) % 4],), "verilator", seed)
    for bands in range(1, MAX_BANDS + 1):
        yield f"every grey through each of {bands} bands", partial(_bands, bands)
    for index, lanes in enumerate(PIXELS_PER_CLOCK):
        # Line buffers of this width leave addresses unused, which would read as unknown.
        core = CoreConfig(lanes, max_width=40, max_pixels=640, framing=FRAMINGS[(index + seed) % 2])
        yield f"broken streams on icarus, {core}", partial(_broken, core, seed)
    for index in range(RANDOM_BUILDS):
        config, core = regression.random_build(np.random.default_rng([seed, index]), index)
        yield f"{config}, {core}", partial(_random, config, core, BUILD_PIXELS, 0.5, [seed, 0, index])
    for index in range(-(-(pixels - RANDOM_BUILDS * BUILD_PIXELS) // BULK_PIXELS)):
        run = partial(_random, Config(), CoreConfig(pixels_per_clock=8), BULK_PIXELS, 0.02, [seed, 1, index])
        yield f"the default core at 8 pixels per clock, run {index}", run
    for name, simulator in itertools.product(apart_cases.CASES, ("icarus", "verilator")):
        yield f"the reader's {name} on {simulator}", partial(_apart, name, simulator, seed)
    for build in READERS:
        yield f"sizes, broken streams, resets and hard pictures, {build}", partial(_reader, build, seed)
    yield "a small picture through the reader on icarus", partial(_small_picture, seed)


def _apart(name: str, simulator: str, seed: int) -> int:
    apart_cases.check(name, Cocotb(simulator), seed + 1)
    return 0


def _reader(build: ReaderConfig, seed: int) -> int:
    bench, rng, picture = (
        ReaderBench(Config(), build),
        np.random.default_rng(seed),
        PATTERNS["waves"](np.random.default_rng(seed), 120, 90),
    )
    frames = [bench.frame(hard, Output.ALL, True) for _, hard in reader_suite.hard_pictures(picture, rng)]
    scripts = [reader_suite.sizes(bench, rng), reader_suite.broken(bench, rng, 300)]
    scripts += [reader_suite.resets(bench, picture, rng.integers(1, 700_000, 12).tolist())]
    scripts += [bench.script([bench.exchange(frame, reader_suite.UNEVEN) for frame in frames])]
    return sum(bench.run(script, Compiled()).pixels for script in scripts)


def _small_picture(seed: int) -> int:
    bench = ReaderBench(Config(), ReaderConfig(chainlets=False))
    frame = bench.frame(PATTERNS["waves"](np.random.default_rng(seed), 24, 16), Output(0), True)
    bench.run(bench.script([bench.exchange(frame)]), Cocotb())
    return 0


def _stage(name: str, lane_counts: tuple[int, ...], simulator: str, seed: int) -> int:
    for lanes in lane_counts:
        bench = StageBench(name, suite.CONFIG, replace(suite.CORE, pixels_per_clock=lanes), suite.BAND)
        bench.run(*suite.stage_run(bench, seed + 1), Cocotb(simulator))
    return 0


def _bands(bands: int) -> int:
    for band, outside in itertools.product(range(bands), READINGS["outside"]):
        bench = StageBench("band", Config(bands=bands, outside=outside), suite.CORE, band)
        bench.run(*suite.exhaustive_run(bench), Cocotb())
    return 0


def _broken(core: CoreConfig, seed: int) -> int:
    bench = CoreBench(Config(bands=1), core)
    bench.run(regression.broken(bench, np.random.default_rng(seed)), Cocotb())
    return 0


def _random(config: Config, core: CoreConfig, pixels: int, disturbed: float, seed: list[int]) -> int:
    bench, rng = CoreBench(config, core), np.random.default_rng(seed)
    checked = bench.run(regression.tour(bench, rng), Compiled()).pixels
    while checked < pixels:
        script = regression.random_script(bench, rng, min(SCRIPT_PIXELS, pixels - checked), disturbed=disturbed)
        checked += bench.run(script, Compiled()).pixels
    return checked


def _attempt(job: Job) -> int | Mismatch:
    try:
        return job[1]()
    except Mismatch as mismatch:
        return mismatch


@click.command()
@click.option("--pixels", default=1_000_000_000, show_default=True, help="At least this many, checked in full.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0))
@click.option("--jobs", "span", type=(int, int), metavar="FIRST LAST", help="Run only the jobs with these numbers.")
def main(pixels: int, seed: int, span: tuple[int, int] | None) -> None:
    """Run the long regression, on every core."""
    chosen = {n: job for n, job in enumerate(jobs(pixels, seed)) if span is None or span[0] <= n <= span[1]}
    total = failures = 0
    with ThreadPoolExecutor(cpu_count()) as pool:
        for (number, job), result in zip(chosen.items(), pool.map(_attempt, chosen.values()), strict=True):
            if isinstance(result, Mismatch):
                failures += 1
            else:
                total += result
            print(
                f"{number:3} {job[0]}: {f'MISMATCH in {result}' if isinstance(result, Mismatch) else 'ok'}", flush=True
            )
    print(f"{len(chosen)} jobs, {failures} failed; {total:,} pixels through compiled cores equal the golden model's")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
