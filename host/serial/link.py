"""The host's end of the serial protocol: packets to bytes and back."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from auricle.golden.contract import packets
from auricle.golden.contract.packets import CRC_BYTES, HEADER_BYTES

FLAG, ESCAPE = bytes([packets.FLAG]), bytes([packets.ESCAPE])
ESCAPED_FLAG, ESCAPED_ESCAPE = (ESCAPE + bytes([code ^ packets.FLIP]) for code in (packets.FLAG, packets.ESCAPE))


class Packet(NamedTuple):
    kind: int
    sequence: int
    body: bytes = b""


def encode(packet: Packet) -> bytes:
    """Return a packet as it goes on the wire. The first flag ends whatever half a packet may have gone before."""
    plain = bytes([packet.kind, packet.sequence]) + packet.body
    return FLAG + (plain + _crc(plain)).replace(ESCAPE, ESCAPED_ESCAPE).replace(FLAG, ESCAPED_FLAG) + FLAG


class Decoder:
    """Finds the packets in a stream of bytes, however it is cut up, and picks it up again at the next flag."""

    def __init__(self) -> None:
        self._unfinished = bytearray()

    def feed(self, data: bytes) -> list[Packet | None]:
        """Return each packet that `data` completes, with None in place of a damaged one."""
        return [_decode(stuffed) for stuffed in self._split(data) if stuffed]

    def _split(self, data: bytes) -> Iterator[bytes]:
        *ends, rest = data.split(FLAG)
        for end in ends:
            yield bytes(self._unfinished + end)
            self._unfinished.clear()
        self._unfinished += rest


def _decode(stuffed: bytes) -> Packet | None:
    whole = stuffed.replace(ESCAPED_FLAG, FLAG).replace(ESCAPED_ESCAPE, ESCAPE)
    plain, crc = whole[:-CRC_BYTES], whole[-CRC_BYTES:]
    if len(plain) < HEADER_BYTES or crc != _crc(plain):
        return None
    return Packet(plain[0], plain[1], plain[HEADER_BYTES:])


def _crc(plain: bytes) -> bytes:
    return zlib.crc32(plain).to_bytes(CRC_BYTES, "little")
