"""Short names for MyHDL signals. Words wrap as Verilog's do, since the datapath also runs on invalid samples."""

from typing import Any

from myhdl import Signal, modbv

Wire = Any
"""A MyHDL signal."""

Logic = Any
"""What a block returns: processes and other blocks."""


def bit(initial: bool = False) -> Wire:
    return Signal(initial)


def word(bits: int, *, signed: bool = False) -> Wire:
    low = -(1 << (bits - 1)) if signed else 0
    return Signal(modbv(0, min=low, max=low + (1 << bits)))


def words(count: int, bits: int, *, signed: bool = False) -> list[Wire]:
    return [word(bits, signed=signed) for _ in range(count)]


def counter(largest: int) -> Wire:
    """Return a word just wide enough for 0 to `largest`."""
    return word(max(1, largest.bit_length()))
