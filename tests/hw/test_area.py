"""Area budgets, about 5% above what Yosys needs. Raise one only on purpose."""

import json

import pytest

from auricle.golden import Config
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_verilog
from auricle.hw.stages.alone import STAGES, stage_verilog
from auricle.hw.tools import synth, yowasp
from auricle.hw.tools.parts import Ecp5

FASTEST = CoreConfig(pixels_per_clock=8)
# ECP5 LUT4s, flip-flops and block RAMs. A buffer that left its RAM would take thousands of flip-flops.
BUDGETS = {
    "equalize": (2500, 3250, 40),
    "band": (64, 140, 0),
    "smooth": (1230, 990, 0),
    "sobel": (2080, 1590, 0),
    "nms": (2010, 1260, 0),
    "hysteresis": (190, 185, 0),
    "clean": (130, 145, 0),
    "bridge": (150, 145, 0),
    "seams": (210, 295, 1),
    "merge": (9, 55, 0),
    "chaincode": (550, 565, 0),
    "orientation": (2170, 2580, 0),
}
PARTS_OF_SOBEL = {"gradient", "polar"}


@pytest.mark.parametrize("stage", [stage for stage in STAGES if stage not in PARTS_OF_SOBEL])
def test_a_stage_keeps_to_its_budget(stage):
    luts, flip_flops, block_rams = BUDGETS[stage]
    report = synth.ecp5_counts(stage_verilog(stage, Config(seams="remove"), FASTEST, band=1))
    assert 0.8 * luts <= report.luts <= luts
    assert report.flip_flops <= flip_flops
    assert (report.block_rams, report.multipliers) == (block_rams, 0)


def test_every_buffer_is_ram_and_two_pixels_a_clock_fit_a_25f():
    verilog = core_verilog(Config(), CoreConfig(pixels_per_clock=2))
    script = "read_verilog top.v; synth_ecp5 -top auricle_core -run :map_ffram; tee -o cells.json stat -json"
    left = "; tee -o left.txt select -list t:$mem_v2 r:WR_PORTS>0 %i"
    folder = yowasp.cached("yosys", ["-q", "-p", script + left], {"top.v": verilog.read_bytes()})
    cells = json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"]
    assert (folder / "left.txt").read_text().split() == []
    assert cells["DP16KD"] == 47 < Ecp5.named("LFE5U-25F-6").block_rams
