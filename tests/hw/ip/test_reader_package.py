"""`--top reader` in the commands, and its files in the tools that they are for."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyslang
import pytest
from lxml import etree
from PIL import Image
from pyEDAA import IPXACT

from auricle.golden import Config
from auricle.golden.contract import readout, registers
from auricle.hw.config import ReaderConfig
from auricle.hw.ip import package
from auricle.hw.ip.reader import describe
from auricle.sim.tools import cosimulation, toolchain

pytestmark = pytest.mark.xdist_group("reader package")
OPTIONS = ["--top=reader", "--name=ears", "--framing=packet", "--no-chainlets"]
VERILOG = ["ears.v", "ears_axi.v", "ears_example.v"]


@pytest.fixture(scope="module")
def ip(auricle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    result = auricle("verilog", "-o", folder, *OPTIONS)
    assert result.exit_code == 0, result.stderr
    assert (folder / "ears_pynq.pyz").exists()
    return folder


def test_verilator_and_slang_find_nothing_to_warn_of(ip):
    toolchain.ensure("verilator")
    assert "%Warning" not in toolchain.run(["verilator", "--lint-only", "-Wwarn-PINMISSING", *VERILOG], ip)
    driver = pyslang.driver.Driver()
    driver.addStandardArgs()
    assert driver.parseCommandLine(" ".join(["slang", "-Werror", *(f'"{ip / name}"' for name in VERILOG)]))
    assert driver.processOptions() and driver.parseAllSources() and driver.runFullCompilation()


def test_the_ip_xact_is_valid_and_has_the_readers_registers(ip):
    component = etree.parse(ip / "component.xml")
    schema = Path(IPXACT.__file__).parent / "Schema" / "ieee-1685-2009" / "index.xsd"
    etree.XMLSchema(etree.parse(schema)).assertValid(component)
    names = {
        kind: [node.findtext("{*}name") for node in component.iter(f"{{*}}{kind}")] for kind in ("register", "port")
    }
    assert names["register"] == [register.name for register in registers.READER_MAP]
    assert "irq" in names["port"]


def test_the_sim_target_passes(ip, tmp_path):
    toolchain.ensure("icarus")
    (tmp_path / "fusesoc.conf").write_text(f"[main]\ncache_root = {tmp_path / 'cache'}\n")
    command = [sys.executable, "-m", "fusesoc.main", "--cores-root", ip, "run", "--target", "sim", "auricle:ip:ears"]
    assert "PASS axi" in toolchain.run(command, tmp_path)


def test_the_driver_the_interrupt_and_the_filters(ip, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    toolchain.run([toolchain.compiler(), *strict, "-shared", "-fPIC", "-o", "driver.so", "ears_driver.c"], ip)
    cosimulation.run([ip / name for name in VERILOG[:2]], "ears_axi", "reader_bench", "icarus", ip)


def test_vectors_hold_a_pictures_packet_and_their_bench_can_fail(auricle, tmp_path):
    toolchain.ensure("icarus")
    picture, folder = np.random.default_rng(0).integers(0, 256, (11, 14), np.uint8), tmp_path / "vectors"
    Image.fromarray(picture).save(tmp_path / "small.png")
    assert auricle("vectors", tmp_path / "small.png", "-o", folder, *OPTIONS).exit_code == 0
    np.testing.assert_array_equal(readout.decode_picture((folder / "picture0.packet").read_bytes()), picture)
    due = folder / "ears_m_axis.hex"
    due.write_text(due.read_text().removesuffix("001\n") + "011\n")  # one detection
    done = subprocess.run(["make"], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode and f"FAIL m_axis, beat {readout.HEADER.itemsize + picture.size}:" in done.stdout


def test_simulate_runs_a_stage_of_the_reader(auricle):
    result = auricle("simulate", "--top=reader", "--simulator=icarus", "--stage=detect")
    assert result.exit_code == 0 and re.search("^detect +ok", result.stdout, re.MULTILINE)


def test_the_page_has_the_generated_registers():
    table = package.render("registers.md.j2", describe(Config(), ReaderConfig()))
    page = (Path(__file__).parents[3] / "docs" / "reader.md").read_text()
    own = table[table.index("| 0x14") :]  # VERSION follows the filters
    assert own in page, f"docs/reader.md should have these rows:\n{own}"


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--top=reader", "--max-width=64"], "--max-width is not an option of --top reader"),
        (["--pixel-format=yuyv"], "--pixel-format is not an option of --top core"),
        (["--top=reader", "--pixels-per-clock=4"], "1 or 2 pixels per clock"),
        (["--top=reader", "--board=ulx3s-25f"], "choose an 85F"),
    ],
)
def test_a_build_that_cannot_work_is_refused(auricle, arguments, reason):
    result = auricle("synth", *arguments)
    assert result.exit_code == 2 and reason in result.stderr
