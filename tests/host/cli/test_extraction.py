"""`auricle extract --aligned`."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image

from auricle import golden
from auricle.golden import Output
from auricle.host.cli import archive
from auricle.host.synthetic import ear

EAR = ear(0, posed=False)
BLANK = np.full((96, 96), 128, np.uint8)


@pytest.fixture
def extracted(auricle, tmp_path):
    def extract(pictures, *options):
        files = [tmp_path / f"{number}.png" for number in range(len(pictures))]
        for file, picture in zip(files, pictures, strict=True):
            Image.fromarray(picture).save(file)
        result = auricle("extract", *files, "--aligned", "-o", tmp_path / "out.npz", *options)
        assert result.exit_code == 0, result.output
        with np.load(tmp_path / "out.npz") as arrays:
            assert arrays["paths"].tolist() == list(map(str, files))
            return dict(arrays)

    return extract


def test_each_detection_is_a_row_and_each_photo_has_a_subject_or_a_flaw(extracted):
    pictures = [BLANK, EAR, np.hstack([EAR, ear(1, posed=False)])]
    arrays = extracted(pictures)
    ears = [(at, each) for at in range(3) for each in golden.read(pictures[at], outputs=Output.ALL).ears]
    assert arrays["photo"].tolist() == [at for at, _ in ears]
    assert arrays["photo"][arrays["subject"]].tolist() == [1]
    assert [flaw[:16] for flaw in arrays["flaws"]] == ["it is featureles", "", "it shows 2 ears:"]
    np.testing.assert_array_equal(arrays["poses"], [each.matrix for _, each in ears])
    for output in Output.ALL:
        expected = np.array([each.outputs[output] for _, each in ears])
        np.testing.assert_array_equal(arrays[output.name.lower()], expected, strict=True)


def test_a_turned_or_mirrored_ear_is_aligned_like_an_upright_one(extracted):
    arrays = extracted([EAR, np.rot90(EAR), EAR[:, ::-1]])
    upright, *others = arrays["aligned"][arrays["subject"]].reshape(3, -1)
    assert all(np.corrcoef(upright, other)[0, 1] > 0.8 for other in others)
    assert np.sign(np.linalg.det(arrays["poses"][arrays["subject"], :, :2])).tolist() == [1, 1, -1]


def test_poses_are_in_the_photos_pixels_despite_a_crop_and_a_reduction(extracted):
    large = np.pad(EAR.repeat(4, 0).repeat(4, 1), ((40, 0), (200, 0)))
    pose = extracted([large], "--crop", "200,40,576,768")["poses"][0]
    assert pose == pytest.approx(4 * golden.read(EAR).ears[0].matrix + [[0, 0, 200], [0, 0, 40]], abs=25)


def test_photos_without_any_ear_give_empty_arrays(extracted):
    arrays = extracted([BLANK[:8, :8]])
    assert (arrays["poses"].shape, arrays["aligned"].shape[0], arrays["subject"].dtype) == ((0, 2, 3), 0, bool)


def test_an_archive_is_never_in_memory_whole(tmp_path):
    tracemalloc.start()
    archive.write(tmp_path / "out.npz", ({"a": np.full((1, 1 << 18), part, np.uint8)} for part in range(64)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 << 20
    assert np.load(tmp_path / "out.npz")["a"][:, -1].tolist() == list(range(64))
