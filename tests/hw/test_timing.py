import numpy as np
import pytest

from auricle.golden import Config
from auricle.golden.contract.build import PIXELS_PER_CLOCK
from auricle.hw.config import CoreConfig
from auricle.hw.timing import CLEARING_CLOCKS, frame_period, latency
from auricle.sim.benches.bench import Cocotb, Compiled, moved, play
from auricle.sim.benches.core_bench import PORTS, CoreBench
from auricle.sim.benches.harness import FRAME_MARK, Mode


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
        ends = beats["cycle"].reshape(5, -1)[:, -1]
        assert ends[0] - received == latency(config, build, width, height, output)
        assert set(np.diff(ends)) == {frame_period(build, width, height)}


@pytest.mark.parametrize(("width", "height"), [(64, 16), (8, 8), (32, 32), (64, 24), (256, 96), (8, 512)])
@pytest.mark.parametrize("line_blanking", [0, 3])
def test_a_camera_that_keeps_to_the_period_never_sees_tready_low(width, height, line_blanking):
    """The source gives each beat for one clock, whatever `tready` says, so a single low would break a frame."""
    bench, rng = CoreBench(Config(), CoreConfig()), np.random.default_rng(0)
    parts = [bench.design.steps(1, clocks=CLEARING_CLOCKS)]
    for _ in range(8):
        beats = bench.beats(bench.frame(rng.integers(0, 256, (height, width), np.uint8)))
        beats["mode"] = Mode.HOLD
        for line in np.split(beats, height):
            parts += [line, *[bench.design.steps(1)] * line_blanking]
        rest = frame_period(bench.core, width, height) - len(beats) - height * line_blanking
        parts.append(bench.design.steps(1, clocks=max(rest, 5)))
    assert bench.run(bench.script(parts), Compiled()).pixels == 8 * width * height


@pytest.mark.parametrize("lanes", PIXELS_PER_CLOCK)
@pytest.mark.parametrize(("width", "height"), [(48, 176), (176, 128)])
def test_the_core_sustains_nearly_its_nominal_rate(lanes, width, height):
    assert width * height / frame_period(CoreConfig(lanes), width, height) >= 0.99 * lanes
