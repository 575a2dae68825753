"""The serial engine, through a pseudo-terminal, against the Verilated ULX3S top."""

import json
import logging
import random
from dataclasses import replace

import numpy as np
import pytest

from auricle.golden import Config, Output, extract
from auricle.host import AuricleError, Gallery
from auricle.host.serial import SerialEngine
from auricle.host.serial.link import FLAG, Decoder, encode
from auricle.hw.config import CoreConfig
from auricle.sim.board import Board, Terminal

CONFIG, CORE = Config(bands=1), CoreConfig(pixels_per_clock=1)  # one band simulates fastest
PATIENT = 30  # seconds: a busy machine must not look like a dead board


@pytest.fixture
def cable():
    with Terminal(Board(CONFIG, CORE)) as terminal:
        yield terminal


@pytest.fixture
def retries(caplog):
    caplog.set_level(logging.DEBUG, "auricle.host.serial.engine")
    return lambda: [record.getMessage() for record in caplog.records if record.name == "auricle.host.serial.engine"]


def connect(port, config=CONFIG):
    return SerialEngine(str(port), config, timeout=PATIENT)


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def assert_exact(engine, frames, outputs=Output.ALL):
    found, expected = engine(frames, outputs), extract(frames, config=engine.config)
    for output in outputs:
        np.testing.assert_array_equal(found[output], expected[output])


def once(position, change):
    """Return a cable that puts `change(byte)` in place of the byte at `position`."""
    passed = 0

    def carry(data):
        nonlocal passed
        at, passed = position - passed, passed + len(data)
        return data[:at] + change(data[at : at + 1]) + data[at + 1 :] if 0 <= at < len(data) else data

    return carry


def by_packet(change):
    """Return a cable that puts the packets `change(number, packet)` in place of each."""
    decoder, numbers = Decoder(), iter(range(10**6))
    return lambda data: b"".join(encode(new) for old in decoder.feed(data) for new in change(next(numbers), old))


def lost(_):
    return b""


@pytest.mark.parametrize("outputs", [Output(value) for value in range(1, 8)], ids=str)
def test_any_outputs_on_frames_of_changing_size(cable, retries, outputs):
    engine = connect(cable.port, replace(CONFIG, low=60, high=110))
    for shape in (3, 8, 8), (2, 72, 24), (0, 8, 8), (2, 16, 256):
        assert_exact(engine, noise(*shape), outputs)
    assert not retries()


@pytest.mark.parametrize(("shape", "outputs"), [((2, 96, 256), Output.ALL), ((3, 3072, 8), Output(3))], ids=str)
def test_the_largest_frames(cable, retries, shape, outputs):
    assert_exact(connect(cable.port), noise(*shape), outputs)
    assert not retries()


def test_a_frame_too_large_for_the_board_is_refused(cable):
    with pytest.raises(ValueError, match=r"256x104.*max_pixels, 24576"):
        connect(cable.port)(noise(1, 104, 256))


@pytest.mark.parametrize("direction", ["to_board", "to_host"])
@pytest.mark.parametrize("change", [lost, lambda byte: byte * 2, lambda byte: bytes([byte[0] ^ 1])])
def test_one_bad_byte_is_mended(cable, retries, direction, change):
    engine = connect(cable.port)
    setattr(cable, direction, once(100, change))
    assert_exact(engine, noise(4, 16, 16), Output.ORIENTATION)
    assert len(retries()) == 1
    assert "damaged" in retries()[0]


@pytest.mark.parametrize("direction", ["to_board", "to_host"])
def test_a_packet_lost_whole_does_not_shift_the_frames(cable, retries, direction):
    engine = connect(cable.port)
    setattr(cable, direction, by_packet(lambda number, packet: [] if number == 0 else [packet]))
    assert_exact(engine, noise(4, 40, 40), Output.ORIENTATION)
    assert "miss" in retries()[0]


def test_a_lost_last_byte_is_mended_after_a_time_out(cable, retries):
    engine = connect(cable.port)
    engine.timeout = 0.5
    cable.to_board = lambda data: data if retries() else data[:1] + data[1:].replace(FLAG, b"")
    assert_exact(engine, noise(1, 8, 8))
    assert "no answer in time" in retries()[0]


@pytest.mark.parametrize("seed", range(4))
def test_random_damage_both_ways_never_changes_a_bit(cable, retries, seed):
    chance = random.Random(seed)
    engine = connect(cable.port)
    engine.timeout = 1
    for direction in ["to_board", "to_host"] * 3:
        inserted = chance.choice([b"", FLAG, b"\x7d", chance.randbytes(3)])
        setattr(cable, direction, once(chance.randrange(1, 60), lambda _, inserted=inserted: inserted))
        assert_exact(engine, noise(4, 16, 8), chance.choice([Output.ALL, Output(3)]))
    assert len(retries()) >= 4


