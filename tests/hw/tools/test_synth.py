import json

import pytest

from auricle.golden import Config
from auricle.hw import ToolError
from auricle.hw.config import CoreConfig
from auricle.hw.stages.alone import stage_verilog
from auricle.hw.tools import synth, yowasp
from auricle.hw.tools.parts import Ecp5

TINY = "--bands", 1, "--pixels-per-clock", 1, "--max-width", 8, "--max-pixels", 64


def test_the_command_routes_a_core_and_then_remembers(auricle, monkeypatch):
    result = auricle("synth", "--part", "lfe5u-12f-6", "--json", *TINY)
    assert result.exit_code == 0, result.output
    report = json.loads(result.stdout)
    assert (report["part"], report["pixels_per_clock"], report["multipliers"]) == ("LFE5U-12F-6", 1, 0)
    assert 80 < report["fmax_mhz"] < 200
    assert min(report["luts"], report["flip_flops"], 1000 * report["block_rams"]) > 1000

    monkeypatch.delattr(yowasp, "run")
    table = auricle("synth", "--part", "LFE5U-12F-6", *TINY).stdout
    assert f"Fmax, MHz {report['fmax_mhz']}" in " ".join(table.split())


def test_seven_series_counts_include_lut_ram():
    report = synth.xilinx_counts(stage_verilog("nms", Config(), CoreConfig(8)))
    line_buffer = 4 * 2 * 8 * 12 // 6  # four LUTs hold six bits of 32 words
    assert 400 + line_buffer < report.luts <= 620
    assert report.fmax_mhz is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--part", "ice40"], "there is no part 'ice40'"),
        (["--part", "LFE5UM-12F-6"], "there is no part"),
        (["--part", ""], "there is no part"),
        (["--board", "arty"], "choose from ulx3s-25f, ulx3s-85f"),
        (["--board", "ulx3s-25f", "--part", "xc7"], "not both"),
        (["-o", "top.bit"], "needs --board"),
        (["--board", "ulx3s-25f", "-o", "missing/top.bit"], "there is no folder missing"),
        (["--board", "ulx3s-25f", "--max-pixels", 300_000], "does not fit in the 56 block RAMs"),
        (["--pixels-per-clock", 3], "1, 2, 4 or 8"),
        (["--name", "wire"], "reserved word"),
    ],
)
def test_a_bad_option_is_one_line_before_any_tool_runs(auricle, monkeypatch, arguments, cause):
    monkeypatch.delattr(yowasp, "run")
    result = auricle("synth", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_design_that_is_too_large_is_refused_before_routing():
    with pytest.raises(ValueError, match="needs 57 block RAMs and LFE5U-25F-6 has 56"):
        Ecp5.named("LFE5U-25F-6").check_counts(luts=100, block_rams=57)


def test_a_failed_tool_is_named_with_its_error_and_is_not_cached(tmp_path):
    broken = tmp_path / "broken.v"
    broken.write_text("module broken(; endmodule")
    for _ in range(2):
        with pytest.raises(ToolError, match=r"yosys failed: .*syntax error"):
            synth.ecp5_counts(broken)


def test_a_missing_tool_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(yowasp.PACKAGES, "yosys", "not_installed")
    with pytest.raises(ToolError, match=r"pip install '\.\[synth\]'"):
        yowasp.run("yosys", ["-V"], tmp_path)
