"""The runs that `make test` makes, so that `make mutate` and `make coverage` judge those and no others."""

from collections.abc import Iterator

import numpy as np

from auricle.golden import Config
from auricle.hw.config import CoreConfig
from auricle.sim.benches import regression, stage_cases
from auricle.sim.benches.core_bench import CoreBench
from auricle.sim.benches.harness import Script
from auricle.sim.benches.stage_bench import Case, StageBench

# Every stage has logic in this build, no bit of a band is constant, the narrowest lines need padding,
# and two frames fill the ring.
CONFIG = Config(bands=3, seams="remove")
CORE = CoreConfig(pixels_per_clock=4, max_width=32, max_pixels=2560)
BAND = 1  # it has greys below and above it
RANDOM_SCRIPTS, RANDOM_PIXELS = 8, 50_000


def stage_run(bench: StageBench, seed: int = 0) -> tuple[list[Case], Script]:
    rng = np.random.default_rng(seed)
    cases = stage_cases.breadth(bench, rng)
    return cases, bench.script(cases, rng)


def exhaustive_run(bench: StageBench) -> tuple[list[Case], Script]:
    cases = stage_cases.EXHAUSTIVE[bench.name](bench)
    return cases, bench.script(cases, np.random.default_rng(0))


def core_scripts(bench: CoreBench) -> Iterator[Script]:
    rng = np.random.default_rng(0)
    for directed in (regression.tour, regression.broken, regression.threshold_bits, regression.crowded):
        yield directed(bench, rng)
    for _ in range(RANDOM_SCRIPTS):
        yield regression.random_script(bench, rng, RANDOM_PIXELS)
