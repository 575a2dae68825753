from dataclasses import replace

import numpy as np
import pytest

from auricle.golden import Config
from auricle.hw.config import CoreConfig
from auricle.hw.stages.alone import STAGES
from auricle.sim.benches import stage_cases, suite
from auricle.sim.benches.bench import Cocotb, Compiled
from auricle.sim.benches.stage_bench import StageBench

OTHER_READINGS = Config(bands=10, outside="zero", bridge="printed", seams="keep")
# `make soak` crosses every stage with every pixels per clock.
OTHER_LANES = {name: (8, 1, 2)[index % 3] for index, name in enumerate(STAGES)}


@pytest.mark.parametrize("name", STAGES)
def test_stage_equals_golden(name):
    bench = StageBench(name, suite.CONFIG, suite.CORE, suite.BAND)
    bench.run(*suite.stage_run(bench), Cocotb())


@pytest.mark.parametrize("name", STAGES)
def test_stage_equals_golden_with_other_readings_and_lanes(name):
    bench = StageBench(name, OTHER_READINGS, CoreConfig(OTHER_LANES[name], 40, 1000), band=7)
    bench.run(*suite.stage_run(bench), Cocotb())


@pytest.mark.parametrize("name", stage_cases.EXHAUSTIVE)
def test_every_input(name):
    bench = StageBench(name, suite.CONFIG, suite.CORE, suite.BAND)
    cases, script = suite.exhaustive_run(bench)
    bench.run(cases, script, Compiled() if len(script) > 50_000 else Cocotb())


@pytest.mark.parametrize(
    ("name", "config", "band"),
    [("bridge", OTHER_READINGS, 0), ("band", Config(bands=1), 0), ("band", Config(), 0), ("band", OTHER_READINGS, 9)],
)
def test_every_input_with_other_readings(name, config, band):
    bench = StageBench(name, config, suite.CORE, band)
    bench.run(*suite.exhaustive_run(bench), Cocotb())


@pytest.mark.parametrize(("name", "values", "lanes"), [("clean", 2, 4), ("hysteresis", 3, 1)])
def test_the_exhaustive_frames_hold_every_neighbourhood(name, values, lanes):
    bench = StageBench(name, suite.CONFIG, replace(suite.CORE, pixels_per_clock=lanes))
    seen = set()
    for case in stage_cases.EXHAUSTIVE[name](bench):
        blocks = np.lib.stride_tricks.sliding_window_view(case.inputs[0], (3, 3))
        codes = blocks.reshape(*blocks.shape[:2], 9) @ values ** np.arange(9)
        seen |= set((codes * lanes + np.arange(codes.shape[1]) % lanes).ravel().tolist())
    assert len(seen) == values**9 * lanes


def test_the_fullest_cells_reach_the_limits_of_the_bins():
    def fullest(name):
        bench = StageBench(name, suite.CONFIG, suite.CORE)
        return bench.expected(*stage_cases.fullest_cells(bench))[0].max((0, 1)).tolist()

    assert fullest("chaincode") == [28, 25] * 4
    assert fullest("orientation") == [64 * 1020] * 8
