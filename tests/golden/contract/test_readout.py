"""The reader's packet, to bytes and back."""

import numpy as np
import pytest

from auricle.golden import Output
from auricle.golden.contract import readout
from auricle.golden.contract.detections import SHAPES, Detection, Detections

RNG = np.random.default_rng(0)
PICTURE = RNG.integers(0, 256, (5, 7), np.uint8)


def detections(count, outputs):
    def detection():
        arrays = {output: RNG.integers(0, 256, SHAPES[output], np.uint8) for output in outputs}
        return Detection(RNG.integers(-9999, 9999, 6, np.int32), int(RNG.integers(-999, 999)), arrays)

    return Detections(7, 5, tuple(detection() for _ in range(count)))


@pytest.mark.parametrize("count", [0, 1, 3])
@pytest.mark.parametrize("outputs", [Output(0), Output.ORIENTATION, Output.ALL])
def test_a_packet_gives_back_what_went_in(count, outputs):
    sent = detections(count, outputs)
    packet = readout.encode(sent, outputs, PICTURE)
    assert len(packet) == readout.packet_bytes(outputs, count, PICTURE.size)
    np.testing.assert_array_equal(readout.decode_picture(packet), PICTURE)
    got = readout.decode(packet)
    assert (got.width, got.height) == (7, 5)
    for ear, original in zip(got.ears, sent.ears, strict=True):
        np.testing.assert_equal(vars(ear), vars(original))


def test_the_bytes_of_a_picture_without_an_ear():
    assert readout.encode(Detections(384, 216, ()), Output.ORIENTATION) == b"EAR\x02\x80\x01\xd8\x00\x00"


@pytest.mark.parametrize(
    "change", [lambda p: b"", lambda p: p[1:], lambda p: p[:-1], lambda p: p + b"\1", lambda p: p[:3] + b"\x12" + p[4:]]
)
def test_other_bytes_are_refused(change):
    with pytest.raises(ValueError, match="packet"):
        readout.decode(change(readout.encode(detections(1, Output.ORIENTATION), Output.ORIENTATION)))


def test_a_picture_must_have_been_asked_for():
    with pytest.raises(ValueError, match="holds no picture"):
        readout.decode_picture(readout.encode(Detections(7, 5, ()), Output(0)))
