"""The serial engine against the Verilated ULX3S top that holds the reader."""

import numpy as np
import pytest

from auricle import golden
from auricle.golden import Config, Output
from auricle.golden.contract import readout
from auricle.host import AuricleError, Gallery
from auricle.host.serial import SerialEngine
from auricle.host.synthetic import ear
from auricle.hw.config import ReaderConfig
from auricle.sim.board import Board, Terminal

pytestmark = pytest.mark.xdist_group("reader board")


@pytest.fixture
def cable():
    with Terminal(Board(Config(), ReaderConfig(1, chainlets=False))) as terminal:
        yield terminal


def test_a_query_sends_its_picture_once_and_gets_the_golden_score(cable, tmp_path):
    sent, probe = bytearray(), ear(1, 1, size=(90, 120))
    cable.to_board = lambda data: sent.extend(data) or data
    Gallery(tmp_path / "ears").enroll("001", ear(1, 0))
    found = Gallery(tmp_path / "ears", engine=SerialEngine(cable.port, timeout=30)).identify(probe)
    assert found.candidates[0].score == Gallery(tmp_path / "ears").identify(probe).candidates[0].score
    assert probe.size < len(sent) < 1.1 * probe.size


@pytest.mark.parametrize("direction", ["to_board", "to_host"])
def test_a_damaged_exchange_is_made_again(cable, direction):
    engine, harmed, picture = SerialEngine(cable.port, timeout=30), [], ear(2, size=(31, 41))

    def carry(data):
        if harmed or len(data) < 3:
            return data
        harmed.append(data)
        return data[:2] + bytes([data[2] ^ 1]) + data[3:]

    setattr(cable, direction, carry)
    found, due = engine.read(picture, Output(0)), golden.read(picture, outputs=Output(0))
    assert harmed and readout.encode(found, Output(0)) == readout.encode(due, Output(0))


def test_what_the_reader_cannot_do_is_refused(cable):
    engine = SerialEngine(cable.port, timeout=30)
    assert engine.reads and engine.core is None
    assert engine.read(np.zeros((1, 900), np.uint8)).ears == ()
    with pytest.raises(AuricleError, match="--top core"):
        engine(np.zeros((1, 8, 8), np.uint8), Output.ORIENTATION)
    with pytest.raises(ValueError, match="no-chainlets"):
        engine.read(ear(0), Output.CHAINCODE)
