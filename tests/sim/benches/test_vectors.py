"""Run this file with Python to rewrite `pinned/` after a deliberate change to the arithmetic."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from auricle.golden import Config, trace
from auricle.hw.config import CoreConfig
from auricle.sim.benches import vectors
from auricle.sim.tools import netlist, toolchain

PINNED = Path(__file__).with_name("pinned")
CONFIGS = {
    "clamped": Config(bands=4, outside="clamp", bridge="unconnected", seams="keep", low=150, high=300),
    "zeroed": Config(bands=2, outside="zero", bridge="printed", seams="remove", low=20, high=90),
}
CORE = CoreConfig(pixels_per_clock=2, max_width=24, max_pixels=768, framing="packet", name="ears")


def words(path):
    return np.array([int(word, 16) for word in path.read_text().split()])


def pinned_frames(folder):
    sizes = words(folder / "sizes.hex").reshape(-1, 2)
    pixels = np.split(words(folder / "frame.hex").astype(np.uint8), np.cumsum(sizes.prod(1))[:-1])
    return {str(n): frame.reshape(size[::-1]) for n, (frame, size) in enumerate(zip(pixels, sizes, strict=True))}


def make(folder, *arguments):
    toolchain.ensure("icarus")
    return subprocess.run(
        ["make", "-s", *arguments], cwd=folder, capture_output=True, text=True, check=False, timeout=300
    )


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors") / "with space"
    vectors.write(folder, pinned_frames(PINNED / "zeroed"), CONFIGS["zeroed"], CORE)
    return folder


@pytest.mark.parametrize("name", CONFIGS)
def test_the_arithmetic_gives_the_pinned_bits(name):
    files = vectors.hex_files(pinned_frames(PINNED / name), CONFIGS[name])
    assert files.keys() == {path.name for path in (PINNED / name).iterdir()}
    assert [file for file, text in files.items() if text != (PINNED / name / file).read_text()] == []


@pytest.mark.xdist_group("vectors")
class TestFolder:
    def test_make_passes_every_bench(self, written):
        done = make(written)
        assert done.returncode == 0, done.stdout + done.stderr
        passed = {re.sub(r"PASS |\d+", "", line) for line in done.stdout.splitlines()}
        assert passed == {"core", "axi", *vectors.MEMORIES} - {"frame"}

    @pytest.mark.parametrize(
        ("memory", "bench"),
        [
            *((name, "band1" if name == "band" else name) for name in vectors.MEMORIES if name != "frame"),
            *((name, "core") for name in ("chaincode", "orientation", "equalize")),
        ],
    )
    def test_make_fails_when_one_expected_bit_is_changed(self, written, tmp_path, memory, bench):
        folder = shutil.copytree(written, tmp_path / "copy")
        text = (folder / f"{memory}.hex").read_text()
        (folder / f"{memory}.hex").write_text(f"{text[:-2]}{int(text[-2], 16) ^ 1:x}\n")
        done = make(folder, bench)
        assert done.returncode
        assert re.match(rf"FAIL {memory}, frame 2, .*x \d+, y \d+.*gives \w+, {memory}.hex \w+\n$", done.stdout)

    @pytest.mark.parametrize(("memory", "bench"), [("sizes", "clean"), ("clean", "clean"), ("orientation", "core")])
    def test_make_fails_when_a_file_is_cut_short(self, written, tmp_path, memory, bench):
        folder = shutil.copytree(written, tmp_path / "copy")
        lines = (folder / f"{memory}.hex").read_text().splitlines(keepends=True)
        (folder / f"{memory}.hex").write_text("".join(lines[:-1]))
        assert make(folder, bench).returncode

    @pytest.mark.parametrize(
        ("bench", "mark"),
        [*(("smooth", mark) for mark in ("first", "last", "top", "bottom")), ("chaincode", "last")],
    )
    def test_make_fails_when_a_stage_does_not_drive_a_mark(self, written, tmp_path, bench, mark):
        folder = shutil.copytree(written, tmp_path / "copy")
        module = folder / "stages" / f"{bench}.v"
        module.write_text(module.read_text().replace("endmodule", f"initial force outlet_{mark} = 1'bx;\nendmodule"))
        assert make(folder, bench).stdout.startswith(f"FAIL {bench}, frame 0: a mark is wrong")

    def test_writing_again_removes_stale_files_and_keeps_the_users(self, written, tmp_path):
        folder = shutil.copytree(written, tmp_path / "copy")
        (folder / "ears.v").rename(folder / "old.v")
        manifest = folder / "manifest.json"
        manifest.write_text(manifest.read_text().replace('"ears.v"', '"old.v"'))
        (folder / "notes.txt").write_text("mine")
        vectors.write(folder, pinned_frames(written), CONFIGS["zeroed"], CORE)
        assert {path.name for path in folder.iterdir()} == {"notes.txt", *(path.name for path in written.iterdir())}

    @pytest.mark.parametrize(("listed", "cause"), [("Makefile", "has been edited"), ("gone", "is not from earlier")])
    def test_writing_again_never_overwrites_the_users_work(self, written, tmp_path, listed, cause):
        folder = shutil.copytree(written, tmp_path / "copy")
        manifest = folder / "manifest.json"
        manifest.write_text(manifest.read_text().replace('"Makefile"', f'"{listed}"'))
        (folder / "Makefile").write_text("mine")
        before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        with pytest.raises(ValueError, match=f"Makefile {cause}"):
            vectors.write(folder, pinned_frames(written), CONFIGS["zeroed"], CORE)
        assert {path: path.read_bytes() for path in before} == before

    def test_the_manifest_tells_how_to_read_each_file(self, written):
        manifest = json.loads((written / "manifest.json").read_text())
        traces = [
            {"frame": frame, **trace(frame, Config(**manifest["config"]))} for frame in pinned_frames(written).values()
        ]
        read = set()
        for file, description in manifest["files"].items():
            for field in description["fields"]:
                values = words(written / file) >> field["lowest_bit"] & (1 << field["bits"]) - 1
                values -= field["signed"] * (values >> field["bits"] - 1 << field["bits"])
                assert values.tolist() == [value for traced in traces for value in traced[field["name"]].ravel()]
                assert len(description["order"]) == 1 + traces[0][field["name"]].ndim
                read.add(field["name"])
        assert read == traces[0].keys()

    def test_the_c_header_holds_the_same_values(self, written, tmp_path):
        frame = pinned_frames(written)["2"]
        traced = {"frame": frame, **trace(frame, CONFIGS["zeroed"])}
        loops = "".join(
            f'for (int i = 0; i < {array.size}; i++) printf("%d ", v.{name}[i]);' for name, array in traced.items()
        )
        (tmp_path / "dump.c").write_text(
            '#include <stdio.h>\n#include "vectors.h"\nint main(void) {'
            f'struct auricle_vector v = auricle_vectors[AURICLE_FRAMES - 1]; printf("%d ", v.width); {loops} }}\n'
        )
        toolchain.ensure("verilator")  # which brings a compiler, if the machine has none
        compiler = shutil.which("cc") or toolchain.run(["verilator", "--getenv", "CXX"], tmp_path).strip()
        toolchain.run([compiler, "-x", "c", "-std=c99", "-Wall", "-Werror", f"-I{written}", "dump.c"], tmp_path)
        printed = toolchain.run([tmp_path / "a.out"], tmp_path).split()
        assert list(map(int, printed)) == [frame.shape[1], *(value for a in traced.values() for value in a.ravel())]


def test_the_gate_level_netlist_passes_the_vectors(tmp_path):
    config, core = Config(bands=1, seams="remove", low=20, high=90), CoreConfig(1, 24, 768)
    vectors.write(tmp_path, pinned_frames(PINNED / "zeroed"), config, core)
    (tmp_path / f"{core.name}.v").unlink()
    gates, cells = (Path(shutil.copy(file, tmp_path)) for file in netlist.gates(config, core))
    assert "SB_RAM40_4K" in gates.read_text()
    done = make(tmp_path, "core", f"CORE={gates.name} {cells.name}", f"FLAGS={netlist.ICARUS_FLAGS}")
    assert done.stdout == "PASS core\n", done.stdout + done.stderr


def test_a_folder_of_other_files_is_left_alone(auricle, tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    result = auricle("vectors", "-o", tmp_path)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "holds other files" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


if __name__ == "__main__":
    for name, config in CONFIGS.items():
        for file, text in vectors.hex_files(pinned_frames(PINNED / name), config).items():
            (PINNED / name / file).write_text(text)
