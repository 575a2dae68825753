"""Runs given frames through each stage alone and then the whole core or reader, with random idles and stalls."""

import string
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from joblib import cpu_count

from auricle.golden import Config, trace
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.stages.alone import STAGES
from auricle.sim.benches import apart_cases
from auricle.sim.benches.bench import Cocotb, Compiled, Mismatch
from auricle.sim.benches.core_bench import TRAFFIC, CoreBench
from auricle.sim.benches.patterns import Pixels
from auricle.sim.benches.reader_bench import ReaderBench
from auricle.sim.benches.stage_bench import StageBench
from auricle.sim.tools import toolchain
from auricle.sim.tools.cosimulation import WAVE_SUFFIXES

WITHOUT_CHAINLETS = ("equalize", "smooth", "gradient", "orientation")
IN_TURN = [TRAFFIC[name] for name in ("bursts", "full rate", "stalls", "idles")]

Run = Callable[[Cocotb], None]


def simulate(
    frames: Mapping[str, Pixels],
    config: Config,
    core: CoreConfig | ReaderConfig,
    simulator: str,
    waves: Path | None = None,
    only: Collection[str] = (),
) -> Iterator[tuple[str, Mismatch | None]]:
    """Yield each bench's name and its first mismatch, in pipeline order. `waves` is a folder, for a file a bench.

    `only` names the benches to run, or their stages: `band` stands for every band's.
    """
    toolchain.require("cocotb")
    toolchain.ensure(simulator)
    titles = [f"{number} ({name})" for number, name in enumerate(frames)]
    if isinstance(core, ReaderConfig):
        runs = _reader_runs(frames, titles, config, core)
    else:
        runs = _core_runs(frames, titles, config, core)
    stages = {name: name.rstrip(string.digits) for name in runs}
    if unknown := set(only) - {*stages, *stages.values()}:
        raise ValueError(f"this build has no stage {min(unknown)!r}: choose from {', '.join(stages)}")
    chosen = [name for name, stage in stages.items() if not only or name in only or stage in only]

    def attempt(name: str) -> Mismatch | None:
        try:
            runs[name](Cocotb(simulator, waves and waves / f"{name}{WAVE_SUFFIXES[simulator]}"))
        except Mismatch as mismatch:
            return mismatch
        return None

    pool = ThreadPoolExecutor(cpu_count())
    try:
        # The top takes longest, so it starts first.
        futures = {name: pool.submit(attempt, name) for name in reversed(chosen)}
        for name in chosen:
            yield name, futures[name].result()
    finally:
        pool.shutdown(cancel_futures=True)


def _core_runs(frames: Mapping[str, Pixels], titles: list[str], config: Config, core: CoreConfig) -> dict[str, Run]:
    traces = [{"frame": pixels, **trace(pixels, config)} for pixels in frames.values()]

    def run_stage(stage: str, band: int, cocotb: Cocotb) -> None:
        bench = StageBench(stage, config, core, band)
        cases, names = [], []
        for title, traced in zip(titles, traces, strict=True):
            bands = bench.traced(traced)
            cases += bands
            names += [f"{title}, band {index}" for index in range(len(bands))] if len(bands) > 1 else [title]
        bench.run(cases, bench.script(cases, np.random.default_rng(0)), cocotb, names)

    def run_core(cocotb: Cocotb) -> None:
        bench, traffic = CoreBench(config, core), cycle(IN_TURN)
        parts = [bench.beats(bench.frame(pixels), next(traffic)) for pixels in frames.values()]
        bench.run(bench.script(parts), cocotb, titles)

    return {
        **{name: partial(run_stage, *module) for name, module in stage_modules(config, core).items()},
        "core": run_core,
    }


def _reader_runs(
    frames: Mapping[str, Pixels], titles: list[str], config: Config, build: ReaderConfig
) -> dict[str, Run]:
    """The stages get their own cases, since most of them never see a picture."""

    def run_reader(cocotb: Cocotb) -> None:
        bench, traffic = ReaderBench(config, build), cycle(IN_TURN)
        parts = [bench.exchange(bench.frame(pixels, build.outputs, True), next(traffic)) for pixels in frames.values()]
        compiled = cocotb.simulator == "verilator" and not cocotb.waves  # the same model, clocked ten times as fast
        bench.run(bench.script(parts), Compiled() if compiled else cocotb, titles)

    return {**{stage: partial(apart_cases.check, stage) for stage in apart_cases.CASES}, "reader": run_reader}


def stage_modules(config: Config, core: CoreConfig) -> dict[str, tuple[str, int]]:
    """Name each distinct module of a core's stages, with its stage and band. `polar` is a part of `sobel`."""
    return {
        f"band{band}" if stage == "band" else stage: (stage, band)
        for stage in STAGES
        if stage != "polar" and (core.chainlets or stage in WITHOUT_CHAINLETS)
        for band in range(config.bands if stage == "band" else 1)
    }
