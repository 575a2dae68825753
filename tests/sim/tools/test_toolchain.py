import asyncio
import ctypes
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import rattler

from auricle.hw import ToolError
from auricle.sim.tools import toolchain, verilate

ensure = toolchain.ensure.__wrapped__


def program(folder, name, banner):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\necho '{banner}'\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """An empty cache and PATH, and a stand-in for conda-forge. Returns the folders that were installed into."""
    prefixes = []

    async def solve(*_, **__):
        return []

    async def install(records, prefix, **_):
        prefixes.append(prefix)
        time.sleep(0.2)
        program(prefix / "bin", "verilator", "Verilator 5.052")
        program(prefix / "bin", "python3", "theirs")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    return prefixes


def test_a_suitable_simulator_on_path_is_used(tmp_path, installs):
    program(tmp_path / "bin", "iverilog", "Icarus Verilog version 11.0 (stable) ()")
    ensure("icarus")
    assert (installs, os.environ["PATH"]) == ([], str(tmp_path / "bin"))


def test_an_old_simulator_is_passed_over_but_no_other_program(tmp_path, installs, capsys):
    program(tmp_path / "bin", "verilator", "Verilator 5.006 2023-01-22")
    program(tmp_path / "bin", "python3", "mine")
    ensure("verilator")
    assert toolchain.version("verilator") == (5, 52)
    assert shutil.which("python3") == str(tmp_path / "bin" / "python3")
    assert "downloading verilator" in capsys.readouterr().err


def test_concurrent_callers_install_once(installs):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(ensure, ["verilator"] * 3))
    assert len(installs) == 1


def test_it_installs_inside_a_running_event_loop(installs):
    async def notebook():
        ensure("verilator")

    asyncio.run(notebook())
    assert len(installs) == 1


@pytest.fixture
def spaced_cache(tmp_path, monkeypatch):
    """Returns the folder that stands in for it."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"auricle-{os.getuid()}"


def test_a_simulator_is_not_installed_under_a_space(installs, spaced_cache):
    ensure("verilator")
    assert installs[0].is_relative_to(spaced_cache)


def test_a_stand_in_that_others_can_write_is_refused(installs, spaced_cache):
    spaced_cache.mkdir()
    spaced_cache.chmod(0o777)
    with pytest.raises(ToolError, match="is not yours alone"):
        ensure("verilator")


def test_verilator_builds_when_the_cache_has_a_space(request, tmp_path):
    toolchain.ensure("verilator")
    request.getfixturevalue("spaced_cache")
    (tmp_path / "top.v").write_text("module top(output [7:0] y); assign y = 42; endmodule")
    (tmp_path / "y.cpp").write_text(
        '#include "Vtop.h"\nextern "C" int y() { Vtop top; top.eval(); return top.y; }\n'
        "double sc_time_stamp() { return 0; }\n"
    )
    assert ctypes.CDLL(str(verilate.shared_library([tmp_path / "top.v", tmp_path / "y.cpp"], "top"))).y() == 42


def test_a_failed_download_gets_one_line_and_is_tried_again(installs, monkeypatch):
    async def interrupted(records, prefix, **_):
        program(prefix / "bin", "verilator", "half")
        raise OSError("connection lost\nat some depth")

    with monkeypatch.context() as patch, pytest.raises(ToolError, match=r"^cannot install .*connection lost; retry.*$"):
        patch.setattr(rattler, "install", interrupted)
        ensure("verilator")
    ensure("verilator")
    assert toolchain.version("verilator") == (5, 52)


def test_a_missing_extra_says_how_to_get_it(installs, monkeypatch):
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(ToolError, match=r"pip install '\.\[sim\]'"):
        ensure("icarus")


def test_a_failing_tool_gives_its_first_error_and_keeps_its_log(tmp_path):
    toolchain.ensure("icarus")
    (tmp_path / "bad.v").write_text("module bad; wire; endmodule")
    with pytest.raises(ToolError, match=r"^iverilog failed: bad.v:1: syntax error \(see .*iverilog.log\)$"):
        toolchain.run(["iverilog", "-tnull", "bad.v"], tmp_path)
