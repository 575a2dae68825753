"""The core or the reader behind a UART. Nothing here depends on the board."""

import dataclasses
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from myhdl import always, always_comb, block

from auricle.golden import Config, Output
from auricle.golden.contract import registers
from auricle.golden.contract.packets import Kind
from auricle.hw import ports
from auricle.hw.board.packets import PACKET_BITS, deframer, framer
from auricle.hw.board.replies import replies
from auricle.hw.board.requests import Notice, requests
from auricle.hw.board.uart import receiver, transmitter
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.core import core
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.signals import Logic, Wire, bit
from auricle.hw.lib.stream import Channel
from auricle.hw.reader import reader

# The host cannot be held back, so bytes wait here while the core clears its histograms after a HELLO.
WAITING_BYTES = 256


@block
def link(
    clock: Wire,
    reset: Wire,
    rx: Wire,
    tx: Wire,
    in_session: Wire,
    *,
    config: Config,
    build: CoreConfig | ReaderConfig,
    clocks_per_bit: Fraction,
) -> Logic:
    """Serve the contract's packets on `rx` and `tx`. The top is built with packet framing."""
    build = dataclasses.replace(build, framing="packet")
    settings, dropped = ports.Settings(), bit()
    if isinstance(build, ReaderConfig):
        identity = _identity(registers.READER_IDENTITY, registers.reader_after_reset(config, build))
        settings.outputs = ports.ReaderSettings().outputs
        pixels, outputs = ports.reader_streams(build)[0], {kind: ports.Axis(8) for kind in (Kind.PART, Kind.READOUT)}
        top = linked_reader(clock, in_session, pixels, *outputs.values(), settings, dropped, config=config, build=build)
    else:
        identity = _identity(registers.IDENTITY, registers.after_reset(config, build))
        (pixels, *streams), events = ports.streams(build), ports.Events()
        outputs, events.dropped = (
            dict(zip((Kind(output.value) for output in Output.ALL), streams, strict=True)),
            dropped,
        )
        top = core(clock, in_session, pixels, *streams, settings, events, config=config, build=build)

    received, queued, sent = Channel(8), Channel(8), Channel(8)
    request, reply, notice = Channel(PACKET_BITS), Channel(PACKET_BITS), Notice()
    return (
        receiver(clock, reset, rx, received, clocks_per_bit=clocks_per_bit),
        fifo(clock, reset, received, queued, depth=WAITING_BYTES),
        deframer(clock, reset, queued, request),
        requests(clock, reset, request, notice, in_session, settings, pixels, dropped),
        top,
        replies(clock, reset, notice, outputs, reply, identity=identity),
        framer(clock, reset, reply, sent),
        transmitter(clock, reset, sent, tx, clocks_per_bit=clocks_per_bit),
    )


def _identity(layout: Sequence[registers.Register], fields: Mapping[str, Any]) -> bytes:
    return registers.to_bytes(register.pack(fields) for register in layout)


@block
def linked_reader(
    clock: Wire,
    resetn: Wire,
    pixels: ports.Axis,
    most: ports.Axis,
    last: ports.Axis,
    given: ports.Settings,
    dropped: Wire,
    *,
    config: Config,
    build: ReaderConfig,
) -> Logic:
    """The reader with its first filters. A packet's `last` byte leaves apart, since the link has no `tlast`."""
    packets, settings, written, events = ports.Axis(8), ports.ReaderSettings(), ports.Written(), ports.ReaderEvents()
    vars(settings).update(vars(given))
    events.dropped = dropped

    @always_comb
    def part() -> None:
        most.tvalid.next = packets.tvalid and not packets.tlast
        last.tvalid.next = packets.tvalid and packets.tlast
        most.tdata.next = packets.tdata
        last.tdata.next = packets.tdata
        packets.tready.next = (last.tready and packets.tlast) or (most.tready and not packets.tlast)

    @always(clock.posedge)
    def rest() -> None:
        settings.filter_at.next = 0
        settings.filter_data.next = 0
        written.filter_at.next = False
        written.filter_data.next = False

    return part, rest, reader(clock, resetn, pixels, packets, settings, written, events, config=config, build=build)
