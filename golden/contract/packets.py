"""What the host and the board say to each other. Both ends take their numbers from here; docs/board.md explains them.

A packet is a kind, a sequence number, a body and the CRC-32 of those three. It travels between two FLAG bytes, with
each FLAG or ESCAPE inside it replaced by ESCAPE and that byte XOR FLIP, as in asynchronous HDLC.
"""

import enum

BAUD = 3_000_000  # the fastest that the ULX3S's FT231X goes
BITS_PER_BYTE = 10  # with the start and stop bits

FLAG, ESCAPE, FLIP = 0x7E, 0x7D, 0x20
HEADER_BYTES = 2
CRC_BYTES = 4
SEQUENCE_NUMBERS = 256


class Kind(enum.IntEnum):
    """A packet's first byte. A reply that carries an output's bytes has that `Output`'s value."""

    CHAINCODE = 0x01
    ORIENTATION = 0x02
    EQUALIZED = 0x04
    PART = 0x08  # from a reader: the next bytes of its packet
    READOUT = 0x09  # and the last
    HELLO = 0x10  # to the board: empty, and starts a session; from it: the identity registers
    FRAME = 0x20  # to the board: the setting registers, then the pixels
    FAULT = 0x40  # from the board: a `Fault`, which ends the session


class Fault(enum.IntEnum):
    DAMAGED = 1  # the CRC is wrong
    MALFORMED = 2  # the kind is unknown, or the length does not suit it
    OUT_OF_TURN = 3  # a frame came outside a session, or the one before it was lost
    DROPPED = 4  # the core dropped the frame
