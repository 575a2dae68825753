"""The `serial:PORT` engine: a board at the other end of a serial port."""

import contextlib
import dataclasses
import logging
import secrets
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
import serial
from numpy.typing import NDArray

from auricle.golden import Config, Features, Output, check_frames
from auricle.golden.contract import readout, registers
from auricle.golden.contract.build import Build, ReaderBuild
from auricle.golden.contract.detections import Detections
from auricle.golden.contract.packets import BAUD, SEQUENCE_NUMBERS, Fault, Kind
from auricle.golden.contract.streams import decode_features, frame_bytes
from auricle.golden.reader import reduced
from auricle.host.errors import AuricleError
from auricle.host.serial.link import Decoder, Packet, encode
from auricle.host.serial.pipe import Pipe

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

ATTEMPTS = 3  # at one frame
POLL_SECONDS = 0.05
BOARD_SECONDS = 2.0
COMMAND_SECONDS = 30.0  # it may have to log in, and load a bitstream
EXEC = "exec:"
WORST_OVERHEAD = 16  # bytes on the wire for one of an answer, were it alone in a packet with everything escaped
CHUNK_BYTES = 1024  # written between reads: the link has no flow control, and the system keeps only 4 KiB of input

FAULTS: dict[int, str] = {
    Fault.DAMAGED: "the board received a damaged packet",
    Fault.MALFORMED: "the board did not understand a packet",
    Fault.OUT_OF_TURN: "the board missed a packet, or was restarted",
    Fault.DROPPED: "a frame reached the board with its size or length damaged",
}


class LinkError(Exception):
    """The session is lost, but a new one may work."""


