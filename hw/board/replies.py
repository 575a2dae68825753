"""Turns notices and the core's three outputs into packets for the host."""

from myhdl import always, always_comb, block, concat

from auricle.golden.contract.packets import HEADER_BYTES, Kind
from auricle.hw.board.packets import CLOSE
from auricle.hw.board.requests import Notice
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel
from auricle.hw.ports import Axis

CHAINCODE, ORIENTATION, EQUALIZED = int(Kind.CHAINCODE), int(Kind.ORIENTATION), int(Kind.EQUALIZED)
HELLO, FAULT = int(Kind.HELLO), int(Kind.FAULT)


@block
def replies(
    clock: Wire,
    reset: Wire,
    notice: Notice,
    chaincode: Axis,
    orientation: Axis,
    equalized: Axis,
    packets: Channel,
    *,
    identity: bytes,
) -> Logic:
    """Send one output's beats in one packet for as long as it has any ready, then turn to another.

    Waiting for an output would deadlock the core, which stops when any of the three is full. Packets are numbered
    upward from the last HELLO, whose reply carries `identity`.
    """
    chaincode_bytes, orientation_bytes, equalized_bytes = (
        len(s.tdata) // 8 for s in (chaincode, orientation, equalized)
    )
    greeting, greeting_bytes = int.from_bytes(identity, "little"), len(identity)
    longest = max(greeting_bytes, orientation_bytes)
    unsent, left = word(8 * longest), counter(longest)
    opened, kind, sequence, fault = bit(), word(8), word(8), word(8)
    introduced = bit()  # a notice's body has been loaded
    free, next_kind, next_sequence = bit(), word(8), word(8)

    @always_comb
    def idle() -> None:
        free.next = not packets.valid and left == 0

    @always_comb
    def take() -> None:
        notice.taken.next = free and not opened
        chaincode.tready.next = free and opened and kind == CHAINCODE and not notice.pending
        orientation.tready.next = free and opened and kind == ORIENTATION and not notice.pending
        equalized.tready.next = free and opened and kind == EQUALIZED and not notice.pending

    @always_comb
    def choose() -> None:
        next_sequence.next = sequence + 1
        if notice.pending and notice.fault == 0:
            next_kind.next = HELLO
            next_sequence.next = notice.sequence
        elif notice.pending:
            next_kind.next = FAULT
        elif chaincode.tvalid:
            next_kind.next = CHAINCODE
        elif orientation.tvalid:
            next_kind.next = ORIENTATION
        elif equalized.tvalid:
            next_kind.next = EQUALIZED
        else:
            next_kind.next = 0

    @always(clock.posedge)
    def step() -> None:
        if packets.valid:
            packets.valid.next = not packets.ready
        elif left != 0:
            packets.valid.next = True
            packets.data.next = unsent[8:]
            unsent.next = unsent >> 8
            left.next = left - 1
        elif not opened:
            if next_kind != 0:
                opened.next = True
                introduced.next = False
                kind.next = next_kind
                sequence.next = next_sequence
                fault.next = notice.fault
                unsent.next = concat(next_sequence, next_kind)
                left.next = HEADER_BYTES
        elif chaincode.tvalid and chaincode.tready:
            unsent.next = chaincode.tdata
            left.next = chaincode_bytes
        elif orientation.tvalid and orientation.tready:
            unsent.next = orientation.tdata
            left.next = orientation_bytes
        elif equalized.tvalid and equalized.tready:
            unsent.next = equalized.tdata
            left.next = equalized_bytes
        elif kind == HELLO and not introduced:
            introduced.next = True
            unsent.next = greeting
            left.next = greeting_bytes
        elif kind == FAULT and not introduced:
            introduced.next = True
            unsent.next = fault
            left.next = 1
        else:
            packets.valid.next = True
            packets.data.next = CLOSE
            opened.next = False
        if reset:
            packets.valid.next = False
            left.next = 0
            opened.next = False

    return idle, take, choose, step
