import numpy as np
import pytest
from PIL import Image

from auricle.golden import Config, trace
from auricle.host.cli import stage_picture
from auricle.host.engines import GoldenEngine
from auricle.host.synthetic import ear


def test_each_panel_shows_its_own_stage():
    frame, config = ear(0, size=(48, 64)), Config(bands=2, seams="remove")
    stages = trace(frame, config)
    panels = {panel.get_title(): panel for panel in stage_picture.draw(frame, GoldenEngine(config)).axes}
    assert len(panels) == 24
    shown = {"equalize": stages["equalize"], "merge": stages["merge"], "sobel 1": stages["magnitude"][0]}
    shown |= {f"{name} 2": stages[name][1] for name in ("band", "nms", "hysteresis", "clean", "bridge", "seams")}
    for title, expected in shown.items():
        assert np.array_equal(panels[title].images[0].get_array(), expected), title
    for name in ("chaincode", "orientation"):
        assert len(panels[name].collections[0].get_segments()) == np.count_nonzero(stages[name])


def test_inspect_draws_even_a_blank_photo(auricle, tmp_path):
    Image.new("L", (500, 333)).save(tmp_path / "blank.jpg")
    result = auricle("inspect", tmp_path / "blank.jpg", "-o", tmp_path / "stages.png", "--bands", 1, "--locate")
    assert result.exit_code == 0, result.output
    assert Image.open(tmp_path / "stages.png").width > 1000


@pytest.mark.parametrize(("output", "cause"), [("ear.png", "the photo itself"), ("stages.txt", "must end in .png")])
def test_inspect_refuses_a_bad_output_and_changes_nothing(auricle, tmp_path, output, cause):
    Image.fromarray(ear(0)).save(tmp_path / "ear.png")
    result = auricle("inspect", tmp_path / "ear.png", "-o", tmp_path / output)
    assert result.exit_code == 2 and cause in result.stderr
    assert [np.array_equal(Image.open(path), ear(0)) for path in tmp_path.iterdir()] == [True]
