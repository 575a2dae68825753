"""The store: the picture and its smaller levels, in four banks, so that any 2×2 square is read in one clock.

A pixel's bank follows from whether its column and its line are odd. Each bank holds the levels one after another.
"""

from collections.abc import Iterator
from itertools import accumulate

from myhdl import always, always_comb, block, modbv

from auricle.golden.contract.formats import PIXEL
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.stages.levels import LEVELS
from auricle.golden.stages.reduce import PER_AREA
from auricle.hw.lib.arithmetic import PRODUCT_CLOCKS, product
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.ram import ram
from auricle.hw.lib.records import Record
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel, delay, joined, unjoin
from auricle.hw.lib.tables import lookup
from auricle.hw.stages.reduce import REDUCE_CLOCKS, squares
from auricle.hw.stages.shapes import SIDE_BITS, Pairs

STRIDES = [PICTURE_SIDE >> level + 1 for level in range(LEVELS)]  # a bank's words in a line of each level
*BASES, WORDS = accumulate((stride**2 for stride in STRIDES), initial=0)
ADDRESS_BITS = WORDS.bit_length()
SHALLOWEST, DEEPEST = 4096, 16384  # RAMs that fill their blocks, and need no multiplexer behind them
WAITING_PAIRS = 4
STORE_CLOCKS = LEVELS * (REDUCE_CLOCKS + WAITING_PAIRS) + 8  # at most, from the last pair until it is all stored
READ_CLOCKS = PRODUCT_CLOCKS + 6


class Square:
    """The four pixels from (`x`, `y`) of a steady `level` on, READ_CLOCKS later, named by their banks."""

    def __init__(self) -> None:
        self.x, self.y, self.level = word(SIDE_BITS), word(SIDE_BITS), counter(LEVELS - 1)
        self.even_even, self.even_odd, self.odd_even, self.odd_odd = (word(PIXEL.bits) for _ in range(4))  # y, x


class Write(Record):
    """A pair, for the two banks of its line."""

    def __init__(self) -> None:
        self.left, self.right, self.at = word(PIXEL.bits), word(PIXEL.bits), word(ADDRESS_BITS)
        self.even, self.odd = bit(), bit()


@block
def levels(clock: Wire, reset: Wire, source: Pairs, square: Square) -> Logic:
    """Make every level while the picture arrives, and serve squares of them afterwards."""
    pictures, writes = [source, *(Pairs() for _ in range(1, LEVELS))], [Write() for _ in range(LEVELS)]
    shared, addresses = Write(), [word(ADDRESS_BITS) for _ in range(4)]
    pixels = square.even_even, square.even_odd, square.odd_even, square.odd_odd
    return (
        [
            squares(clock, pictures[k - 1], 2, int(PER_AREA[2]), pictures[k], width=PICTURE_SIDE >> k, most=2)
            for k in range(1, LEVELS)
        ],
        [lay_out(clock, pictures[level], writes[level], level=level) for level in range(LEVELS)],
        take_turns(clock, reset, writes[1:], shared),
        [find(clock, square, addresses[2 * line], addresses[2 * line + 1], line=line) for line in range(2)],
        [bank(clock, writes[0], shared, addresses[k], pixels[k], line=k >> 1, column=k & 1) for k in range(4)],
    )


@block
def lay_out(clock: Wire, source: Pairs, write: Write, *, level: int) -> Logic:
    """Give each pair of a level its address. Latency 1."""
    base, stride = BASES[level], STRIDES[level]
    line_start, column, odd = word(ADDRESS_BITS), counter(stride), bit()

    @always(clock.posedge)
    def count() -> None:
        write.left.next = source.left
        write.right.next = source.right
        write.at.next = line_start + column
        write.even.next = source.has_left and not odd
        write.odd.next = source.has_left and odd
        if source.has_left:
            column.next = column + 1
        if source.last:
            column.next = 0
            odd.next = not odd
            if odd:
                line_start.next = line_start + stride
        if source.start:
            column.next = 0
            odd.next = False
            line_start.next = base

    return count


