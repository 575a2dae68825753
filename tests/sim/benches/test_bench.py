"""The bench can fail: each check is shown a design that breaks it."""

import re
from dataclasses import replace

import numpy as np
import pytest

from auricle.sim.benches import bench, suite
from auricle.sim.benches.bench import Cocotb, Compiled, Mismatch
from auricle.sim.benches.core_bench import CoreBench
from auricle.sim.benches.harness import Design, Mode, Stream
from auricle.sim.benches.patterns import noise
from auricle.sim.benches.stage_bench import StageBench

# A register slice, with one way to go wrong for each value of `mutation`.
SLICE = """
module slice (clock, resetn, mutation, in_valid, in_ready, in_data, out_valid, out_ready, out_data);
input clock;
input resetn;
input [2:0] mutation;
input in_valid;
output in_ready;
input [7:0] in_data;
output out_valid;
input out_ready;
output [7:0] out_data;
reg out_valid;
reg [7:0] out_data;
assign in_ready = !out_valid && mutation != 5;
always @(posedge clock) begin
    if (out_ready && mutation != 6 || mutation == 3) out_valid <= 0;
    if (mutation == 4) out_data <= out_data + 1;
    if (in_valid && in_ready) {out_valid, out_data} <= {1'b1, in_data};
    if (!resetn) {out_valid, out_data} <= {mutation == 2, mutation == 1 ? 8'bx : 8'b0};
end
endmodule
"""


def play_slice(folder, flaw):
    (folder / "slice.v").write_text(SLICE)
    inlet, outlet = (Stream(side, f"{side}_valid", f"{side}_ready", (f"{side}_data",)) for side in ("in", "out"))
    design = Design(folder / "slice.v", "slice", "clock", "resetn", inlet, (outlet,), ())
    beats = design.steps(40, mode=Mode.BEAT, in_valid=1, in_data=np.arange(40), idle=100, stall=128, clocks=50)
    script = bench.join([design.reset_steps(1), beats, design.steps(1, mode=Mode.DRAIN, clocks=50)])
    script["mutation"], script["deadline"] = flaw, 500
    return bench.moved(design, bench.play(design, script, Cocotb()), "out")


def test_a_sound_design_passes_and_meets_idles_and_stalls(tmp_path):
    beats = play_slice(tmp_path, 0)
    assert beats["out_data"].tolist() == list(range(40))
    assert len(set(np.diff(beats["cycle"]))) > 3


@pytest.mark.parametrize(
    ("flaw", "complaint"),
    [
        (1, "out has an unknown bit"),
        (2, "out is valid during reset"),
        (3, "out withdrew a beat"),
        (4, "out changed a beat"),
        (5, "it hangs"),
        (6, "it hangs"),
    ],
)
def test_a_broken_rule_is_named(tmp_path, flaw, complaint):
    with pytest.raises(Mismatch, match=rf"slice, clock \d+: {complaint}"):
        play_slice(tmp_path, flaw)


def test_a_stage_mismatch_names_frame_position_and_both_values():
    stage = StageBench("merge", suite.CONFIG, suite.CORE)
    edges = np.zeros((2, 3, 8, 16), np.uint8)
    script = stage.script(list(map(stage.case, edges)), np.random.default_rng(0))
    edges[1, 2, 5, 11] = 1
    with pytest.raises(Mismatch, match="merge, frame 1, x 11, y 5: the Verilog gives 0, the golden model 1"):
        stage.run(list(map(stage.case, edges)), script, Cocotb())


def flip(field, index, sink):
    def spoil(records):
        records[field][np.flatnonzero(records["moved"] >> sink & 1)[index]] ^= 1
        return records

    return spoil


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (flip("m_axis_chaincode_tdata", 5, 0), "chaincode, frame 1, cell x 1, y 0, bin 0: the Verilog gives"),
        (flip("m_axis_orientation_tlast", 0, 1), "orientation, frame 0: tlast is wrong on beat 1 of 4"),
        (flip("m_axis_equalized_tdata", 9, 2), "equalized, frame 0, x 4, y 2: the Verilog gives"),
        (flip("moved", -1, 0), "chaincode, frame 1: the stream stops after 3 of 4 beats"),
        (flip("events_accepted", 1, 3), "events, frame 1: the Verilog reports none, where accepted is due"),
        (lambda records: np.append(records, records[-1:]), "belong to no good frame"),
    ],
)
def test_a_wrong_output_of_the_core_is_named(spoil, complaint):
    core, rng = CoreBench(suite.CONFIG, suite.CORE), np.random.default_rng(0)
    script = core.script([core.beats(core.frame(noise(rng, 16, 16))) for _ in range(2)])

    def spoiled(design, steps):
        return spoil(np.frombuffer(Compiled()(design, steps), design.record).copy()).tobytes()

    with pytest.raises(Mismatch, match=re.escape(complaint)):
        core.run(script, spoiled)


def test_a_core_with_other_arithmetic_is_caught():
    printed = CoreBench(replace(suite.CONFIG, bridge="printed"), suite.CORE, CoreBench(suite.CONFIG, suite.CORE).design)
    with pytest.raises(Mismatch, match="chaincode"):
        printed.run(next(suite.core_scripts(printed)), Compiled())
