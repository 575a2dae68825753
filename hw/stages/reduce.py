"""A frame, reduced by a whole factor as it arrives."""

from myhdl import always, block, modbv

from auricle.golden.contract.formats import PIXEL, RECIPROCAL
from auricle.golden.stages.reduce import FRACTION, MOST_FACTOR, PER_AREA
from auricle.hw.config import power_of_two
from auricle.hw.lib.arithmetic import PRODUCT_CLOCKS, product
from auricle.hw.lib.ram import ram
from auricle.hw.lib.records import select
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import delay, joined, unjoin
from auricle.hw.lib.tables import lookup
from auricle.hw.stages.shapes import Pairs

REDUCE_CLOCKS = PRODUCT_CLOCKS + 8


class Singles:
    """One value a clock at most. `start` and `last` are as in `Pairs`."""

    def __init__(self, largest: int) -> None:
        self.value = counter(largest)
        self.valid, self.last, self.start = bit(), bit(), bit()


@block
def reduce(clock: Wire, source: Pairs, factor: Wire, sink: Pairs, *, width: int) -> Logic:
    """Give the rounded mean of each whole square, in lines of up to `width`. `factor` is steady from `start` on.

    Latency 12, or 2 at a factor of 1.
    """
    means, per_area, whole = Pairs(), word(RECIPROCAL.bits), bit()
    early, chosen = word(source.bits()), word(sink.bits())

    @always(clock.posedge)
    def bypass() -> None:
        whole.next = factor == 1

    return (
        bypass,
        lookup(clock, factor, per_area, values=PER_AREA),
        squares(clock, source, factor, per_area, means, width=width, most=MOST_FACTOR),
        delay(clock, source.packed(), early, clocks=1),
        select(clock, whole, means.packed(), early, chosen),
        sink.follow(chosen),
    )


@block
def squares(
    clock: Wire, source: Pairs, factor: Wire | int, per_area: Wire | int, sink: Pairs, *, width: int, most: int
) -> Logic:
    """Average squares of `factor` pixels a side, from 2 to `most`. Latency 11."""
    runs, totals, means = Singles(most * PIXEL.most), Singles(most**2 * PIXEL.most), Singles(PIXEL.most)
    halves, flags, top = word(PIXEL.bits + 1), word(3), PIXEL.bits + 1

    @always(clock.posedge)
    def round_off() -> None:
        means.value.next = halves[top:1] + halves[0]

    return (
        across(clock, source, factor, runs, most=most),
        down(clock, runs, factor, totals, width=width, most=most),
        product(clock, totals.value, per_area, halves, shift=FRACTION - 1),
        round_off,
        delay(clock, joined([totals.valid, totals.last, totals.start]), flags, clocks=PRODUCT_CLOCKS + 1),
        unjoin(flags, [means.valid, means.last, means.start]),
        pair_up(clock, means, sink),
    )


@block
def across(clock: Wire, source: Pairs, factor: Wire | int, runs: Singles, *, most: int) -> Logic:
    """Sum each whole run of `factor` pixels. Latency 2."""
    needed = counter(most)  # pixels, to complete the run
    gain, spill, so_far = word(PIXEL.bits + 1), word(PIXEL.bits), word(len(runs.value))
    ends, last, start = bit(), bit(), bit()

    @always(clock.posedge)
    def add() -> None:
        gain.next = 0
        spill.next = 0
        ends.next = False
        if source.has_left and needed == 1:
            gain.next = source.left
            spill.next = source.right
            ends.next = True
            needed.next = factor - 1
        elif source.has_right:
            gain.next = source.left + source.right
            ends.next = needed == 2
            needed.next = needed - 2
            if needed == 2:
                needed.next = factor
        if source.last or source.start:
            needed.next = factor
        last.next = source.last
        start.next = source.start

        runs.value.next = so_far + gain
        so_far.next = so_far + gain
        if ends:
            so_far.next = spill
        if last or start:
            so_far.next = 0
        runs.valid.next = ends
        runs.last.next = last
        runs.start.next = start

    return add


@block
def down(clock: Wire, runs: Singles, factor: Wire | int, totals: Singles, *, width: int, most: int) -> Logic:
    """Sum the runs of `factor` lines. Latency 3.

    In lines of under four clocks, a column's sum comes back before the RAM has it, and is forwarded.
    """
    depth, bits = power_of_two(width), len(totals.value)
    column, column_1, column_2, column_3 = (counter(depth - 1) for _ in range(4))  # a suffix counts clocks of delay
    line, top, bottom = counter(most), bit(), bit()
    valid, again, again_next, top_1 = word(3), word(3), bit(), bit()
    run_1, run_2 = word(len(runs.value)), word(len(runs.value))
    fetched, above, earlier, flags, late_flags = word(bits), word(bits), word(bits), word(3), word(3)

    @always(clock.posedge)
    def add() -> None:
        if runs.valid:
            column.next = column + 1
        if runs.last:
            column.next = 0
            line.next = line + 1
            top.next = False
            bottom.next = line == factor
        if runs.start or (runs.last and bottom):
            column.next = 0
            line.next = 2  # the next one, counted from 1
            top.next = True
            bottom.next = False
        flags.next[0] = runs.valid and bottom
        flags.next[1] = runs.last and bottom
        flags.next[2] = runs.start
        valid.next = valid << 1
        valid.next[0] = runs.valid
        again.next[0] = valid[0] and column == column_1
        again.next[1] = valid[1] and column == column_2
        again.next[2] = valid[2] and column == column_3
        column_1.next = column
        column_2.next = column_1
        column_3.next = column_2
        top_1.next = top
        run_1.next = runs.value
        run_2.next = run_1

        again_next.next = again[0] and not top_1
        if top_1:
            above.next = 0
        elif again[1]:
            above.next = totals.value
        elif again[2]:
            above.next = earlier
        else:
            above.next = fetched

        so_far = modbv(0)[bits:]
        so_far[:] = totals.value if again_next else above
        totals.value.next = so_far + run_2
        earlier.next = totals.value

    return (
        add,
        ram(clock, valid(2), column_3, totals.value, True, column, fetched, depth=depth),
        delay(clock, flags, late_flags, clocks=2),
        unjoin(late_flags, [totals.valid, totals.last, totals.start]),
    )


@block
def pair_up(clock: Wire, pixels: Singles, sink: Pairs) -> Logic:
    """Join single pixels into pairs. Latency 1."""
    holding = bit()

    @always(clock.posedge)
    def join() -> None:
        if not holding:
            sink.left.next = pixels.value
        sink.right.next = pixels.value
        sink.has_left.next = (holding and pixels.valid) or (pixels.last and (holding or pixels.valid))
        sink.has_right.next = holding and pixels.valid
        sink.last.next = pixels.last
        sink.start.next = pixels.start
        holding.next = holding != pixels.valid and not pixels.last and not pixels.start

    return join
