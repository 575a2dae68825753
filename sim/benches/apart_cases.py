"""For each of the reader's stages, inputs over their whole range, and the golden stage's answers to them."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from auricle.hw.stages.apart import STAGES
from auricle.sim.benches import capture_cases, picture_cases, readout_cases, search_cases
from auricle.sim.benches.apart_bench import ApartBench, Case
from auricle.sim.benches.bench import Simulator

_NAMES = vars(capture_cases) | vars(picture_cases) | vars(search_cases) | vars(readout_cases)
CASES: dict[str, Callable[[ApartBench, Generator], Iterator[Case]]] = {
    stage: _NAMES[f"{stage.partition('_')[0]}_cases"] for stage in STAGES
}
"""A stage's are `STAGE_cases`, which also serve its other builds, `STAGE_BUILD`."""


def draw(bench: ApartBench, seed: int = 0) -> list[Case]:
    """Return a stage's cases. Those of seed 0 serve the tests, the planted faults and the vectors."""
    return list(CASES[bench.stage](bench, np.random.default_rng(seed)))


def check(stage: str, simulator: Simulator, seed: int = 0) -> None:
    """Run one stage through its cases. A difference from the golden stage is a `Mismatch`."""
    bench = ApartBench(stage)
    cases = draw(bench, seed)
    bench.run(cases, bench.script(cases), simulator)
