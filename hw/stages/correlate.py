"""Multiplies windows of features with 32 filters at once, at two neighbouring places."""

from myhdl import always, always_comb, block, concat

from auricle.golden import BINS
from auricle.golden.contract.formats import FEATURE, SUM, WEIGHT
from auricle.golden.filters import FILTERS, REFINERS, SLIDER, synthetic_filters
from auricle.hw.lib.arithmetic import PRODUCT_CLOCKS, product
from auricle.hw.lib.ram import ram
from auricle.hw.lib.records import Record
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import delay, joined, unjoin
from auricle.hw.stages.normalize import BIN_BITS, Cursor, walk
from auricle.hw.stages.shapes import CELL_BITS, PLACES, ROW_BITS, Features, Orders, Sums

GROUP = 4  # filters to a RAM, whose word is then a register's
GROUPS = FILTERS // GROUP
GROUP_BITS = (GROUPS - 1).bit_length()
RING_BITS = 4  # sixteen rows of features are kept
AHEAD = (1 << RING_BITS) - 2  # a view's last two rows come together
assert max(window.rows for window in (SLIDER, *REFINERS)) <= AHEAD


class Load(Record):
    """A word for the table of filters. `at` counts its words of four weights."""

    def __init__(self) -> None:
        self.valid, self.at, self.data = bit(), word(ROW_BITS + GROUP_BITS), word(GROUP * WEIGHT.bits)


class Term(Record):
    """An input for each place, which is 0 if there is none, and the row of filters for it."""

    def __init__(self) -> None:
        self.here, self.beside = word(FEATURE.bits, signed=True), word(FEATURE.bits, signed=True)
        self.row, self.close = word(ROW_BITS), bit()


@block
def correlate(
    clock: Wire, reset: Wire, features: Features, orders: Orders, load: Load, walked: Wire, here: Sums, beside: Sums
) -> Logic:
    """Carry out `orders`, an input a clock. `walked` marks a window's last input. 8-bit inputs, sums in SUM.

    The filters form a chain of eight groups. Inputs move down it, a group a clock, and sums move back up, so that
    no signal crosses the chip. The sums take from 8 to 47 clocks after `close`.
    """
    terms, loads = [Term() for _ in range(GROUPS)], [load, *(Load() for _ in range(GROUPS))]
    chains = [[first, *(Sums() for _ in range(FILTERS - 1)), None] for first in (here, beside)]
    valid, window, row, first = bit(), Term(), word(ROW_BITS), terms[0]
    table = synthetic_filters().view("<u4")

    @always(clock.posedge)
    def issue() -> None:
        first.here.next = 0
        first.beside.next = 0
        if valid:
            first.here.next = window.here
            first.beside.next = window.beside
        if orders.add:
            first.here.next = orders.value
        first.close.next = orders.close
        first.row.next = row
        if valid or orders.add:
            row.next = row + 1
        if orders.start:
            row.next = orders.first

    return (
        windows(clock, reset, features, orders, valid, window.here, window.beside, walked),
        issue,
        [pass_on(clock, terms[k - 1], terms[k]) for k in range(1, GROUPS)],
        [pass_on(clock, loads[k], loads[k + 1]) for k in range(GROUPS)],
        [
            group(clock, reset, terms[k], loads[k + 1], chains, index=k, contents=table[:, k].tolist())
            for k in range(GROUPS)
        ],
    )


@block
def pass_on(clock: Wire, early: Record, late: Record) -> Logic:
    return [delay(clock, *pair, clocks=1) for pair in zip(early.parts(), late.parts(), strict=True)]


@block
def group(
    clock: Wire, reset: Wire, term: Term, load: Load, chains: list[list[Sums]], *, index: int, contents: list[int]
) -> Logic:
    """Four filters: their RAM, and a multiplier and a sum for each at each place."""
    depth, top = 1 << ROW_BITS, len(load.at)
    write, closing, close, clear = bit(), bit(), bit(), bit()
    fetched, weights = word(len(load.data)), [word(WEIGHT.bits, signed=True) for _ in range(GROUP)]
    held, inputs = word(len(load.data)), [word(FEATURE.bits, signed=True) for _ in range(PLACES)]

    @always_comb
    def decode() -> None:
        write.next = load.valid and load.at[GROUP_BITS:] == index

    @always(clock.posedge)
    def step() -> None:
        held.next = fetched
        close.next = closing
        clear.next = closing or reset

    contents = contents + [0] * (depth - len(contents))
    return (
        decode,
        step,
        ram(clock, write, load.at(top, GROUP_BITS), load.data, True, term.row, fetched, depth=depth, contents=contents),
        unjoin(held, weights),
        delay(clock, term.here, inputs[0], clocks=2),
        delay(clock, term.beside, inputs[1], clocks=2),
        delay(clock, term.close, closing, clocks=PRODUCT_CLOCKS + 1),
        [
            accumulate(clock, value, weight, close, clear, chain[GROUP * index + k + 1], chain[GROUP * index + k])
            for value, chain in zip(inputs, chains, strict=True)
            for k, weight in enumerate(weights)
        ],
    )


