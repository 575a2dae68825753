"""The PYNQ board's script, in a Python without Auricle or NumPy, between the serial engine and a Verilated top."""

import ast
import contextlib
import shlex
import struct
import subprocess
import sys
import threading
import zipfile
from multiprocessing.connection import Listener
from pathlib import Path

import numpy as np
import pytest

from auricle.golden import Config, Output, extract, read
from auricle.golden.contract import readout, registers
from auricle.golden.contract.build import Build, ReaderBuild
from auricle.golden.contract.packets import Fault, Kind
from auricle.golden.contract.streams import FIELDS
from auricle.host.errors import AuricleError
from auricle.host.serial import SerialEngine, bundle
from auricle.host.serial.link import Decoder, Packet, encode
from auricle.host.serial.pynq_server import Route
from auricle.host.synthetic import ear
from auricle.sim.engine import RtlEngine

BUILD = Build(framing="packet")
FRAMES = np.random.default_rng(0).integers(0, 256, (3, 96, 256), np.uint8)
LOAD = 0x21  # a kind of request that the core's link does not have


class Zynq:
    length_bits, layout, fields = 15, registers.MAP, registers.after_reset(Config(), BUILD)

    def __init__(self, folder, plan):
        self.core, self.drops, self.loads, self.writes = RtlEngine(Config()), 0, 0, []
        self.script = folder / "the script.pyz"
        self.script.write_bytes(bundle.script(plan))
        self.listener = Listener()
        board = f"PYTHONPATH={Path(__file__).with_name('board')}"
        self.words = ["env", board, sys.executable, "-SB", str(self.script), self.listener.address, "--timeout", "0.05"]
        self.port = f"exec:{shlex.join(self.words)}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=[self.listener.accept()], daemon=True).start()

    def serve(self, connection):
        with connection, contextlib.suppress(EOFError):
            while True:
                action, *arguments = connection.recv()
                connection.send(getattr(self, action)(*arguments))

    def load(self):
        self.held = {register.offset: register.pack(self.fields) for register in self.layout}
        self.loads += 1
        return (1 << self.length_bits) - 1

    def read(self, offset):
        return self.held[offset]

    def write(self, offset, word):
        self.held[offset] = word
        self.writes.append((offset, word))

    def frame(self, pixels):
        if self.drops:
            self.drops -= 1
            self.held[registers.STATUS.offset] = registers.STATUS.pack({"short": 1})
            return {}
        size = registers.SIZE.unpack(self.held[registers.SIZE.offset])
        lines = np.frombuffer(pixels, np.uint8).reshape(size["height"], -1)
        return self.answers(lines, size["width"], Output(self.held[registers.OUTPUTS.offset]))

    def answers(self, lines, width, outputs):
        assert lines.shape[1] == width
        return {FIELDS[output]: data for output, data in self.core.capture(lines[None], outputs).streams.items()}


class ReaderZynq(Zynq):
    length_bits, layout = 20, registers.READER_MAP

    def __init__(self, folder, build):
        self.build, self.fields = build, registers.reader_after_reset(Config(), build)
        super().__init__(folder, bundle.reader_plan(build))

    def answers(self, lines, width, outputs):
        assert lines.shape[1] == (width + width % 2) * self.build.pixel_bytes
        return {"packets": self.core.packet(lines[:, :: self.build.pixel_bytes][:, :width].copy(), outputs)[0]}


@pytest.fixture
def zynq(tmp_path):
    plan = bundle.core_plan(BUILD)
    plan.routes[LOAD] = Route((0x30, 0x34))
    board = Zynq(tmp_path, plan)
    with board.listener:
        yield board


def test_features_equal_the_golden_models(zynq):
    with contextlib.closing(SerialEngine(zynq.port)) as engine:
        for frames, outputs in (FRAMES, Output.ALL), (FRAMES[:, :16, :8], Output.ORIENTATION):
            features = engine(frames, outputs)
            for output in outputs:
                np.testing.assert_array_equal(features[output], extract(np.ascontiguousarray(frames))[output])


@pytest.mark.parametrize("pixel_format", ["grey", "yuyv"])
def test_a_readers_detections_equal_the_golden_models(tmp_path, pixel_format):
    board = ReaderZynq(tmp_path, ReaderBuild(2, framing="packet", pixel_format=pixel_format))
    outputs = Output.ORIENTATION | Output.EQUALIZED
    with board.listener, contextlib.closing(SerialEngine(board.port)) as engine:
        for picture, ears in (ear(1, size=(45, 60)), 1), (np.zeros((768, 766), np.uint8), 0):
            found = engine.read(picture, outputs)
            assert len(found.ears) == ears
            assert readout.encode(found, outputs) == readout.encode(read(picture, outputs=outputs), outputs)


def test_a_dropped_frame_times_out_and_is_sent_again(zynq, capfd):
    with contextlib.closing(SerialEngine(zynq.port)) as engine:
        zynq.drops = 1
        np.testing.assert_array_equal(engine(FRAMES[:1]).chaincode, extract(FRAMES[:1]).chaincode)
        assert zynq.loads == 2
        assert "no answer in 0.05 s; STATUS is 0x04" in capfd.readouterr().err
        zynq.drops = 3
        with pytest.raises(AuricleError, match="3 times running"):
            engine(FRAMES[:1])


def test_the_default_length_register_is_named_as_too_short(zynq, capfd):
    zynq.length_bits = 14
    with pytest.raises(AuricleError, match="has ended, with status 1"):
        SerialEngine(zynq.port)(FRAMES)
    assert "to 15 or more, since the default of 14 bits is too short" in capfd.readouterr().err


def test_a_plan_can_add_requests_and_bad_ones_are_refused(zynq):
    requests = [
        Packet(Kind.HELLO, 254),
        Packet(LOAD, 255, struct.pack("<4I", 1, 2, 3, 4)),
        Packet(LOAD, 0, b"odd"),
        Packet(LOAD, 1),
        Packet(0x77, 2),
    ]
    sent = b"".join(map(encode, requests)) + b"~noise~"
    hello, *faults = Decoder().feed(subprocess.run(zynq.words, input=sent, capture_output=True, check=True).stdout)
    assert (hello.sequence, zynq.writes) == (254, [(0x30, 1), (0x34, 2), (0x30, 3), (0x34, 4)])
    assert [fault.body[0] for fault in faults] == [Fault.MALFORMED, Fault.OUT_OF_TURN, Fault.MALFORMED, Fault.DAMAGED]


def test_the_script_has_the_syntax_of_pynqs_python(zynq):
    with zipfile.ZipFile(zynq.script) as archive:
        for name in archive.namelist():
            ast.parse(archive.read(name), feature_version=(3, 10))


@pytest.mark.parametrize(("port", "cause"), [("exec:", "followed by a command"), ("exec:/absent; x", "run /absent;")])
def test_a_command_that_cannot_start_is_named(port, cause):
    with pytest.raises(AuricleError, match=cause):
        SerialEngine(port)
