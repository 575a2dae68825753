from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from auricle.golden import Config, Output, extract
from auricle.golden.contract import streams
from auricle.host.synthetic import ear
from auricle.hw.config import CoreConfig
from auricle.sim import engine as rtl
from auricle.sim.benches.patterns import PATTERNS
from auricle.sim.engine import RtlEngine

EARS = np.stack([ear(person, size=(48, 64)) for person in range(5)])


@pytest.fixture(scope="module")
def engine():
    return RtlEngine(Config())


@pytest.mark.parametrize("outputs", [Output(value) for value in range(1, 8)])
def test_gives_the_golden_bits_of_just_the_outputs_asked_for(engine, outputs):
    actual, expected = engine(EARS, outputs), extract(EARS, outputs=outputs)
    for name in streams.FIELDS.values():
        np.testing.assert_array_equal(getattr(actual, name), getattr(expected, name), strict=True)


def test_batches_are_split_and_may_be_empty_or_strided(engine, monkeypatch):
    monkeypatch.setattr(rtl, "BATCH_PIXELS", 2 * EARS[0].size)
    for frames in (EARS, EARS[:0], EARS[::-1, :, ::2]):
        np.testing.assert_array_equal(engine(frames).orientation, extract(frames).orientation, strict=True)


def test_threads_share_an_engine(engine):
    with ThreadPoolExecutor(3) as pool:
        codes = [features.chaincode[0] for features in pool.map(engine, EARS[:, None])]
    np.testing.assert_array_equal(codes, extract(EARS).chaincode)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ((1, 8, 264), "wider than max_width, 256"),
        ((1, 200, 200), "more than max_pixels"),
        ((1, 9, 8), "multiples of 8"),
    ],
)
def test_refuses_a_frame_that_the_core_does_not_take(engine, shape, cause):
    with pytest.raises(ValueError, match=cause):
        engine(np.zeros(shape, np.uint8))


def test_a_capture_holds_the_streams_and_their_clocks(engine):
    capture = engine.capture(EARS)
    assert capture.streams == {output: streams.encode(output, extract(EARS)[output]) for output in Output.ALL}
    beats = EARS[0].size // engine.core.pixels_per_clock
    assert beats < capture.latency < 2 * beats
    with pytest.raises(ValueError, match="at least 4 frames"):
        _ = engine.capture(EARS[:2]).cycles_per_frame


@pytest.mark.parametrize("lanes", [4, 8])
@pytest.mark.parametrize("size", [(176, 48), (128, 176)])
def test_sustains_95_percent_of_the_nominal_rate_whatever_the_picture(lanes, size):
    engine, rng = RtlEngine(Config(), CoreConfig(lanes)), np.random.default_rng(0)
    periods = {
        engine.capture(np.stack([PATTERNS[name](rng, *size) for _ in range(8)])).cycles_per_frame
        for name in ("flat", "checkerboard", "noise")
    }
    assert len(periods) == 1
    assert 0.95 * lanes <= size[0] * size[1] / periods.pop() <= lanes