@block
def accumulate(
    clock: Wire, value: Wire, weight: Wire, close: Wire, clear: Wire, behind: Sums | None, out: Sums
) -> Logic:
    """Sum products. `close` puts the sum into the chain, which otherwise moves on from `behind`."""
    term, total = word(FEATURE.bits + WEIGHT.bits, signed=True), word(SUM.bits, signed=True)
    next_valid, next_value = (behind.valid, behind.value) if behind else (False, total)

    @always(clock.posedge)
    def add() -> None:
        total.next = total + term
        if clear:
            total.next = 0
        out.valid.next = close or next_valid
        out.value.next = total if close else next_value

    return product(clock, value, weight, term), add


@block
def windows(
    clock: Wire, reset: Wire, features: Features, orders: Orders, valid: Wire, here: Wire, beside: Wire, walked: Wire
) -> Logic:
    """Keep the latest rows of features, and read a window of them and the one to its right, as soon as each line is in.

    Even and odd cells have a RAM each. Latency 4 from a line's start.
    """
    stored, depth = Cursor(), BINS << RING_BITS + CELL_BITS - 1
    bits = depth.bit_length() - 1
    write_at = joined([stored.direction, stored.column(CELL_BITS, 1), stored.row(RING_BITS, 0)])
    write_even, write_odd, even_at, odd_at = bit(), bit(), word(bits), word(bits)
    even, odd, even_1, odd_1 = (word(FEATURE.bits, signed=True) for _ in range(4))
    wanted, lines, cells, x, y = (word(CELL_BITS) for _ in range(5))  # the next line; those left; and its cells left
    direction, lead, x_after = word(BIN_BITS), word(CELL_BITS + 1, signed=True), word(CELL_BITS)
    pending, available, running, ending, begin, swapped, finishing = (bit() for _ in range(7))

    @always_comb
    def decode() -> None:
        write_even.next = features.valid and not stored.column[0]
        write_odd.next = features.valid and stored.column[0]
        begin.next = pending and available and (ending or not running)
        finishing.next = running and ending and not pending

    @always(clock.posedge)
    def step() -> None:
        lead.next = stored.row - orders.row
        features.room.next = lead < AHEAD
        available.next = wanted < stored.row
        direction.next = direction + 1
        ending.next = running and cells == 1 and direction == BINS - 2
        if direction == BINS - 1:
            x.next = x_after
            x_after.next = x_after + 1
            cells.next = cells - 1
        if ending:
            running.next = False
        if begin:
            running.next = True
            pending.next = lines != 1
            lines.next = lines - 1
            wanted.next = wanted + 1
            y.next = wanted
            x.next = orders.column
            x_after.next = orders.column + 1
            cells.next = orders.columns
            direction.next = 0
        if orders.start:
            pending.next = True
            available.next = False
            wanted.next = orders.row
            lines.next = orders.rows
        if reset:
            pending.next = False
            running.next = False

        even_at.next = concat(y[RING_BITS:], x_after[CELL_BITS:1], direction)
        odd_at.next = concat(y[RING_BITS:], x[CELL_BITS:1], direction)
        even_1.next = even
        odd_1.next = odd
        here.next = odd_1 if swapped else even_1
        beside.next = even_1 if swapped else odd_1

    return (
        decode,
        step,
        walk(clock, features, features.valid, stored),
        ram(clock, write_even, write_at, features.value, True, even_at, even, depth=depth),
        ram(clock, write_odd, write_at, features.value, True, odd_at, odd, depth=depth),
        delay(clock, x(0), swapped, clocks=3),
        delay(clock, running, valid, clocks=4),
        delay(clock, finishing, walked, clocks=4),
    )
