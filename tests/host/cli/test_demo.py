import dataclasses
import re

import pytest
from PIL import Image

from auricle.golden import Output
from auricle.host import AuricleError
from auricle.host.cli.demonstration import CheckedEngine
from auricle.host.engines import GoldenEngine
from auricle.host.recognition import GALLERY_METHODS
from auricle.host.synthetic import ear


def test_the_demo_recognises_with_each_method_through_the_verilog(auricle, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "auricle-demo").mkdir()
    result = auricle("demo")
    assert result.exit_code == 0, result.output
    assert "synthetic" in result.stdout and "the rtl engine" in result.stdout
    assert re.search(r"^fused +001 +002 +003 +004 +nobody", result.stdout, re.MULTILINE)
    for method in GALLERY_METHODS:
        assert re.search(rf"^{method} .*001.*002.*003.*004\)? +nobody", result.stdout, re.MULTILINE)
    assert re.search(r"Every bit equalled the golden model's: [1-9]", result.stdout)

    assert sorted(path.name for path in tmp_path.iterdir()) == ["auricle-demo", "auricle-demo-2"]
    assert not any((tmp_path / "auricle-demo").iterdir())
    assert Image.open("auricle-demo-2/stages.png").width > 1000
    suggested = re.search(r"auricle (identify auricle-demo.*)", result.stdout)[1].split()
    assert auricle(*suggested).exit_code == 0


def test_the_demo_leaves_a_folder_in_use_alone(auricle, tmp_path):
    (tmp_path / "stages.png").write_text("mine")
    result = auricle("demo", "-o", tmp_path)
    assert result.exit_code == 2 and "not empty" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_one_wrong_bit_stops_the_demo():
    @dataclasses.dataclass(frozen=True)
    class Faulty(GoldenEngine):
        def read(self, picture, outputs):
            found = super().read(picture, outputs)
            found.ears[0].outputs[Output.ORIENTATION][-1, -1, -1, -1] ^= 1
            return found

    with pytest.raises(AuricleError, match="detections differ"):
        CheckedEngine(Faulty()).read(ear(0), Output.ORIENTATION)
