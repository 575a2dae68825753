import pytest

from auricle.golden import Config
from auricle.hw import ToolError
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_top, core_verilog
from auricle.hw.stages.alone import stage_top
from auricle.hw.tools.verilog import convert
from auricle.sim.tools import toolchain

SMALL = Config(bands=1), CoreConfig(1, max_width=16, max_pixels=256, name="reset")  # also a signal inside


def test_the_text_is_the_same_from_any_folder_cache_and_hash_seed(tmp_path, monkeypatch):
    first = core_verilog(*SMALL)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    monkeypatch.chdir(tmp_path)
    second = core_verilog(*SMALL)
    assert second != first
    assert second.read_text() == first.read_text()
    assert "module reset (" in second.read_text()


def test_a_second_conversion_comes_from_the_cache(monkeypatch):
    first = core_verilog(*SMALL)
    monkeypatch.delattr("subprocess.run")
    assert core_verilog(*SMALL) == first


@pytest.mark.parametrize(
    ("config", "build"),
    [
        SMALL,
        (Config(), CoreConfig()),
        (Config(bands=3, outside="zero", bridge="printed", seams="remove"), CoreConfig(8, 8, 64, "packet")),
    ],
    ids=["small", "default", "readings"],
)
def test_verilator_finds_nothing_to_warn_of(config, build, tmp_path):
    toolchain.ensure("verilator")
    assert "%Warning" not in toolchain.run(["verilator", "--lint-only", core_verilog(config, build)], tmp_path)


def test_a_failed_conversion_is_one_line_with_its_cause():
    with pytest.raises(ToolError, match=r"^MyHDL could not convert top: KeyError: 'blur' \(see .*top.log\)$"):
        convert(stage_top, "blur", *SMALL, 0, name="top")


def test_a_name_cannot_leave_the_cache():
    with pytest.raises(ValueError, match="a letter followed by"):
        convert(core_top, *SMALL, name="../top")
