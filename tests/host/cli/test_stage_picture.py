import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from auricle import golden
from auricle.golden import Config, trace
from auricle.host.cli import reader_trace, stage_picture
from auricle.host.engines import GoldenEngine
from auricle.host.synthetic import ear


def test_the_readers_panels_lead_to_its_detection():
    picture = np.rot90(ear(0, posed=False))
    best = golden.read(picture).ears[0]
    panels = {panel.get_title(): panel for panel in stage_picture.draw(picture, GoldenEngine(Config(bands=1))).axes}
    for title in ("refine", "detect"):
        centre, top = panels[title].lines[-1].get_xydata()[:2]
        assert centre + 0.5 == pytest.approx(best.matrix[:, 2])
        assert top[0] < centre[0] - 50  # the ear lies with its top to the left
    assert len(panels["slide"].lines) > len(panels["refine"].lines)
    assert np.array_equal(panels["broad band"].images[0].get_array(), golden.reader.find(picture)[0][2][1])


def test_the_band_pass_is_that_of_the_traced_warp():
    search = reader_trace.search(ear(0), 150)
    view = search.warp.astype(float)
    expected = gaussian_filter(view, 1) - gaussian_filter(view, 2.2)
    margin = (len(view) - len(search.bandpass)) // 2
    assert np.corrcoef(expected[margin:-margin, margin:-margin].ravel(), search.bandpass.ravel())[0, 1] > 0.9


def test_each_panel_of_the_core_shows_its_own_stage():
    frame, config = ear(0, size=(48, 64)), Config(bands=2, seams="remove")
    stages = trace(frame, config)
    panels = {panel.get_title(): panel for panel in stage_picture.draw(frame, GoldenEngine(config)).axes[16:]}
    assert len(panels) == 24
    shown = {"equalize": stages["equalize"], "merge": stages["merge"], "sobel 1": stages["magnitude"][0]}
    shown |= {f"{name} 2": stages[name][1] for name in ("band", "nms", "hysteresis", "clean", "bridge", "seams")}
    for title, expected in shown.items():
        assert np.array_equal(panels[title].images[0].get_array(), expected), title
    for name in ("chaincode", "orientation"):
        assert len(panels[name].collections[0].get_segments()) == np.count_nonzero(stages[name])


@pytest.mark.parametrize(("size", "flaw"), [((500, 333), "featureless"), ((3, 1), "too small")])
def test_inspect_draws_even_a_blank_photo_and_says_its_flaw(auricle, tmp_path, size, flaw):
    Image.new("L", size).save(tmp_path / "blank.jpg")
    result = auricle("inspect", tmp_path / "blank.jpg", "-o", tmp_path / "stages.png", "--bands", 1, "--locate")
    assert result.exit_code == 0, result.output
    assert flaw in result.stdout
    assert Image.open(tmp_path / "stages.png").width > 1000


@pytest.mark.parametrize(("output", "cause"), [("ear.png", "the photo itself"), ("stages.txt", "must end in .png")])
def test_inspect_refuses_a_bad_output_and_changes_nothing(auricle, tmp_path, output, cause):
    Image.fromarray(ear(0)).save(tmp_path / "ear.png")
    result = auricle("inspect", tmp_path / "ear.png", "-o", tmp_path / output)
    assert result.exit_code == 2 and cause in result.stderr
    assert [np.array_equal(Image.open(path), ear(0)) for path in tmp_path.iterdir()] == [True]
