"""Turns notices and a top's output streams into packets for the host."""

from myhdl import always, always_comb, block, concat, modbv

from auricle.golden.contract.packets import HEADER_BYTES, Kind
from auricle.hw.board.packets import CLOSE
from auricle.hw.board.requests import Notice
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel, joined, unjoin
from auricle.hw.ports import Axis

HELLO, FAULT = int(Kind.HELLO), int(Kind.FAULT)


@block
def replies(
    clock: Wire, reset: Wire, notice: Notice, streams: dict[Kind, Axis], packets: Channel, *, identity: bytes
) -> Logic:
    """Send one output's beats in one packet for as long as it has any ready, then turn to another.

    Waiting for an output would deadlock the core, which stops when any of the three is full. Packets are numbered
    upward from the last HELLO, whose reply carries `identity`.
    """
    ports, count = list(streams.values()), len(streams)
    greeting, greeting_bytes = int.from_bytes(identity, "little"), len(identity)
    beat_bits = max(len(port.tdata) for port in ports)
    longest, table_bits, beats_bits = max(greeting_bytes, beat_bits // 8), 8 * count, beat_bits * count
    # A byte for each stream, the first lowest.
    kinds, lengths = (int.from_bytes(row, "little") for row in (streams, [len(port.tdata) // 8 for port in ports]))
    valids, readies = joined([port.tvalid for port in ports]), word(count)
    beats = joined([part for port in ports for part in (port.tdata, "0" * (beat_bits - len(port.tdata))) if len(part)])
    unsent, left = word(8 * longest), counter(longest)
    left_bits = len(left)
    opened, kind, sequence, fault = bit(), word(8), word(8), word(8)
    introduced = bit()  # a notice's body has been loaded
    free, next_kind, next_sequence = bit(), word(8), word(8)

    @always_comb
    def idle() -> None:
        free.next = not packets.valid and left == 0

    @always_comb
    def take() -> None:
        notice.taken.next = free and not opened
        listed = modbv(kinds)[table_bits:]
        for i in range(count):
            readies.next[i] = free and opened and kind == listed[8:] and not notice.pending
            listed[:] = listed >> 8

    @always_comb
    def choose() -> None:
        listed = modbv(kinds)[table_bits:]
        first = modbv(0)[8:]
        for i in range(count):
            if valids[i] and first == 0:
                first[:] = listed[8:]
            listed[:] = listed >> 8
        next_sequence.next = sequence + 1
        if notice.pending and notice.fault == 0:
            next_kind.next = HELLO
            next_sequence.next = notice.sequence
        elif notice.pending:
            next_kind.next = FAULT
        else:
            next_kind.next = first

    @always(clock.posedge)
    def step() -> None:
        rest = modbv(0)[beats_bits:]
        listed = modbv(lengths)[table_bits:]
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
        elif (valids & readies) != 0:
            rest[:] = beats
            for i in range(count):
                if readies[i]:
                    unsent.next = rest[beat_bits:]
                    left.next = listed[left_bits:]
                rest[:] = rest >> beat_bits
                listed[:] = listed >> 8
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

    return idle, take, choose, step, unjoin(readies, [port.tready for port in ports])