class SerialEngine:
    """Runs frames through a board, sending again whatever the link damages. One thread may use it at a time.

    A `port` of `exec:COMMAND` starts that command, which speaks the packets on its standard input and output.
    `timeout` is how many seconds the board may stay silent. `build` is the one that the board reports. A board
    holds the reader, and then serves `read`; or the bare core, and then takes frames.
    """

    build: Build | ReaderBuild

    def __init__(self, port: str, config: Config | None = None, *, timeout: float | None = None) -> None:
        self.port = port
        self.config = config or Config()
        self._serial: serial.Serial | Pipe
        if port.startswith(EXEC):
            self.timeout = timeout or COMMAND_SECONDS
            self._serial = Pipe(port.removeprefix(EXEC), POLL_SECONDS)
        else:
            self.timeout = timeout or BOARD_SECONDS
            self._serial = serial.Serial(
                baudrate=BAUD, timeout=POLL_SECONDS, write_timeout=self.timeout, exclusive=True
            )
        self._in_session = False
        # A session that starts at a random number is not taken in by answers to an earlier program's.
        self._sent = self._received = secrets.randbelow(SEQUENCE_NUMBERS)
        self._decoder, self._unsent = Decoder(), bytearray()
        self._run(lambda _: iter(()))

    @property
    def reads(self) -> bool:
        return isinstance(self.build, ReaderBuild)

    @property
    def reads_outputs(self) -> Output:
        return self.build.outputs

    @property
    def core(self) -> Build | None:
        """The build of a board that takes frames."""
        return self.build if isinstance(self.build, Build) else None

    def read(self, picture: NDArray[np.uint8], outputs: Output = Output.ORIENTATION) -> Detections:
        """Send a picture once, reduced, and return what `golden.read` would."""
        if not self.reads:
            raise AuricleError(f"the board on {self.port} holds no reader: build one with `--top reader`")
        self.build.check_outputs(outputs)
        picture = reduced(picture)
        if not picture.size:
            return Detections(picture.shape[1], picture.shape[0], ())
        return self._run(lambda _: self._read(picture, outputs))[0]

    def __call__(self, frames: NDArray[np.uint8], outputs: Output = Output.ALL) -> Features:
        check_frames(frames)
        _, height, width = frames.shape
        if self.core is None:
            self.build.check_outputs(outputs)
            raise AuricleError(
                f"the board on {self.port} holds the reader, which takes whole pictures: "
                "for frames, load a bitstream from `auricle synth --board BOARD --top core`"
            )
        self.core.check_frame(width, height)
        self.core.check_outputs(outputs)
        results = self._run(lambda done: self._exchange(frames[done:], outputs)) if outputs else []
        streams = {output: b"".join(result[output] for result in results) for output in outputs}
        return decode_features(streams, height, width)

    def close(self) -> None:
        """Free the port. The next call opens it again."""
        self._in_session = False
        self._serial.close()

    def _run(self, exchange: Callable[[int], Iterator[Result]]) -> list[Result]:
        """Collect results. After a failure, `exchange` starts again, and is told how many have come."""
        results: list[Result] = []
        failures = 0
        with self._opened():
            while True:
                try:
                    if not self._in_session:
                        self._greet()
                    for result in exchange(len(results)):
                        results.append(result)
                        failures = 0
                    return results
                except (LinkError, serial.SerialTimeoutException) as error:
                    self._in_session = False
                    failures += 1
                    if failures == ATTEMPTS:
                        raise AuricleError(
                            f"{self.port}: {error}, {ATTEMPTS} times running; "
                            "check the cable, and that Auricle's bitstream is loaded"
                        ) from error
                    logger.debug("%s: %s; trying again", self.port, error)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[None]:
        """Have the port open, and close it on any failure, so that the next call starts afresh."""
        if not self._serial.is_open:
            self._open()
        try:
            yield
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise AuricleError(f"{self.port} has gone: was the board unplugged?") from error
            raise

    def _open(self) -> None:
        if isinstance(self._serial, Pipe):
            self._serial.open()
            return
        self._serial.port = self.port
        try:
            self._serial.open()
        except (OSError, ValueError) as error:
            raise AuricleError(f"cannot open {self.port}: {_why_not_open(error)}") from error
        # An FTDI bridge otherwise sits on the end of each answer for 16 ms. Only Linux's real ports have this setting.
        with contextlib.suppress(ValueError, AttributeError, NotImplementedError):
            self._serial.set_low_latency_mode(True)

    def _greet(self) -> None:
        """Start a session, passing over what is left of the last one, and check the board's build."""
        self._unsent.clear()
        self._send(Kind.HELLO)
        deadline = time.monotonic() + self.timeout
        while time.monotonic() < deadline:  # whatever else is on the port may never fall silent
            for packet in self._decoder.feed(self._pump()):
                if packet and packet.kind == Kind.HELLO and packet.sequence == self._sent:
                    self.build = self._check_build(packet.body)
                    self._received, self._in_session = packet.sequence, True
                    return
        raise LinkError("no answer in time")

    def _check_build(self, identity: bytes) -> Build | ReaderBuild:
        try:
            fields = registers.identify(identity)
        except ValueError as error:
            raise AuricleError(f"{self.port}: {error}; load a bitstream from `auricle synth --board`") from error
        needed = dataclasses.asdict(self.config) if fields["chainlets"] else {}  # only the chain codes depend on it
        if different := [key for key in needed if key in fields and fields[key] != needed[key]]:
            has, needs = (" ".join(f"{key}={values[key]}" for key in different) for values in (fields, needed))
            options = " ".join(f"--set {key}={needed[key]}" for key in needed if key in fields)
            raise AuricleError(
                f"the board on {self.port} was built with {has}, but {needs} is needed: "
                f"load a bitstream from `auricle synth --board BOARD {options}`"
            )
        top = ReaderBuild if fields["reader"] else Build
        return top(**{key: type(value)(fields[key]) for key, value in dataclasses.asdict(top()).items()})

    def _settings(self, width: int, height: int, outputs: Output) -> bytes:
        fields = registers.settings(self.config, width, height, outputs)
        return registers.to_bytes(register.pack(fields) for register in registers.SETTINGS)

    def _read(self, picture: NDArray[np.uint8], outputs: Output) -> Iterator[Detections]:
        if not isinstance(self.build, ReaderBuild):
            raise AuricleError(f"the board on {self.port} no longer holds the reader")
        streams: dict[int, bytearray] = {Kind.PART: bytearray(), Kind.READOUT: bytearray()}
        self._send(
            Kind.FRAME, self._settings(picture.shape[1], len(picture), outputs) + self.build.lines(picture).tobytes()
        )
        self._await({Kind.READOUT: 1}, streams, readout.packet_bytes(outputs))
        try:
            yield readout.decode(streams[Kind.PART] + streams[Kind.READOUT])
        except ValueError as error:
            raise LinkError(str(error)) from error

    def _exchange(self, frames: NDArray[np.uint8], outputs: Output) -> Iterator[dict[Output, bytes]]:
        """Yield each frame's bytes on each output, in order."""
        count, height, width = frames.shape
        settings = self._settings(width, height, outputs)
        lengths = {output: frame_bytes(output, height, width) for output in outputs}
        streams = {output.value: bytearray() for output in outputs}
        # A frame can go out while the last one's answer comes in, provided that the answer is the shorter of the two.
        ahead = 2 if sum(lengths.values()) < height * width else 1
        queued = 0
        for index in range(count):
            while queued < min(index + ahead, count):
                self._send(Kind.FRAME, settings + frames[queued].tobytes())
                queued += 1
            self._await({output.value: length for output, length in lengths.items()}, streams, sum(lengths.values()))
            yield {output: bytes(streams[output.value][:length]) for output, length in lengths.items()}
            for output, length in lengths.items():
                del streams[output.value][:length]

    def _await(self, lengths: dict[int, int], streams: dict[int, bytearray], most: int) -> None:
        """Receive until each kind's stream has its length. The whole answer has `most` bytes at most."""
        allowance, active = WORST_OVERHEAD * most, time.monotonic()
        while any(len(streams[kind]) < length for kind, length in lengths.items()):
            if allowance < 0:
                raise LinkError("an answer has no end")
            writing, data = bool(self._unsent), self._pump()
            if writing or data:
                allowance, active = allowance - len(data), time.monotonic()
            elif time.monotonic() > active + self.timeout:
                raise LinkError("no answer in time")
            for packet in self._decoder.feed(data):
                self._collect(packet, streams)

    def _collect(self, packet: Packet | None, streams: dict[int, bytearray]) -> None:
        self._received = (self._received + 1) % SEQUENCE_NUMBERS
        if packet is None:
            raise LinkError("an answer arrived damaged")
        if packet.kind == Kind.FAULT:
            raise LinkError(FAULTS.get(int.from_bytes(packet.body), "the board reported an unknown fault"))
        if packet.sequence != self._received or packet.kind not in streams:
            raise LinkError("an answer went missing")
        streams[packet.kind] += packet.body

    def _send(self, kind: Kind, body: bytes = b"") -> None:
        self._sent = (self._sent + 1) % SEQUENCE_NUMBERS
        self._unsent += encode(Packet(kind, self._sent, body))

    def _pump(self) -> bytes:
        """Write a little of what is unsent, and return what has come."""
        if self._unsent:
            self._serial.write(self._unsent[:CHUNK_BYTES])
            del self._unsent[:CHUNK_BYTES]
        return self._serial.read(self._serial.in_waiting or (0 if self._unsent else 1))


def _why_not_open(error: Exception) -> str:
    cause = error.__context__
    if isinstance(cause, BlockingIOError):
        return "another program is using it"
    if isinstance(cause, OSError):
        return str(cause.strerror)
    return "it is not a serial port that can run at 3 Mbaud"
