"""The core behind a UART. Nothing here depends on the board."""

import dataclasses
from fractions import Fraction

from myhdl import block

from auricle.golden import Config
from auricle.golden.contract import registers
from auricle.hw import ports
from auricle.hw.board.packets import PACKET_BITS, deframer, framer
from auricle.hw.board.replies import replies
from auricle.hw.board.requests import Notice, requests
from auricle.hw.board.uart import receiver, transmitter
from auricle.hw.config import CoreConfig
from auricle.hw.core import core
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.signals import Logic, Wire
from auricle.hw.lib.stream import Channel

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
    build: CoreConfig,
    clocks_per_bit: Fraction,
) -> Logic:
    """Serve the contract's packets on `rx` and `tx`. The core is built with packet framing."""
    build = dataclasses.replace(build, framing="packet")
    fields = registers.after_reset(config, build)
    identity = registers.to_bytes(register.pack(fields) for register in registers.IDENTITY)

    received, queued, sent = Channel(8), Channel(8), Channel(8)
    request, reply, notice = Channel(PACKET_BITS), Channel(PACKET_BITS), Notice()
    pixels, chaincode, orientation, equalized = ports.streams(build)
    settings, events = ports.Settings(), ports.Events()
    return (
        receiver(clock, reset, rx, received, clocks_per_bit=clocks_per_bit),
        fifo(clock, reset, received, queued, depth=WAITING_BYTES),
        deframer(clock, reset, queued, request),
        requests(clock, reset, request, notice, in_session, settings, pixels, events.dropped),
        core(
            clock, in_session, pixels, chaincode, orientation, equalized, settings, events, config=config, build=build
        ),
        replies(clock, reset, notice, chaincode, orientation, equalized, reply, identity=identity),
        framer(clock, reset, reply, sent),
        transmitter(clock, reset, sent, tx, clocks_per_bit=clocks_per_bit),
    )
