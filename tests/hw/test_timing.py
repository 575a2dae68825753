import numpy as np
import pytest

from auricle.golden import Config
from auricle.golden.contract.build import PIXELS_PER_CLOCK
from auricle.hw.config import CoreConfig
from auricle.hw.timing import frame_period, latency
from auricle.sim.benches.bench import Cocotb, moved, play
from auricle.sim.benches.core_bench import PORTS, CoreBench
from auricle.sim.benches.harness import FRAME_MARK

CLEARING_CLOCKS = 600


@pytest.mark.parametrize(
    ("lanes", "seams", "width", "height"),
    [(1, "keep", 16, 24), (2, "remove", 8, 8), (4, "keep", 8, 72), (8, "remove", 48, 56)],
)
def test_the_formulas_give_the_simulated_clocks(lanes, seams, width, height):
    config, build = Config(bands=1, seams=seams), CoreConfig(lanes, max_width=width, max_pixels=width * height)
    bench = CoreBench(config, build)
    frame = bench.beats(bench.frame(np.zeros((height, width), np.uint8)))
    script = bench.script([bench.design.steps(1, clocks=CLEARING_CLOCKS), *[frame] * 5])
    records = play(bench.design, script, Cocotb())
    received = int(records["cycle"][records["marked"] == FRAME_MARK][0])
    for output, port in PORTS.items():
        beats = moved(bench.design, records, port)
        ends = beats["cycle"][beats[f"{port}_tlast"] != 0]
        assert ends[0] - received == latency(config, build, width, height, output)
        assert set(np.diff(ends)) == {frame_period(build, width, height)}


@pytest.mark.parametrize("lanes", PIXELS_PER_CLOCK)
@pytest.mark.parametrize(("width", "height"), [(48, 176), (176, 128)])
def test_the_core_sustains_nearly_its_nominal_rate(lanes, width, height):
    assert width * height / frame_period(CoreConfig(lanes), width, height) >= 0.99 * lanes