@block
def take_turns(clock: Wire, reset: Wire, writes: list[Write], shared: Write) -> Logic:
    """Put the smaller levels through one port, the largest first. Together they need at most 7 clocks in 8."""
    count, bits = len(writes), shared.bits()
    inlets, outlets = [Channel.of(bit(), bit(), w.packed()) for w in writes], [Channel(bits) for _ in writes]
    waiting, offered, size = joined([o.valid for o in outlets]), joined([o.data for o in outlets]), count * bits
    turns, chosen = word(count), word(bits)

    @always_comb
    def grant() -> None:
        free = True
        for i in range(count):
            turns.next[i] = free
            free = free and not waiting[i]

    @always(clock.posedge)
    def pick() -> None:
        rest = modbv(0)[size:]
        chosen.next = 0
        if waiting != 0:
            rest[:] = offered
            for i in range(count):
                if waiting[i] and turns[i]:
                    chosen.next = rest[bits:]
                rest[:] = rest >> bits

    return (
        grant,
        pick,
        [_is_due(write, inlet.valid) for write, inlet in zip(writes, inlets, strict=True)],
        [fifo(clock, reset, *ends, depth=WAITING_PAIRS) for ends in zip(inlets, outlets, strict=True)],
        unjoin(turns, [outlet.ready for outlet in outlets]),
        shared.follow(chosen),
    )


@block
def _is_due(write: Write, due: Wire) -> Logic:
    @always_comb
    def either() -> None:
        due.next = write.even or write.odd

    return either


@block
def find(clock: Wire, square: Square, even_at: Wire, odd_at: Wire, *, line: int) -> Logic:
    """Give the addresses of a square's pixels on its even or its odd `line`. Latency 6."""
    stride, base, row = counter(STRIDES[0]), word(ADDRESS_BITS), word(SIDE_BITS - 1)
    x, even, odd, line_start = word(SIDE_BITS), word(ADDRESS_BITS), word(ADDRESS_BITS), word(ADDRESS_BITS)
    rounds_up = line == 0

    @always(clock.posedge)
    def add() -> None:
        row.next = square.y[SIDE_BITS:1]
        if rounds_up:
            row.next = square.y[SIDE_BITS:1] + square.y[0]
        even.next = base + x[SIDE_BITS:1] + x[0]
        odd.next = base + x[SIDE_BITS:1]
        even_at.next = line_start + even
        odd_at.next = line_start + odd

    return (
        add,
        lookup(clock, square.level, stride, values=STRIDES),
        lookup(clock, square.level, base, values=BASES),
        product(clock, row, stride, line_start),
        delay(clock, square.x, x, clocks=PRODUCT_CLOCKS),
    )


def pieces(start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a range of addresses into RAMs, as a start and a depth, each of which divides its start."""
    while start < end:
        depth = DEEPEST
        while start % depth or (depth > SHALLOWEST and start + depth - end >= SHALLOWEST):
            depth //= 2
        yield start, depth
        start += depth


@block
def bank(clock: Wire, full: Write, small: Write, read_at: Wire, pixel: Wire, *, line: int, column: int) -> Logic:
    """Hold a quarter of every level. The full picture's RAMs have a write port to themselves. Latency 4."""
    spans = [(full, *span) for span in pieces(0, BASES[1])] + [(small, *span) for span in pieces(BASES[1], WORDS)]
    count, bits = len(spans), PIXEL.bits
    answers, hits, at = [word(bits) for _ in spans], [bit() for _ in spans], word(ADDRESS_BITS)
    answered, hit, size = joined(answers), joined(hits), count * bits

    @always(clock.posedge)
    def merge() -> None:
        rest = modbv(0)[size:]
        found = modbv(0)[bits:]
        rest[:] = answered
        for i in range(count):
            if hit[i]:
                found[:] = found | rest[bits:]
            rest[:] = rest >> bits
        pixel.next = found

    return (
        merge,
        delay(clock, read_at, at, clocks=1),
        [
            piece(clock, w.odd if line else w.even, w.at, w.right if column else w.left, at, *out, start=at_0, depth=n)
            for (w, at_0, n), *out in zip(spans, answers, hits, strict=True)
        ],
    )


@block
def piece(
    clock: Wire, write: Wire, at: Wire, data: Wire, read_at: Wire, answer: Wire, hit: Wire, *, start: int, depth: int
) -> Logic:
    """One RAM of a bank. `hit` tells that `answer` is for an address of its own. Latency 2."""
    bits, number = depth.bit_length() - 1, start // depth
    writing, write_at, written, fetched, mine = bit(), word(bits), word(len(data)), word(len(data)), bit()

    @always(clock.posedge)
    def step() -> None:
        writing.next = write and at[ADDRESS_BITS:bits] == number
        write_at.next = at[bits:]
        written.next = data
        mine.next = read_at[ADDRESS_BITS:bits] == number
        hit.next = mine
        answer.next = fetched

    return step, ram(clock, writing, write_at, written, True, read_at(bits, 0), fetched, depth=depth)
