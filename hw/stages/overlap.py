"""The orientation histograms of cells that overlap by half, as square roots."""

from myhdl import always, always_comb, block, concat

from auricle.golden import BINS
from auricle.golden.contract.detections import PITCH, TILE_HEIGHT, TILE_WIDTH
from auricle.hw.lib.credit import credit
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.ram import ram
from auricle.hw.lib.records import serialize
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel, delay
from auricle.hw.stages.normalize import BIN_BITS, ROOT_CLOCKS, root
from auricle.hw.stages.orientation import SUM_BITS

LAST_COLUMN, LAST_ROW = TILE_WIDTH // PITCH - 1, TILE_HEIGHT // PITCH - 1
SUM_CLOCKS = 5
WAITING = 32


@block
def overlap(clock: Wire, reset: Wire, quads: Channel, cells: Channel) -> Logic:
    """Add each 2×2 of a tile's sums over 4×4 pixels, but for the outermost, and give the roots, a byte a bin.

    A word of `quads` has 8 bins of 16 bits, and takes 9 clocks. Latency 12.
    """
    parts, rooted = Channel(SUM_BITS), Channel(len(cells.data))
    direction, column, row = word(BIN_BITS), counter(LAST_COLUMN), counter(LAST_ROW)
    bits = BIN_BITS + len(column)
    at, at_1, at_2, at_3 = (word(bits) for _ in range(4))  # a suffix counts clocks of delay
    step, step_2, step_3, wanted, give, ends_row = (bit() for _ in range(6))
    fetched_left, left, part, pair, fetched_above, above, total = (word(SUM_BITS) for _ in range(7))

    @always_comb
    def decode() -> None:
        step.next = parts.valid and parts.ready
        at.next = concat(column, direction)

    @always(clock.posedge)
    def add() -> None:
        ends_row.next = column == LAST_COLUMN
        wanted.next = step and column >= 2 and column != LAST_COLUMN and row >= 2 and row != LAST_ROW
        give.next = cells.valid and cells.ready
        if step:
            direction.next = direction + 1
        if step and direction == BINS - 1:
            column.next = column + 1
            if ends_row:
                column.next = 0
                row.next = row + 1
                if row == LAST_ROW:
                    row.next = 0
        if reset:
            direction.next = 0
            column.next = 0
            row.next = 0
        left.next = fetched_left
        pair.next = left + part
        above.next = fetched_above
        total.next = above + pair

    return (
        serialize(clock, reset, quads, parts),
        decode,
        add,
        [delay(clock, *ends, clocks=1) for ends in ((at, at_1), (at_1, at_2), (at_2, at_3), (step_2, step_3))],
        delay(clock, step, step_2, clocks=2),
        delay(clock, parts.data, part, clocks=2),
        ram(clock, step_2, at_2(BIN_BITS, 0), part, True, direction, fetched_left, depth=BINS),
        ram(clock, step_3, at_3, pair, True, at_1, fetched_above, depth=1 << bits),
        root(clock, total, rooted.data),
        delay(clock, wanted, rooted.valid, clocks=SUM_CLOCKS - 2 + ROOT_CLOCKS),
        fifo(clock, reset, rooted, cells, depth=WAITING),
        credit(clock, reset, wanted, give, parts.ready, capacity=WAITING, burst=4),
    )
