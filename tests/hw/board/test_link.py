"""The board's end of the serial protocol, on the Verilated top, against sound and damaged requests."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auricle.golden import Config, Output, extract
from auricle.golden.contract import registers, streams
from auricle.golden.contract.packets import Fault, Kind
from auricle.host.serial.link import Decoder, Packet, encode
from auricle.hw.config import CoreConfig
from auricle.sim.board import Board

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
junk = st.lists(st.one_of(st.sampled_from([0x7E, 0x7D, Kind.HELLO, Kind.FRAME]), st.integers(0, 255)), max_size=24)

CONFIG = Config(bands=1)
# Rich in the two bytes that need escaping.
FRAME = np.random.default_rng(0).choice(np.array([0, 0x5E, 0x7D, 0x7E, 255], np.uint8), (8, 16))


@pytest.fixture(scope="module")
def board():
    return Board(CONFIG, CoreConfig(pixels_per_clock=1))


def request(sequence, pixels=FRAME, width=16, height=8):
    fields = registers.settings(CONFIG, width, height, Output.ALL)
    header = registers.to_bytes(register.pack(fields) for register in registers.SETTINGS)
    return encode(Packet(Kind.FRAME, sequence, header + pixels.tobytes()))


def ask(board, wire):
    answers = Decoder().feed(board.exchange(wire))
    assert all(answers), "the board sent a damaged packet"
    return answers


def greet(board, sequence=0):
    *_, greeting = ask(board, encode(Packet(Kind.HELLO, sequence)))
    assert greeting[:2] == (Kind.HELLO, sequence)
    return greeting


def received(answers):
    return {output: b"".join(body for kind, _, body in answers if kind == output.value) for output in Output.ALL}


def expected():
    return {output: streams.encode(output, extract(FRAME[None], config=CONFIG)[output]) for output in Output.ALL}


def faults(answers):
    return [Fault(body[0]) for kind, _, body in answers if kind == Kind.FAULT]


def test_the_greeting_gives_the_build(board):
    build = registers.identify(greet(board, 77).body)
    assert build == {key: registers.after_reset(CONFIG, CoreConfig(1, framing="packet"))[key] for key in build}


def test_sequence_numbers_wrap(board):
    greet(board, 254)
    answers = ask(board, request(255) + request(0))
    assert received(answers) == {output: 2 * data for output, data in expected().items()}
    assert [answer.sequence for answer in answers] == [(255 + number) % 256 for number in range(len(answers))]


@pytest.mark.parametrize(
    ("wire", "fault"),
    [
        (request(1)[:-2] + b"\x7e", Fault.DAMAGED),
        (request(1)[:-1] + b"\x7d\x7e", Fault.DAMAGED),
        (b"\x7e\x01\x7e", Fault.DAMAGED),
        (b"\x7e\x00\x00\x00\x00\x7e", Fault.MALFORMED),  # nothing, with its right CRC
        (encode(Packet(Kind.HELLO, 1, b"?")), Fault.MALFORMED),
        (encode(Packet(Kind.FAULT, 1, bytes(200))), Fault.MALFORMED),
        (request(1, FRAME[:0]), Fault.MALFORMED),
        (request(2), Fault.OUT_OF_TURN),
        (request(1, FRAME[:7]), Fault.DROPPED),
        (request(1, height=16), Fault.DROPPED),
        (request(1, np.tile(FRAME, 2)), Fault.DROPPED),
        (request(1, np.zeros((8, 264), np.uint8), width=264), Fault.DROPPED),
    ],
    ids=lambda value: value.name if isinstance(value, Fault) else f"{len(value)} bytes",
)
def test_a_bad_request_gets_its_fault_and_ends_the_session(board, wire, fault):
    greet(board)
    answers = ask(board, wire)
    assert faults(answers)[0] == fault
    assert not any(received(answers).values())
    assert [(kind, body) for kind, _, body in ask(board, request(2))] == [(Kind.FAULT, bytes([Fault.OUT_OF_TURN]))]


@seeded
@given(st.integers(0, len(request(1))), st.integers(0, 6), junk)
def test_a_damaged_frame_never_gives_wrong_features(board, start, length, inserted):
    greet(board)
    wire = request(1)
    answers = ask(board, wire[:start] + bytes(inserted) + wire[start + length :] + b"\x7e")
    if faults(answers):
        assert all(expected()[output].startswith(data) for output, data in received(answers).items())
    else:
        assert received(answers) == expected()
    greet(board, 9)
    assert received(ask(board, request(10))) == expected()


@seeded
@given(junk, st.integers(0, 400))
def test_a_hello_works_at_any_moment(board, noise, pause):
    """After junk, inside a request, and while the board is answering."""
    greet(board)
    wire = (request(1) + b"\x7e" * 200 + request(2))[: 2 * pause] + bytes(noise) + encode(Packet(Kind.HELLO, 200))
    assert ask(board, wire)[-1][:2] == (Kind.HELLO, 200)
    assert received(ask(board, request(201))) == expected()
