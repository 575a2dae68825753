"""Turns a histogram into the equalising table, floor(255 · cdf / pixels), and looks pixels up in it."""

from myhdl import always, always_comb, block, concat, modbv

from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, word, words
from auricle.hw.lib.stream import connect, delay
from auricle.hw.stages.histogram import LEVELS, Counts

DIVIDE_LATENCY = 8


class Tables:
    """There are two tables, so that one is filled while the other is in use. They are used in turn."""

    def __init__(self) -> None:
        self.ready = bit()  # the next frame's table is full
        self.spent = bit()  # from the user: a pulse after a frame's last beat
        self.current = bit()


@block
def table(clock: Wire, reset: Wire, counts: Counts, tables: Tables, beat: Wire, mapped: list[Wire]) -> Logic:
    """Map each lane of `beat` through the table that was current 3 clocks before it. Latency 3."""
    lanes, bits = len(mapped), len(counts.count)
    cdf, dividend = word(bits), word(bits + 8)
    write, write_at, entry = bit(), word(9), word(8)  # the address is the table over the level
    filled, current = word(2), bit()
    last_level = LEVELS - 1

    @always(clock.posedge)
    def fill() -> None:
        cdf.next = 0
        if counts.valid:
            cdf.next = cdf + counts.count
        dividend.next = (cdf << 8) - cdf
        if write:
            write_at.next = write_at + 1
        counts.done.next = write and write_at[8:] == last_level
        filled.next = filled + counts.done - tables.spent
        if tables.spent:
            tables.current.next = not tables.current
        if reset:
            write_at.next = 0
            filled.next = 0
            tables.current.next = False

    @always_comb
    def status() -> None:
        counts.wanted.next = filled != 2
        tables.ready.next = filled != 0

    return (
        fill,
        status,
        divide(clock, dividend, counts.pixels, entry),
        delay(clock, counts.valid, write, clocks=2 + DIVIDE_LATENCY),
        delay(clock, tables.current, current, clocks=3),
        [look_up(clock, write, write_at, entry, current, beat(8 * i + 8, 8 * i), mapped[i]) for i in range(lanes)],
    )


@block
def look_up(clock: Wire, write: Wire, write_at: Wire, entry: Wire, which: Wire, level: Wire, mapped: Wire) -> Logic:
    """One lane's copy of both tables. Latency 3."""
    read_at, fetched = word(9), word(8)

    @always(clock.posedge)
    def step() -> None:
        read_at.next = concat(which, level)
        mapped.next = fetched

    return step, ram(clock, write, write_at, entry, True, read_at, fetched, depth=2 * LEVELS)


@block
def divide(clock: Wire, dividend: Wire, divisor: Wire, quotient: Wire) -> Logic:
    """Start a division each clock, by a steady divisor, for a quotient under 256. Latency DIVIDE_LATENCY.

    Non-restoring: a negative remainder is not put right, but has the divisor added at the next step.
    """
    bits = len(divisor)
    ones = (1 << (bits + 1)) - 1
    remainders = words(DIVIDE_LATENCY, bits + 1)  # two's complement
    digits = words(DIVIDE_LATENCY, 8)  # the dividend's low bits leave at the top as the quotient's enter

    @always(clock.posedge)
    def step() -> None:
        remainder = modbv(0)[bits + 1 :]
        rest = modbv(0)[8:]
        term = modbv(0)[bits + 1 :]
        total = modbv(0)[bits + 2 :]
        remainder[:] = dividend[bits + 8 : 8]
        rest[:] = dividend[8:]
        for k in range(DIVIDE_LATENCY):
            subtract = not remainder[bits]
            term[:] = divisor
            if subtract:
                term[:] = term ^ ones
            total[:] = concat(remainder[bits:], rest[7], True) + concat(term, subtract)  # bit 0 makes the carry in
            remainders[k].next = total[bits + 2 : 1]
            digits[k].next = concat(rest[7:], not total[bits + 1])
            remainder[:] = remainders[k]
            rest[:] = digits[k]

    return step, connect(digits[-1], quotient)
