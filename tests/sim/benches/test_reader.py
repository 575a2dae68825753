"""The reader's generated Verilog against the golden model: each stage apart, and the whole."""

from dataclasses import replace

import numpy as np
import pytest

from auricle.golden import Config, Output
from auricle.golden.contract import readout
from auricle.golden.contract.build import BUSY, Cause
from auricle.golden.filters import synthetic_filters
from auricle.host.synthetic import ear
from auricle.hw.config import ReaderConfig
from auricle.hw.reader import LONGEST_SILENCE
from auricle.hw.stages.apart import STAGES
from auricle.sim.benches import apart_cases, bench, reader_suite
from auricle.sim.benches.apart_bench import ApartBench
from auricle.sim.benches.bench import Cocotb, Compiled, Mismatch
from auricle.sim.benches.framing import Frame
from auricle.sim.benches.reader_bench import ReaderBench, compare_packets
from auricle.sim.benches.reader_suite import SLOW, UNEVEN

pytestmark = pytest.mark.xdist_group("reader")
EAR = ear(1, size=(60, 80))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def reader():
    return ReaderBench(Config(), ReaderConfig())


@pytest.fixture(scope="module")
def lean():
    return ReaderBench(Config(), ReaderConfig(chainlets=False))


def ears_in(reader, outcome):
    return [len(readout.decode(packet).ears) for packet in reader.packets(outcome.records)[:-1]]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_apart(stage):
    apart_cases.check(stage, Cocotb())


def test_a_stage_bench_sees_a_wrong_bit():
    frame = ApartBench("frame")
    first = apart_cases.draw(frame)[0]
    with pytest.raises(Mismatch, match=r"frame, frame \d+x384, y"):
        frame.run([replace(first, due={"y": first.due["y"] ^ 1})], frame.script([first]), Cocotb())


def test_every_output_and_the_picture_under_a_slow_reader(reader):
    frame = replace(reader.frame(EAR, Output.ALL, with_picture=True), low=60, high=170)
    assert ears_in(reader, reader.run(reader.script([reader.exchange(frame, SLOW)]), Compiled()))[0] > 0


def test_hard_pictures_one_after_another(lean, rng):
    pictures = dict(reader_suite.hard_pictures(EAR, rng))
    script = lean.script([lean.exchange(lean.frame(picture, Output(0)), UNEVEN) for picture in pictures.values()])
    found = dict(zip(pictures, ears_in(lean, lean.run(script, Compiled(), list(pictures))), strict=True))
    assert found["two ears"] >= 2


def test_the_largest_picture_at_every_scale(lean, rng):
    picture = np.kron(rng.integers(0, 256, (96, 96)), np.ones((4, 4))).astype(np.uint8)
    outcome = lean.run(lean.script([lean.exchange(lean.frame(picture, Output(0), with_picture=True))]), Compiled())
    assert 1_000_000 < lean.clocks(outcome.records)[0] < LONGEST_SILENCE


def test_1080p_is_never_held_back_and_a_chain_code_that_is_not_built_is_left_out(lean):
    beats = lean.beats(lean.frame(ear(2, size=(384, 216)).repeat(5, 0).repeat(5, 1), Output.CHAINCODE))
    outcome = lean.run(lean.script([beats, lean.packet()]), Compiled())
    accepted = bench.moved(lean.design, outcome.records, "events")["cycle"][0]
    assert 0 < accepted - outcome.records["cycle"][1] - len(beats) < 8


def test_sizes_at_each_factor(lean, rng):
    lean.run(reader_suite.sizes(lean, rng), Compiled())


def test_broken_and_early_frames_are_dropped_whole(lean, rng):
    arrivals = lean.run(reader_suite.broken(lean, rng, 150), Compiled()).arrivals
    assert {arrival for arrival in arrivals if not isinstance(arrival, Frame)} == {*Cause, BUSY}


def test_a_reset_at_any_step(lean):
    lean.run(reader_suite.resets(lean, EAR, [3, 9_000, 70_000, 330_000]), Compiled())


def test_a_host_loads_other_filters(lean, rng):
    filters = np.clip(synthetic_filters() + rng.integers(-2, 3, synthetic_filters().shape), -128, 127).astype(np.int8)
    frame = lean.frame(EAR, Output(0))
    assert lean.golden(frame, filters) != lean.golden(frame)
    lean.run(lean.script([lean.load(filters), lean.exchange(frame)]), Compiled(), filters=filters)


def test_a_small_ear_is_found_on_icarus(lean):
    frame = lean.frame(ear(5, size=(17, 24)), Output(0), with_picture=True)  # one candidate, so the fewest clocks
    outcome = lean.run(lean.script([lean.exchange(frame, UNEVEN)]), Cocotb())
    assert ears_in(lean, outcome) == [1]
    assert lean.clocks(outcome.records)[0] < 50_000, "choose a picture that is quicker with these filters"


def test_yuyv_packets_a_pixel_at_a_time_on_icarus(rng):
    other = ReaderBench(Config(), ReaderConfig(1, "packet", "yuyv", chainlets=False))
    arrivals = other.run(reader_suite.broken(other, rng, 6), Cocotb()).arrivals
    assert {arrival for arrival in arrivals if not isinstance(arrival, Frame)} >= {Cause.SHORT, Cause.LONG}


@pytest.mark.parametrize(("at", "part"), [(4, "from byte 4"), (9, "pose"), (99, "orientation"), (-1, "cut short")])
def test_a_mismatch_names_its_place(lean, at, part):
    packet = lean.golden(lean.frame(EAR))
    wrong = bytearray(packet)
    wrong[at] ^= 1
    with pytest.raises(Mismatch, match=part):
        compare_packets("0", bytes(wrong), packet)
