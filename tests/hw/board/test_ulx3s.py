import importlib
import re
from pathlib import Path

import pytest

from auricle.hw.board import ulx3s
from auricle.sim.tools import cosimulation, toolchain


@pytest.fixture
def top(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    bench = importlib.import_module("uart_bench")
    return ulx3s.verilog(bench.CONFIG, bench.BUILD)


def test_the_top_at_its_real_baud_rate(top, tmp_path):
    cosimulation.run([top], ulx3s.MODULE, "uart_bench", "icarus", tmp_path)


def test_the_top_is_lint_clean(top, tmp_path):
    toolchain.ensure("verilator")
    assert "%Warning" not in toolchain.run(["verilator", "--lint-only", top], tmp_path)


@pytest.mark.parametrize(("version", "site"), [("3.1", "F1"), ("3.0", "L2")])
def test_every_pin_is_constrained(top, version, site):
    pins = set(re.findall(r"^(?:input|output) (\w+);", top.read_text(), re.MULTILINE))
    constraints = ulx3s.constraints(version).read_text()
    assert f'"wifi_gpio0" SITE "{site}"' in constraints
    assert pins == set(re.findall(r'LOCATE COMP "(\w+)"', constraints))
    assert pins == set(re.findall(r'IOBUF PORT "(\w+)"', constraints))
    assert f'FREQUENCY PORT "clk_25mhz" {ulx3s.CLOCK_MHZ} MHZ' in constraints
