import re
import zlib

import pytest
from PIL import Image

from auricle.golden import stages
from auricle.host.synthetic import ear
from auricle.hw.core import core_verilog
from auricle.sim.benches import simulation, suite

# The suite's build, whose Verilog the other tests have generated already.
BUILD = ("--bands", 3, "--set", "seams=remove", "--max-width", 32, "--max-pixels", 2560)


@pytest.fixture
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(ear(1)).save("my ear.png")
    return "my ear.png"


def test_a_photo_goes_through_every_stage_and_the_core(auricle, photo):
    result = auricle("simulate", photo, *BUILD)
    assert result.exit_code == 0, result.output
    assert result.stdout.startswith("frame 0: my ear.png, 32x40\n")
    assert re.findall(r"(\w+) +ok", result.stdout) == [*simulation.stage_modules(suite.CONFIG, suite.CORE), "core"]


def test_a_mismatch_is_located_and_leaves_waves(auricle, photo, monkeypatch, tmp_path):
    def other_clean(edges, clean=stages.clean):
        cleaned = clean(edges)
        cleaned[7, 3] ^= 1
        return cleaned

    monkeypatch.setattr(stages, "clean", other_clean)
    result = auricle("simulate", photo, "--waves", "--stage", "clean", "--stage", "core", *BUILD)
    assert result.exit_code == 1
    place = r"clean, frame 0 \(my ear.png\), band 0, x 3, y 7"
    assert re.search(rf"{place}: the Verilog gives (0, the golden model 1|1, the golden model 0)", result.stdout)
    assert {path.name for path in (tmp_path / "waves").iterdir() if path.stat().st_size > 1000} == {
        "clean.fst",
        "core.fst",
    }
    waves = (tmp_path / "waves" / "core.fst").read_bytes()
    names = (
        zlib.decompressobj(31).decompress(waves[waves.rindex(b"\x1f\x8b\x08\x00\x00\x00\x00\x00") :]).decode("latin-1")
    )
    arrays = re.findall(r"(\w+) \[0:(\d+)-1\];", core_verilog(suite.CONFIG, suite.CORE).read_text())
    lanes = [f"{name}[{int(count) - 1}]" for name, count in arrays if not name.endswith("ram_words")]
    assert len(lanes) > 300
    assert [lane for lane in lanes if lane not in names] == []


def test_a_stage_that_the_build_lacks_is_refused(auricle):
    result = auricle("simulate", "--stage", "nms", "--no-chainlets")
    assert result.exit_code == 2
    assert "no stage 'nms': choose from equalize, smooth, gradient, orientation, core" in result.stderr


@pytest.mark.parametrize("command", [("simulate",), ("vectors", "-o", "out")])
def test_a_missing_photo_gets_one_line_and_writes_nothing(auricle, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    result = auricle(*command, "absent.png")
    assert (result.exit_code, result.stderr) == (2, "auricle: absent.png: No such file or directory\n")
    assert not any(tmp_path.iterdir())


def test_vectors_need_no_photo_and_can_be_written_again(auricle, photo, tmp_path):
    assert "for 5 frames" in auricle("vectors", "-o", "out", *BUILD).stdout
    assert "for 1 frame " in auricle("vectors", photo, "-o", "out", *BUILD).stdout
    assert (tmp_path / "out" / "sizes.hex").read_text() == "0020 0028\n"