def test_a_restarted_board_is_greeted_again(cable, retries):
    engine = connect(cable.port)
    cable.board = Board(CONFIG, CORE)
    assert_exact(engine, noise(2, 8, 8))
    assert "restarted" in retries()[0]


def test_a_cable_that_damages_every_frame_is_reported(cable):
    engine = connect(cable.port)
    cable.to_board = lambda data: data.replace(b"\xaa" * 8, b"\xaa" * 7 + b"\xab")
    with pytest.raises(AuricleError, match="received a damaged packet, 3 times running"):
        engine(np.full((1, 8, 8), 0xAA, np.uint8))


def test_a_silent_board_is_reported_and_can_come_back(cable):
    engine = connect(cable.port)
    cable.to_host, engine.timeout = lost, 0.1
    with pytest.raises(AuricleError, match=f"{cable.port}: no answer in time"):
        engine(noise(1, 8, 8))
    cable.to_host, engine.timeout = bytes, PATIENT
    assert_exact(engine, noise(2, 8, 8))


def test_an_endless_answer_is_cut_off(cable, retries):
    engine = connect(cable.port)
    cable.to_host = lambda data: data if retries() else bytes(2000)
    assert_exact(engine, noise(1, 8, 8), Output.CHAINCODE)
    assert "no end" in retries()[0]


def test_an_unplugged_port_is_reported_and_can_come_back(cable, tmp_path):
    port = tmp_path / "ttyUSB0"
    port.symlink_to(cable.port)
    engine = connect(port)
    cable.to_board = once(500, lambda _: cable.unplug() or b"")
    with pytest.raises(AuricleError, match="has gone: was the board unplugged"):
        engine(noise(4, 64, 64))
    port.unlink()
    with pytest.raises(AuricleError, match=r"cannot open .*No such file"):
        engine(noise(1, 8, 8))
    with Terminal(Board(CONFIG, CORE)) as again:
        port.symlink_to(again.port)
        assert_exact(engine, noise(1, 8, 8))


def test_a_port_in_use_and_a_file_are_refused(cable, tmp_path):
    engine = connect(cable.port)
    with pytest.raises(AuricleError, match="another program is using it"):
        connect(cable.port)
    engine.close()
    connect(cable.port)
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(AuricleError, match="not a serial port"):
        connect(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize(
    ("key", "value"), [("bands", 5), ("outside", "zero"), ("bridge", "printed"), ("seams", "remove")]
)
def test_a_board_built_otherwise_is_refused(cable, key, value):
    config = replace(CONFIG, **{key: value})
    with pytest.raises(AuricleError, match=f"built with {key}={getattr(CONFIG, key)}, but {key}={value} is needed"):
        connect(cable.port, config)


@pytest.mark.parametrize(("offset", "message"), [(0, "not an Auricle core"), (4, "revision 99")])
def test_a_foreign_or_outdated_core_is_refused(cable, offset, message):
    def forge(_, packet):
        return [packet._replace(body=packet.body[:offset] + bytes([99]) + packet.body[offset + 1 :])]

    cable.to_host = by_packet(forge)
    with pytest.raises(AuricleError, match=message):
        connect(cable.port)


def test_enroll_and_identify_give_the_golden_scores(auricle, photos, cable, tmp_path):
    enrolled, probe = photos / "enrolled" / "001_0.png", photos / "probes" / "001_2.png"
    cable.to_board, cable.to_host = once(1000, lost), once(1000, lost)
    answers = []
    for engine in "golden", f"serial:{cable.port}":
        gallery = tmp_path / f"{len(answers)}.db"
        made = auricle("enroll", gallery, enrolled, "--bands", 1, "--engine", engine)
        assert made.exit_code == 0, made.stderr
        found = auricle("identify", gallery, probe, "--json", "--engine", engine)
        assert found.exit_code == 0, found.stderr
        answers.append(json.loads(found.stdout))
    assert Gallery(tmp_path / "0.db").scores(probe) == Gallery(tmp_path / "1.db").scores(probe)
    assert answers[0] == answers[1]
    assert answers[1]["candidates"][0]["id"] == "001"


def test_a_failing_board_changes_no_gallery(auricle, photos, cable, tmp_path):
    gallery, engine = tmp_path / "ears.db", f"serial:{cable.port}"
    first, second = photos / "enrolled" / "001_0.png", photos / "enrolled" / "002_0.png"
    refused = auricle("enroll", gallery, first, "--engine", engine)
    assert (refused.exit_code, gallery.exists()) == (2, False)
    assert "bands=1, but bands=4 is needed" in refused.stderr

    auricle("enroll", gallery, first, "--bands", 1)
    cable.to_board = once(2000, lambda _: cable.unplug() or b"")
    unplugged = auricle("enroll", gallery, second, "--engine", engine)
    assert unplugged.exit_code == 2
    assert "unplugged" in unplugged.stderr.splitlines()[-1]
    assert Gallery(gallery).people() == {"001": 1}
