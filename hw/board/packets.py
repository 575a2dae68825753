"""Puts packets on the wire and takes them off it: flags, escapes and the CRC.

Between these blocks and the rest, a packet is its bytes and then one word with the END bit set. At the end of a
packet that was received, DAMAGED may be set too. Each block moves a word every other clock at best.
"""

from myhdl import always, always_comb, block, concat, modbv

from auricle.golden.contract.packets import CRC_BYTES, ESCAPE, FLAG, FLIP
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel

END, DAMAGED = 8, 0  # bits of a packet's word
PACKET_BITS = 9
CLOSE = 1 << END

# The CRC-32 of Ethernet and zlib, lowest bit first.
POLYNOMIAL = 0xEDB88320
PRESET = 0xFFFFFFFF
RESIDUE = 0xDEBB20E3  # what any message leaves when its own CRC follows it


@block
def crc32(before: Wire, octet: Wire, after: Wire) -> Logic:
    """Advance a CRC by one byte, without a clock."""

    @always_comb
    def divide() -> None:
        remainder = modbv(0)[33:]  # MyHDL gives POLYNOMIAL a sign bit
        remainder[:] = before ^ octet
        for _i in range(8):
            if remainder[0]:
                remainder[:] = (remainder >> 1) ^ POLYNOMIAL
            else:
                remainder[:] = remainder >> 1
        after.next = remainder[32:]

    return divide


@block
def deframer(clock: Wire, reset: Wire, wire: Channel, packets: Channel) -> Logic:
    """Pass on each packet without its CRC. Any FLAG starts afresh, whatever came before it."""
    octet, escaped = word(8), bit()
    crc, crc_after = word(32), word(32)
    tail, held = word(8 * CRC_BYTES), counter(CRC_BYTES)  # the newest bytes, which may turn out to be the CRC

    @always_comb
    def unescape() -> None:
        wire.ready.next = not packets.valid
        octet.next = wire.data ^ FLIP if escaped else wire.data

    @always(clock.posedge)
    def step() -> None:
        if packets.valid:
            packets.valid.next = not packets.ready
        elif wire.valid:
            escaped.next = wire.data == ESCAPE and not escaped
            if wire.data == FLAG:
                packets.valid.next = held != 0 or escaped
                packets.data.next = CLOSE
                packets.data.next[DAMAGED] = escaped or held != CRC_BYTES or crc != RESIDUE
                crc.next = PRESET
                held.next = 0
            elif escaped or wire.data != ESCAPE:
                crc.next = crc_after
                tail.next = concat(octet, tail[32:8])
                packets.data.next = tail[8:]
                if held == CRC_BYTES:
                    packets.valid.next = True
                else:
                    held.next = held + 1
        if reset:
            packets.valid.next = False
            escaped.next = False
            crc.next = PRESET
            held.next = 0

    return unescape, step, crc32(crc, octet, crc_after)


@block
def framer(clock: Wire, reset: Wire, packets: Channel, wire: Channel) -> Logic:
    """Send each packet with its CRC, between two flags."""
    opened, trailed = bit(), counter(CRC_BYTES)  # bytes of the CRC sent so far
    octet, flipped, escaping = word(8), word(8), bit()
    crc, crc_after = word(32), word(32)

    @always_comb
    def choose() -> None:
        octet.next = crc[8:] ^ 0xFF if packets.data[END] else packets.data[8:]
        packets.ready.next = (
            opened and not wire.valid and not escaping and (not packets.data[END] or trailed == CRC_BYTES)
        )

    @always(clock.posedge)
    def step() -> None:
        if wire.valid:
            wire.valid.next = not wire.ready
        elif escaping:
            wire.valid.next = True
            wire.data.next = flipped
            escaping.next = False
        elif packets.valid:
            wire.valid.next = True
            if not opened or trailed == CRC_BYTES:
                wire.data.next = FLAG
                opened.next = not opened
                trailed.next = 0
                crc.next = PRESET
            else:
                wire.data.next = octet
                flipped.next = octet ^ FLIP
                if octet == FLAG or octet == ESCAPE:
                    wire.data.next = ESCAPE
                    escaping.next = True
                if packets.data[END]:
                    crc.next = crc >> 8
                    trailed.next = trailed + 1
                else:
                    crc.next = crc_after
        if reset:
            wire.valid.next = False
            escaping.next = False
            opened.next = False

    return choose, step, crc32(crc, octet, crc_after)
