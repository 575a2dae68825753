"""Runs given frames through each stage alone and then the whole core, with random idles and stalls."""

from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
from joblib import cpu_count

from auricle.golden import Config, trace
from auricle.hw.config import CoreConfig
from auricle.hw.stages.alone import STAGES
from auricle.sim.benches.bench import Cocotb, Mismatch
from auricle.sim.benches.core_bench import TRAFFIC, CoreBench
from auricle.sim.benches.patterns import Pixels
from auricle.sim.benches.stage_bench import StageBench
from auricle.sim.tools import toolchain
from auricle.sim.tools.cosimulation import WAVE_SUFFIXES

WITHOUT_CHAINLETS = ("equalize", "smooth", "gradient", "orientation")


def simulate(
    frames: Mapping[str, Pixels],
    config: Config,
    core: CoreConfig,
    simulator: str,
    waves: Path | None = None,
    only: Collection[str] = (),
) -> Iterator[tuple[str, Mismatch | None]]:
    """Yield each bench's name and its first mismatch, in pipeline order. `waves` is a folder, for a file a bench.

    `only` names the benches to run, or their stages: `band` stands for every band's.
    """
    modules = stage_modules(config, core)
    stages = {**{name: stage for name, (stage, _) in modules.items()}, "core": "core"}
    if unknown := set(only) - {*stages, *stages.values()}:
        raise ValueError(f"this build has no stage {min(unknown)!r}: choose from {', '.join(stages)}")
    chosen = [name for name, stage in stages.items() if not only or name in only or stage in only]
    toolchain.require("cocotb")
    toolchain.ensure(simulator)
    traces = {name: {"frame": pixels, **trace(pixels, config)} for name, pixels in frames.items()}
    titles = [f"{number} ({name})" for number, name in enumerate(frames)]

    def run_stage(cocotb: Cocotb, stage: str, band: int) -> None:
        bench = StageBench(stage, config, core, band)
        cases, names = [], []
        for title, traced in zip(titles, traces.values(), strict=True):
            bands = bench.traced(traced)
            cases += bands
            names += [f"{title}, band {index}" for index in range(len(bands))] if len(bands) > 1 else [title]
        bench.run(cases, bench.script(cases, np.random.default_rng(0)), cocotb, names)

    def run_core(cocotb: Cocotb) -> None:
        bench = CoreBench(config, core)
        traffic = cycle([TRAFFIC["bursts"], TRAFFIC["full rate"], TRAFFIC["stalls"], TRAFFIC["idles"]])
        parts = [bench.beats(bench.frame(pixels), next(traffic)) for pixels in frames.values()]
        bench.run(bench.script(parts), cocotb, titles)

    def attempt(name: str) -> Mismatch | None:
        cocotb = Cocotb(simulator, waves and waves / f"{name}{WAVE_SUFFIXES[simulator]}")
        try:
            if name == "core":
                run_core(cocotb)
            else:
                run_stage(cocotb, *modules[name])
        except Mismatch as mismatch:
            return mismatch
        return None

    pool = ThreadPoolExecutor(cpu_count())
    try:
        # The core takes longest, so it starts first.
        futures = {name: pool.submit(attempt, name) for name in reversed(chosen)}
        for name in chosen:
            yield name, futures[name].result()
    finally:
        pool.shutdown(cancel_futures=True)


def stage_modules(config: Config, core: CoreConfig) -> dict[str, tuple[str, int]]:
    """Name each distinct module of a core's stages, with its stage and band. `polar` is a part of `sobel`."""
    return {
        f"band{band}" if stage == "band" else stage: (stage, band)
        for stage in STAGES
        if stage != "polar" and (core.chainlets or stage in WITHOUT_CHAINLETS)
        for band in range(config.bands if stage == "band" else 1)
    }
