"""`--top reader` in the commands, and its files in the tools that they are for."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyslang
import pytest
from lxml import etree
from PIL import Image
from pyEDAA import IPXACT

from auricle.golden import Config
from auricle.golden.contract import readout, registers
from auricle.golden.contract.formats import POSE
from auricle.golden.stages.slide import FRAMED
from auricle.hw.config import ReaderConfig
from auricle.hw.ip import package
from auricle.hw.ip.reader import describe
from auricle.hw.stages.apart import STAGES
from auricle.sim.tools import cosimulation, toolchain

pytestmark = pytest.mark.xdist_group("reader package")
OPTIONS = ["--top=reader", "--name=ears", "--framing=packet", "--no-chainlets"]
VERILOG = ["ears.v", "ears_axi.v", "ears_example.v"]
PICTURE = np.random.default_rng(0).integers(0, 256, (11, 14), np.uint8)


@pytest.fixture(scope="module")
def ip(auricle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    result = auricle("verilog", "-o", folder, *OPTIONS)
    assert result.exit_code == 0, result.stderr
    assert (folder / "ears_pynq.pyz").exists()
    return folder


@pytest.fixture(scope="module")
def vectors(auricle, tmp_path_factory):
    toolchain.ensure("icarus")
    folder = tmp_path_factory.mktemp("reader vectors")
    Image.fromarray(PICTURE).save(folder / "small.png")
    assert auricle("vectors", folder / "small.png", "-o", folder / "out", *OPTIONS).exit_code == 0
    return folder / "out"


def make(folder, *arguments):
    return subprocess.run(["make", "-s", *arguments], cwd=folder, capture_output=True, text=True, check=False)


@contextmanager
def edited(path, edit):
    text = path.read_text()
    path.write_text("\n".join(edit(text.splitlines())) + "\n")
    yield
    path.write_text(text)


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


def test_vectors_hold_a_pictures_packet_and_their_bench_can_fail(vectors):
    np.testing.assert_array_equal(readout.decode_picture((vectors / "picture0.packet").read_bytes()), PICTURE)
    with edited(vectors / "ears_m_axis.hex", lambda lines: [*lines[:-1], "011"]):  # one detection
        done = make(vectors, "axi")
    assert done.returncode and f"FAIL m_axis, beat {readout.HEADER.itemsize + PICTURE.size}:" in done.stdout


def test_make_has_every_stages_bench_and_the_quick_ones_pass(vectors):
    assert re.findall(r"vvp -n build/(\w+)", make(vectors, "--dry-run").stdout) == [*STAGES, "axi"]
    quick = ["capture", "reduce", "detect", "schedule", "cut"]
    assert make(vectors, *quick).stdout.splitlines() == [f"PASS {stage}" for stage in quick]


@pytest.mark.parametrize(
    ("file", "edit", "complaint"),
    [
        ("cut_outlet_tiles.hex", lambda lines: [*lines[:-1], f"{int(lines[-1], 16) ^ 1:x}"], "outlet_tiles_a, result"),
        ("cut_outlet_tiles.hex", lambda lines: lines[:-1], "cut_outlet_tiles.hex x"),
        ("cut_steps.hex", lambda lines: lines[:-1], "cut_steps.hex is missing or cut short"),
        ("cut.v", lambda lines: [*lines[:-2], "initial force outlet_tiles_valid = 0;", *lines[-2:]], ": 0 results of"),
        ("cut.v", lambda lines: [*lines[:-2], "initial force outlet_tiles_up = 'bx;", *lines[-2:]], "breaks rule 1"),
    ],
)
def test_a_stages_bench_can_fail(vectors, file, edit, complaint):
    with edited(vectors / "stages" / file, edit):
        done = make(vectors, "cut")
    assert done.returncode and complaint in done.stdout


def test_the_manifest_tells_how_to_read_a_stages_results(vectors):
    file = "stages/frame_outlet.hex"
    fields = json.loads((vectors / "manifest.json").read_text())["files"][file]["fields"]
    word = int((vectors / file).read_text().split()[0], 16)
    first = {field["name"]: word >> field["lowest_bit"] & (1 << field["bits"]) - 1 for field in fields}
    assert (first["outlet_y"], first["outlet_score"], first["ignored"]) == (384 * POSE.one // 2, FRAMED, 0)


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
