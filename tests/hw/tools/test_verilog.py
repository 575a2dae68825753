import re

import pytest

from auricle.golden import Config
from auricle.hw import ToolError
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_top, core_verilog
from auricle.hw.stages.alone import STAGES, stage_top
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
        (Config(), CoreConfig(2, 24, 256, chainlets=False)),
    ],
    ids=["small", "default", "readings", "no chainlets"],
)
def test_verilator_finds_nothing_to_warn_of(config, build, tmp_path):
    toolchain.ensure("verilator")
    assert "%Warning" not in toolchain.run(["verilator", "--lint-only", core_verilog(config, build)], tmp_path)


def test_no_loop_that_quartus_reads_passes_its_limit():
    text = core_verilog(Config(), CoreConfig()).read_text()
    read = re.sub(r"// synthesis translate_off.*?// synthesis translate_on", "", text, flags=re.DOTALL)
    longest = [max(map(int, re.findall(r"for ?\(\w+=0; \w+<(\d+);", part))) for part in (read, text)]
    assert longest[0] < 2000 < 5000 < longest[1]


def test_a_comment_opens_each_stage():
    text = core_verilog(Config(), CoreConfig()).read_text()
    assert text.isascii()
    for stage in {*STAGES, "framing", "outputs"} - {"polar"}:
        opening = re.search(rf"^// ==== (\w*{stage}\d+) \(hw/stages/\w+\.py\)\n// \w", text, re.MULTILINE)
        assert opening.start() < text.index(f"begin: {opening[1]}_"), stage


def test_a_new_truncation_fails_the_lint(tmp_path):
    toolchain.ensure("verilator")
    text = core_verilog(*SMALL).read_text().replace("endmodule", "wire [3:0] cut = s_axis_tdata;\nendmodule")
    (tmp_path / "reset.v").write_text(text)
    with pytest.raises(ToolError, match="WIDTHTRUNC"):
        toolchain.run(["verilator", "--lint-only", "reset.v"], tmp_path)


def test_a_failed_conversion_is_one_line_with_its_cause():
    with pytest.raises(ToolError, match=r"^MyHDL could not convert top: KeyError: 'blur' \(see .*top.log\)$"):
        convert(stage_top, "blur", *SMALL, 0, name="top")


def test_a_name_cannot_leave_the_cache():
    with pytest.raises(ValueError, match="a letter followed by"):
        convert(core_top, *SMALL, name="../top")
