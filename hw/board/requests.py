"""Acts on the host's packets: greets it, feeds its frames to the core, and ends the session at the first fault."""

from myhdl import always, always_comb, block, concat

from auricle.golden.contract import registers
from auricle.golden.contract.packets import HEADER_BYTES, Fault, Kind
from auricle.hw.board.packets import DAMAGED, END
from auricle.hw.ip.axi_lite import DATA_BITS
from auricle.hw.ip.bank import unpack_settings
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel
from auricle.hw.ports import Axis, Settings

SETTING_BITS = DATA_BITS * len(registers.SETTINGS)
PIXELS_AT = HEADER_BYTES + SETTING_BITS // 8

HELLO, FRAME = int(Kind.HELLO), int(Kind.FRAME)
BAD_CRC, MALFORMED = int(Fault.DAMAGED), int(Fault.MALFORMED)
OUT_OF_TURN, DROPPED = int(Fault.OUT_OF_TURN), int(Fault.DROPPED)


class Notice:
    """What the host has yet to be told: a `fault`, or with 0 there, that its HELLO numbered `sequence` was heard.

    A newer notice replaces one that has not been `taken`.
    """

    def __init__(self) -> None:
        self.pending = bit()
        self.taken = bit()
        self.fault = word(8)
        self.sequence = word(8)


@block
def requests(
    clock: Wire,
    reset: Wire,
    packets: Channel,
    notice: Notice,
    core_resetn: Wire,
    settings: Settings,
    pixels: Axis,
    dropped: Wire,
) -> Logic:
    """Stream a frame's pixels as they come, but keep its last beat until the CRC has been checked.

    So the core never completes a damaged frame. It is held in reset outside a session, and reset by each HELLO.
    """
    beat_bits = len(pixels.tdata)
    lanes = beat_bits // 8
    position, kind, sequence = counter(PIXELS_AT), word(8), word(8)
    setting_words = word(SETTING_BITS)
    beat, filled = word(beat_bits), counter(lanes)
    in_session, expected = bit(), word(8)
    octet, closing, fault = word(8), bit(), word(8)

    @always_comb
    def handshake() -> None:
        packets.ready.next = not pixels.tvalid
        octet.next = packets.data[8:]
        closing.next = packets.valid and not pixels.tvalid and packets.data[END]

    @always_comb
    def judge() -> None:
        if not closing:
            fault.next = DROPPED if dropped and core_resetn else 0
        elif octet[DAMAGED]:
            fault.next = BAD_CRC
        elif kind == HELLO and position == HEADER_BYTES:
            fault.next = 0
        elif kind != FRAME or filled != lanes:
            fault.next = MALFORMED
        elif not in_session or sequence != expected:
            fault.next = OUT_OF_TURN
        else:
            fault.next = DROPPED if dropped and core_resetn else 0

    @always(clock.posedge)
    def parse() -> None:
        if pixels.tvalid:
            pixels.tvalid.next = in_session and not pixels.tready
        elif packets.valid:
            pixels.tdata.next = beat
            pixels.tlast.next = closing
            pixels.tvalid.next = in_session and kind == FRAME and filled == lanes and fault == 0
            if closing:
                position.next = 0
                filled.next = 0
            elif position == PIXELS_AT:
                beat.next = (beat >> 8) | (octet << (beat_bits - 8))
                filled.next = 1 if filled == lanes else filled + 1
            else:
                position.next = position + 1
                if position == 0:
                    kind.next = octet
                elif position == 1:
                    sequence.next = octet
                else:
                    setting_words.next = concat(octet, setting_words[SETTING_BITS:8])
        if reset:
            pixels.tvalid.next = False
            position.next = 0
            filled.next = 0

    @always(clock.posedge)
    def session() -> None:
        core_resetn.next = in_session
        if notice.taken:
            notice.pending.next = False
        if closing:
            expected.next = sequence + 1
        if fault != 0 or (closing and kind == HELLO):
            in_session.next = fault == 0
            core_resetn.next = False
            notice.pending.next = True
            notice.fault.next = fault
            notice.sequence.next = sequence
        if reset:
            in_session.next = False
            notice.pending.next = False

    return handshake, judge, parse, session, unpack_settings(setting_words, settings)
