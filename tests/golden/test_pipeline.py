"""`extract` against the stages one by one, and its contract."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import ndimage

from auricle.golden import Config, Output, extract, trace

TRACED = {Output.CHAINCODE: "chaincode", Output.ORIENTATION: "orientation", Output.EQUALIZED: "equalize"}


def textures(count, height, width):
    noise = np.random.default_rng(height * width).integers(0, 256, (count, height, width), np.uint8)
    return ndimage.gaussian_filter(noise, (0, 2, 2))


def assert_equals_trace(frames, config):
    features = extract(frames, config)
    for index, frame in enumerate(frames):
        traced = trace(frame, config)
        for output, name in TRACED.items():
            np.testing.assert_array_equal(features[output][index], traced[name], name, strict=True)
    return features


@pytest.mark.parametrize("bands", range(1, 11))
def test_every_reading_equals_the_trace(bands):
    for readings in itertools.product(["clamp", "zero"], ["unconnected", "printed"], ["keep", "remove"]):
        features = assert_equals_trace(textures(2, 64, 72), Config(bands, *readings, low=20, high=90))
        assert features.chaincode.any() or readings[2] == "remove"


@pytest.mark.parametrize("shape", [(8, 8), (8, 256), (512, 8), (176, 48), (128, 176), (480, 640), (24, 4104)])
def test_every_size_equals_the_trace(shape):
    assert_equals_trace(textures(2, *shape), Config())
    assert_equals_trace(textures(1, *shape), Config(9, "zero", "printed", "remove", 10, 60))


@pytest.mark.parametrize("outputs", [Output(value) for value in range(8)], ids=str)
def test_only_the_chosen_outputs_are_returned(outputs):
    frames = textures(3, 16, 24)
    chosen, everything = extract(frames, outputs=outputs), extract(frames)
    for output in Output.ALL:
        if output in outputs:
            np.testing.assert_array_equal(chosen[output], everything[output])
        else:
            with pytest.raises(KeyError, match="not asked for"):
                chosen[output]


def test_views_and_read_only_arrays_are_taken_and_left_alone():
    frames = textures(4, 32, 32)
    before = frames.copy()
    frames.flags.writeable = False
    for view in (frames, frames[::2, ::-1], frames.swapaxes(1, 2)):
        np.testing.assert_array_equal(extract(view).orientation, extract(view.copy()).orientation)
    np.testing.assert_array_equal(frames, before)


def test_an_empty_batch_gives_empty_features():
    assert extract(np.empty((0, 16, 24), np.uint8)).chaincode.shape == (0, 2, 3, 8)


def test_threads_share_nothing():
    batches = [textures(8, 8 * rows, 64) for rows in range(1, 17)]
    with ThreadPoolExecutor(4) as pool:
        for batch, features in zip(batches, pool.map(extract, batches), strict=True):
            for output in Output.ALL:
                np.testing.assert_array_equal(features[output], extract(batch)[output])


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (np.zeros((1, 8, 8)), "not float64"),
        (np.zeros((8, 8), np.uint8), r"not uint8\[8, 8\]"),
        (np.zeros((1, 180, 50), np.uint8), "multiples of 8, not 50x180"),
        (np.zeros((1, 0, 8), np.uint8), "not 8x0"),
        ([[[0] * 8] * 8], "not list"),
    ],
)
def test_bad_frames_are_refused(frames, cause):
    with pytest.raises(ValueError, match=cause):
        extract(frames)


def test_the_config_and_layout_import_without_numba():
    code = "import sys; from auricle.golden import Config, Output; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
