import re
import shutil

import numpy as np
import pytest

from auricle.golden import Config
from auricle.golden.contract.build import Cause
from auricle.hw.config import CoreConfig
from auricle.hw.tools import yowasp
from auricle.sim.benches import regression, suite
from auricle.sim.benches.bench import Cocotb, Compiled, moved
from auricle.sim.benches.core_bench import TRAFFIC, CoreBench
from auricle.sim.benches.damage import DAMAGES
from auricle.sim.benches.framing import Frame
from auricle.sim.benches.patterns import waves

BUILDS = {
    "video": (suite.CONFIG, suite.CORE),
    "packet": (Config(bands=1, outside="zero", bridge="printed"), CoreConfig(8, 40, 1000, "packet")),
}
ACCEPTED = "accepted"
# What the core makes of one damaged frame and the good one behind it; a third is always good.
VERDICTS = {
    ("short", "video"): [Cause.SHORT, ACCEPTED],
    ("short", "packet"): [Cause.SHORT, ACCEPTED],
    ("long", "video"): [Cause.LONG, ACCEPTED],
    ("long", "packet"): [Cause.LONG, ACCEPTED],
    ("cut_off", "video"): [Cause.EARLY_START, ACCEPTED],
    ("cut_off", "packet"): [Cause.LONG],  # with no `tlast` between them, the two are one packet
    ("missing_start", "video"): [Cause.NO_START, ACCEPTED],
    ("missing_start", "packet"): [Cause.SHORT, ACCEPTED],
    ("surplus_line", "video"): [ACCEPTED, Cause.NO_START, ACCEPTED],
    ("surplus_line", "packet"): [ACCEPTED, Cause.SIZE, ACCEPTED],  # the bench garbles settings after a first beat
    **{("impossible_size", framing): [Cause.SIZE, ACCEPTED] for framing in BUILDS},
    **{("reset_in_frame", framing): [ACCEPTED] for framing in BUILDS},
    **{("reset_in_flight", framing): [ACCEPTED, ACCEPTED] for framing in BUILDS},
}


@pytest.mark.parametrize(
    ("config", "core"),
    [
        (Config(bands=2, bridge="printed"), CoreConfig(1, 16, 256, "packet")),
        (Config(bands=1, seams="remove"), CoreConfig(2, 8, 128)),
        (Config(), CoreConfig(4, 32, 512)),
        (Config(), CoreConfig(2, 24, 256, chainlets=False)),
    ],
    ids=["1", "2", "4", "no chainlets"],
)
def test_core_equals_golden_and_has_no_unknowns_on_icarus(config, core):
    bench = CoreBench(config, core)
    outcome = bench.run(regression.tour(bench, np.random.default_rng(1)), Cocotb("icarus"))
    assert outcome.pixels == sum(frame.pixels.size for frame in outcome.arrivals) > core.max_pixels


def test_at_8_pixels_per_clock_both_simulators_and_the_compiled_model_pass_on_the_same_clocks():
    bench = CoreBench(*BUILDS["packet"])
    script = regression.tour(bench, np.random.default_rng(2))
    icarus, *others = (bench.run(script, way).records for way in (Cocotb(), Cocotb("verilator"), Compiled()))
    for records in others:
        assert records[["cycle", "moved"]].tolist() == icarus[["cycle", "moved"]].tolist()


@pytest.mark.parametrize("framing", BUILDS)
def test_random_regression(framing):
    bench = CoreBench(*BUILDS[framing])
    outcomes = [bench.run(script, Compiled()) for script in suite.core_scripts(bench)]
    assert sum(outcome.pixels for outcome in outcomes) > suite.RANDOM_SCRIPTS * suite.RANDOM_PIXELS / 2


@pytest.mark.parametrize(("damage", "framing"), VERDICTS)
def test_a_broken_frame_is_flagged_and_the_next_is_exact(damage, framing):
    bench, rng = CoreBench(*BUILDS[framing]), np.random.default_rng(3)
    for traffic in TRAFFIC.values():
        first, *others = (bench.beats(bench.frame(waves(rng, 16, 24)), traffic) for _ in range(3))
        outcome = bench.run(bench.script([DAMAGES[damage](first, bench, rng), *others]), Compiled())
        verdicts = [ACCEPTED if isinstance(arrival, Frame) else arrival for arrival in outcome.arrivals]
        assert verdicts == [*VERDICTS[damage, framing], ACCEPTED]


@pytest.mark.parametrize("framing", BUILDS)
def test_a_reset_while_every_port_is_stalled(framing):
    bench, rng = CoreBench(*BUILDS[framing]), np.random.default_rng(4)
    first, second = (bench.beats(bench.frame(waves(rng, 16, 24))) for _ in range(2))
    script = bench.script([DAMAGES["reset_in_stall"](first, bench, rng), second])
    outcome = bench.run(script, Compiled())
    assert outcome.pixels == 16 * 24
    # The source was held too: the core never took all that it was offered.
    assert moved(bench.design, outcome.records, "events").size < len(outcome.arrivals)


def test_the_largest_default_frames():
    bench = CoreBench(Config(), CoreConfig())
    outcome = bench.run(regression.tour(bench, np.random.default_rng(5)), Compiled())
    assert {(96, 256), (3072, 8), (8, 8)} <= {frame.pixels.shape for frame in outcome.arrivals}


def test_random_builds_span_every_band_count_and_pixels_per_clock():
    builds = [regression.random_build(np.random.default_rng(index), index) for index in range(12)]
    assert {config.bands for config, _ in builds} == set(range(1, 11))
    assert {core.pixels_per_clock for _, core in builds} == {1, 2, 4, 8}


def test_no_combinational_path_leads_from_a_ready_to_an_output(tmp_path):
    shutil.copy(CoreBench(suite.CONFIG, suite.CORE).design.verilog, tmp_path / "core.v")
    cone = "i:m_axis_*_tready %coe*"
    script = f"read_verilog core.v; proc; select -count {cone}; select -count {cone} o:* %i"
    reached, outputs = re.findall(r"(\d+) objects", yowasp.run("yosys", ["-p", script], tmp_path))
    assert (int(reached) > 3, int(outputs)) == (True, 0)
