"""Serves the link's packets on standard input and output, from a top behind the AXI DMAs of a PYNQ board.

This runs on the board, where Auricle cannot be installed. So it, link.py and packets.py keep to Python 3.10's standard
library, and all that it knows of a top is a `Plan`. bundle.py packs them into one file.
"""

import argparse
import importlib
import os
import struct
import sys
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from auricle.golden.contract.packets import SEQUENCE_NUMBERS, Fault, Kind
from auricle.host.serial.link import Decoder, Packet, encode


class Answer(NamedTuple):
    """One packet from the write channel of `dma`, sent to the host as `kind`."""

    kind: int
    dma: str
    capacity: int  # bytes in the longest
    enable: tuple[int, int] | None = None  # a register's offset, and the bits of it that turn this output on


class Route(NamedTuple):
    """A request's body is a word for each of `registers`, then bytes for the read channel of `dma`.

    Without a `dma`, the body is any number of such groups of words.
    """

    registers: tuple[int, ...]
    dma: str | None = None
    capacity: int = 0
    answers: tuple[Answer, ...] = ()


class Plan(NamedTuple):
    identity: tuple[int, ...]  # the registers that answer a hello
    status: int  # and the one that says why a request was dropped
    routes: dict[int, Route]  # by the request's kind


class Refused(Exception):
    """Its argument is the `Fault` that ends the session."""


class Server:
    def __init__(self, pynq: Any, plan: Plan, bitstream: str, ip: str, timeout: float) -> None:
        self._pynq, self._plan, self._bitstream, self._ip, self._timeout = pynq, plan, bitstream, ip, timeout
        self._expected: int | None = None  # the next request's number, during a session
        self._sent = 0
        self._load()

    def _load(self) -> None:
        """Load the bitstream, which also frees a DMA that is still waiting."""
        self._overlay, self._stuck = self._pynq.Overlay(self._bitstream), False
        self._registers = self._part(self._ip)
        self._buffers: dict[tuple[str, str], Any] = {}

    def _part(self, name: str) -> Any:
        if not hasattr(self._overlay, name):
            sys.exit(f"auricle: {self._bitstream} has no block named {name}")
        return getattr(self._overlay, name)

    def answer(self, packet: Packet | None) -> list[Packet]:
        try:
            replies = self._serve(packet)
        except Refused as refusal:
            self._expected, replies = None, [(Kind.FAULT, bytes(refusal.args))]
        first, self._sent = self._sent + 1, self._sent + len(replies)
        return [Packet(kind, (first + k) % SEQUENCE_NUMBERS, body) for k, (kind, body) in enumerate(replies)]

    def _serve(self, packet: Packet | None) -> list[tuple[int, bytes]]:
        if packet is None:
            raise Refused(Fault.DAMAGED)
        expected, self._expected = self._expected, (packet.sequence + 1) % SEQUENCE_NUMBERS
        if packet.kind == Kind.HELLO and not packet.body:
            if self._stuck:
                self._load()
            self._sent = packet.sequence - 1
            return [(Kind.HELLO, b"".join(struct.pack("<I", self._registers.read(at)) for at in self._plan.identity))]
        if packet.kind not in self._plan.routes:
            raise Refused(Fault.MALFORMED)
        if packet.sequence != expected:
            raise Refused(Fault.OUT_OF_TURN)
        return self._exchange(self._plan.routes[packet.kind], packet.body)

    def _exchange(self, route: Route, body: bytes) -> list[tuple[int, bytes]]:
        group = struct.Struct(f"<{len(route.registers)}I")
        words, data = (body[: group.size], body[group.size :]) if route.dma else (body, b"")
        if not (0 < len(data) <= route.capacity if route.dma else len(words) % group.size == 0):
            raise Refused(Fault.MALFORMED)
        for values in group.iter_unpack(words) if words else ():
            for offset, word in zip(route.registers, values, strict=True):
                self._registers.write(offset, word)
        if not route.dma:
            return []

        due = [one for one in route.answers if not one.enable or self._registers.read(one.enable[0]) & one.enable[1]]
        sinks = [self._channel(one.dma, "recvchannel", one.capacity) for one in due]
        source, pixels = self._channel(route.dma, "sendchannel", route.capacity)
        for channel, buffer in sinks:
            channel.transfer(buffer)
        memoryview(pixels)[: len(data)] = data
        source.transfer(pixels, 0, len(data))
        self._wait([source, *(channel for channel, _ in sinks)])
        return [(one.kind, bytes(buffer[: sink.transferred])) for one, (sink, buffer) in zip(due, sinks, strict=True)]

    def _channel(self, name: str, direction: str, capacity: int) -> tuple[Any, Any]:
        dma = self._part(name)
        if dma.buffer_max_size < capacity:
            sys.exit(
                f"auricle: {name} moves at most {dma.buffer_max_size} bytes, and needs {capacity}: set its Width of "
                f"Buffer Length Register to {capacity.bit_length()} or more, since the default of 14 bits is too short"
            )
        if (name, direction) not in self._buffers or len(self._buffers[name, direction]) < capacity:
            self._buffers[name, direction] = self._pynq.allocate((capacity,), "u1")
        return getattr(dma, direction), self._buffers[name, direction]

    def _wait(self, channels: list[Any]) -> None:
        """PYNQ's own `wait` never returns if a frame is dropped."""
        deadline = time.monotonic() + self._timeout
        while not all(channel.idle for channel in channels):
            if time.monotonic() > deadline:
                self._stuck, status = True, self._registers.read(self._plan.status)
                print(f"auricle: no answer in {self._timeout} s; STATUS is 0x{status:02X}", file=sys.stderr)
                raise Refused(Fault.DROPPED)
        for channel in channels:
            channel.wait()  # which counts the bytes, and drops the cache's copy of them


def requests() -> Iterator[Packet | None]:
    decoder = Decoder()
    while data := os.read(0, 1 << 16):
        yield from decoder.feed(data)


def main(plan: Plan) -> None:
    parser = argparse.ArgumentParser(description="Serve Auricle's link on standard input and output.")
    parser.add_argument("bitstream", help="the overlay's .bit file, with its .hwh beside it")
    parser.add_argument("--ip", default="auricle", help="the wrapper's name in the block design (default: auricle)")
    parser.add_argument("--timeout", type=float, default=1.0, help="seconds to wait for an answer (default: 1)")
    options = parser.parse_args()
    with os.fdopen(os.dup(1), "wb") as link:
        os.dup2(2, 1)  # whatever PYNQ prints stays out of the packets
        server = Server(importlib.import_module("pynq"), plan, options.bitstream, options.ip, options.timeout)
        for request in requests():
            link.write(b"".join(map(encode, server.answer(request))))
            link.flush()
