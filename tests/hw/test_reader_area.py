"""Those of the reader's area budgets that are quick to check. `make synth` checks them all."""

import runpy
from dataclasses import astuple
from pathlib import Path

import pytest

from auricle.hw.stages.apart import STAGES, apart_verilog
from auricle.hw.tools import synth

AREA = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "reader_area.py"))


def test_every_stage_has_a_budget():
    assert AREA["BUDGETS"].keys() == {*STAGES, *AREA["READERS"]}


@pytest.mark.parametrize("stage", AREA["QUICK"])
def test_a_stage_keeps_to_its_budget(stage):
    luts, flip_flops, *blocks = astuple(synth.ecp5_counts(apart_verilog(stage)))[:4]
    most_luts, most_flip_flops, *due_blocks = AREA["QUICK"][stage]
    assert 0.8 * most_luts <= luts <= most_luts
    assert flip_flops <= most_flip_flops
    assert blocks == due_blocks
