"""The DMA engine, on bytes captured from the Verilated core. The wrapper's bench also runs it, over AXI4-Lite."""

import numpy as np
import pytest

from auricle.golden import Config, Output, extract
from auricle.golden.contract import registers
from auricle.golden.contract.build import Build
from auricle.golden.contract.streams import FIELDS
from auricle.host import AuricleError, Gallery
from auricle.host.dma import DmaEngine
from auricle.host.recognition import GALLERY_METHODS
from auricle.host.synthetic import ear
from auricle.sim.engine import RtlEngine

FRAMES = np.random.default_rng(0).integers(0, 256, (3, 24, 40), np.uint8)


@pytest.fixture(scope="module")
def transfer():
    core = RtlEngine(Config())

    def capture(frames, request):
        streams = core.capture(frames, Output(request.registers[registers.OUTPUTS.offset])).streams
        return {FIELDS[output]: data for output, data in streams.items()}

    return capture


@pytest.mark.parametrize("outputs", [Output.ALL, *Output.ALL], ids=str)
def test_captured_bytes_become_the_golden_features(transfer, outputs):
    features = DmaEngine(transfer)(FRAMES, outputs)
    for output in Output.ALL:
        if output in outputs:
            np.testing.assert_array_equal(features[output], extract(FRAMES)[output])
        else:
            assert getattr(features, FIELDS[output]) is None


def test_the_request_holds_the_registers_and_lengths(transfer):
    requests = []
    DmaEngine(lambda frames, request: requests.append(request) or transfer(frames, request))(FRAMES, Output(3))
    assert requests[0].registers == {0x14: 24 << 16 | 40, 0x18: Config().high << 16 | Config().low, 0x1C: 3}
    assert requests[0].lengths == {"chaincode": 120, "orientation": 240}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: {"orientation": data[:-16]}, "captured 704 bytes of orientation, not 3 x 240"),
        (lambda data: {"orientation": data[:240]}, "captured 240 bytes"),
        (lambda data: {"orientation": np.frombuffer(data, np.uint16).byteswap()}, "check the byte order"),
        (lambda data: {"chaincode": data}, "with the bytes of 'orientation'"),
        (lambda data: data, "must return a dictionary"),
    ],
)
def test_a_bad_capture_is_refused(transfer, spoil, message):
    engine = DmaEngine(lambda frames, request: spoil(transfer(frames, request)["orientation"]))
    with pytest.raises(AuricleError, match=message):
        engine(FRAMES, Output.ORIENTATION)


def test_a_core_built_otherwise_is_noticed(transfer):
    engine = DmaEngine(transfer, Config(bands=2))
    engine(FRAMES, Output.ORIENTATION)  # which no setting changes
    with pytest.raises(AuricleError, match=r"chaincode\[0, .*bands=2"):
        engine(FRAMES, Output.CHAINCODE)


def test_nothing_is_sent_that_would_leave_the_dma_waiting():
    engine = DmaEngine(lambda *_: pytest.fail("a transfer was started"))
    with pytest.raises(ValueError, match="wider than max_width"):
        engine(np.zeros((1, 8, 264), np.uint8))
    with pytest.raises(ValueError, match="--no-chainlets"):
        DmaEngine(pytest.fail, core=Build(chainlets=False))(FRAMES)
    assert engine(FRAMES[:0]).orientation.shape == (0, 3, 5, 8)


@pytest.mark.parametrize("method", GALLERY_METHODS)
@pytest.mark.parametrize(
    ("core", "used"),
    [(Build(max_pixels=16384), True), (Build(max_width=128), True), (Build(max_width=64, max_pixels=4096), False)],
    ids=["few pixels", "narrow", "smaller than a tile"],
)
def test_any_core_serves_every_method_with_the_golden_scores(method, core, used):
    def modelled(frames, request):
        sent.append(frames.shape)
        features = extract(frames)
        return {name: getattr(features, name).tobytes() for name in request.lengths}

    sent, scores = [], []
    for engine in "golden", DmaEngine(modelled, core=core):
        gallery = Gallery(method=method, engine=engine)
        gallery.enroll_many({"a": ear(1), "b": ear(2, size=(288, 384))})
        scores.append(gallery.scores(ear(2, 1)))
    assert scores[0] == scores[1]
    assert len(sent) == 3 * used
