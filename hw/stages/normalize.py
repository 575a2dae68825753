"""Each cell's edge directions, normalised by the contrast around it."""

from myhdl import always, always_comb, block, concat

from auricle.golden import BINS, CELL
from auricle.golden.contract.formats import ROOT
from auricle.golden.stages.normalize import LARGEST, LAST_ROOT, NOISE, PER_ROOT, RATIO_BITS, ROOT_SHIFT, ROOTS, TYPICAL
from auricle.golden.views import MARGIN
from auricle.hw.lib.arithmetic import PRODUCT_CLOCKS, clamp, product
from auricle.hw.lib.ram import ram
from auricle.hw.lib.records import select
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import BOTTOM, LAST, VALID, Raster, delay, joined
from auricle.hw.lib.tables import ROM_CLOCKS, rom
from auricle.hw.stages.orientation import SUM_BITS
from auricle.hw.stages.shapes import CELL_BITS, Features

ROOT_CLOCKS = ROM_CLOCKS + 1
BIN_BITS = (BINS - 1).bit_length()
RING_BITS = 2  # four rows of cells are kept
PLACE_BITS = RING_BITS + CELL_BITS
AROUND_SHIFT = 4  # a neighbourhood's weights add up to 16
AROUND_CLOCKS = 5  # from a neighbourhood's last step to its sum
NEIGHBOURS = 9


class Cursor:
    """A bin of a view's cells. `ending` marks a row's last."""

    def __init__(self) -> None:
        self.direction, self.column, self.row = word(BIN_BITS), word(CELL_BITS), word(CELL_BITS)
        self.ending = bit()

    def place(self) -> Wire:
        return joined([self.column, self.row(RING_BITS, 0)])

    def address(self) -> Wire:
        return joined([self.direction, self.column, self.row(RING_BITS, 0)])


@block
def walk(clock: Wire, features: Features, step: Wire, at: Cursor) -> Logic:
    """Move on by a bin after each clock with `step`, from the first of each view."""
    following, last_column = word(CELL_BITS), bit()

    @always(clock.posedge)
    def move() -> None:
        following.next = at.column + 1
        last_column.next = following == features.columns
        if step:
            at.direction.next = at.direction + 1
            at.ending.next = last_column and at.direction == BINS - 2
            if at.direction == BINS - 1:
                at.column.next = following
            if at.ending:
                at.column.next = 0
                at.row.next = at.row + 1
        if features.clear:
            at.direction.next = 0
            at.column.next = 0
            at.row.next = 0
            at.ending.next = False

    return move


@block
def root(clock: Wire, total: Wire, out: Wire) -> Logic:
    """Give the square root of a sum of gradients, in the format ROOT. Latency 3."""
    index = counter(LAST_ROOT)
    return clamp(clock, total, index, least=0, most=LAST_ROOT, shift=ROOT_SHIFT), rom(clock, index, out, values=ROOTS)


@block
def normalize(clock: Wire, reset: Wire, cells: Raster, inside: Raster, features: Features) -> Logic:
    """Turn cells of 16-bit sums, at least 8 clocks apart, into features. `inside` is of the view's pixels.

    A row's roots and contrasts are stored as it arrives. The row above then leaves, at 9 clocks a cell after 26, and
    is gone long before the next arrives. So one table of roots serves both.
    """
    queue, queued, arriving = word(BINS * SUM_BITS), word(BINS), joined(cells.data)
    total, valid, contrast, around = word(SUM_BITS), bit(), word(SUM_BITS), word(SUM_BITS + AROUND_SHIFT + 1)
    radicand, rooted, storing, stored_at, read_at = word(SUM_BITS + 1), word(ROOT.bits), bit(), Cursor(), Cursor()
    summed, summed_late, cell_stored, row_stored, ending = bit(), word(SUM_BITS), bit(), bit(), bit()
    neighbour_at, neighbour, last_step, stepping, reading = word(PLACE_BITS), word(SUM_BITS), bit(), bit(), bit()
    per_root, scale, new_scale = counter(int(PER_ROOT.max())), counter(int(PER_ROOT.max())), bit()
    fetched, bin_root, share, limited = word(ROOT.bits), word(ROOT.bits), word(ROOT.bits + len(scale)), word(ROOT.bits)
    known, known_late, wide_total = bit(), bit(), joined([total, "0"])
    scale_clocks = AROUND_CLOCKS + 1 + ROOT_CLOCKS + ROM_CLOCKS

    @always(clock.posedge)
    def step() -> None:
        queue.next = queue >> SUM_BITS
        queued.next = queued >> 1
        if cells.marks[VALID]:
            queue.next = arriving
            queued.next = (1 << BINS) - 1
        total.next = queue[SUM_BITS:]
        valid.next = queued[0]
        summed.next = queued[0] and not queued[1]
        contrast.next = contrast + queue[SUM_BITS:]
        if summed or not valid:
            contrast.next = queue[SUM_BITS:]
        if new_scale:
            scale.next = per_root
        bin_root.next = fetched
        features.value.next = 0
        if known_late:
            features.value.next = limited - TYPICAL

    @always_comb
    def decode() -> None:
        ending.next = storing and stored_at.ending

    return (
        step,
        decode,
        select(clock, valid, around(len(around), AROUND_SHIFT), wide_total, radicand),
        root(clock, radicand, rooted),
        delay(clock, valid, storing, clocks=1 + ROOT_CLOCKS),
        delay(clock, summed, cell_stored, clocks=1 + ROOT_CLOCKS),
        delay(clock, contrast, summed_late, clocks=1 + ROOT_CLOCKS),
        delay(clock, ending, row_stored, clocks=1),
        walk(clock, features, storing, stored_at),
        ram(clock, storing, stored_at.address(), rooted, True, read_at.address(), fetched, depth=BINS << PLACE_BITS),
        ram(clock, cell_stored, stored_at.place(), summed_late, True, neighbour_at, neighbour, depth=1 << PLACE_BITS),
        survey(clock, reset, features, row_stored, stored_at.row, neighbour_at, neighbour, around, stepping, last_step),
        rom(clock, rooted, per_root, values=PER_ROOT),
        delay(clock, last_step, new_scale, clocks=scale_clocks),
        delay(clock, stepping, reading, clocks=NEIGHBOURS + scale_clocks - 2),
        walk(clock, features, reading, read_at),
        centres(clock, reset, inside, read_at.place(), known),
        product(clock, bin_root, scale, share),
        clamp(clock, share, limited, least=0, most=LARGEST, shift=RATIO_BITS),
        delay(clock, known, known_late, clocks=PRODUCT_CLOCKS + 2),
        delay(clock, reading, features.valid, clocks=PRODUCT_CLOCKS + 4),
    )


@block
def survey(
    clock: Wire,
    reset: Wire,
    features: Features,
    row_stored: Wire,
    rows_stored: Wire,
    at: Wire,
    contrast: Wire,
    around: Wire,
    stepping: Wire,
    last_step: Wire,
) -> Logic:
    """Sum each cell's neighbourhood in nine steps, of which `stepping` marks the first eight."""
    ahead, complete, running, top, bottom = word(2), bit(), bit(), bit(), bit()  # rows stored and not yet begun
    row, column, following, leftmost, rightmost = word(RING_BITS), word(CELL_BITS), word(CELL_BITS), bit(), bit()
    steps, y, x = word(NEIGHBOURS), word(RING_BITS), word(CELL_BITS)  # a bit for each step, a column at a time
    opening, centre, term, weighted = bit(), bit(), word(SUM_BITS), word(len(around))
    floor = (BINS - 1) * NOISE << AROUND_SHIFT

    @always_comb
    def decode() -> None:
        at.next = concat(y, x)
        stepping.next = steps[NEIGHBOURS - 1 :] != 0
        last_step.next = steps[NEIGHBOURS - 1]

    @always(clock.posedge)
    def step() -> None:
        complete.next = rows_stored == features.rows
        following.next = column + 1
        rightmost.next = following == features.columns
        steps.next = steps << 1
        if row_stored:
            ahead.next = ahead + 1
        elif not running and (ahead == 2 or (ahead == 1 and complete)):
            ahead.next = ahead - 1
            bottom.next = ahead == 1
            running.next = True
            steps.next = 1
            column.next = 0
            leftmost.next = True
        if steps[NEIGHBOURS - 1]:
            steps.next[0] = not rightmost
            running.next = not rightmost
            column.next = following
            leftmost.next = False
            if rightmost:
                row.next = row + 1
                top.next = False
        if reset or features.clear:
            ahead.next = 0
            running.next = False
            steps.next = 0
            row.next = 0
            top.next = True

        y.next = row
        if not top and (steps[0] or steps[3] or steps[6]):
            y.next = row - 1
        if not bottom and (steps[2] or steps[5] or steps[8]):
            y.next = row + 1
        x.next = column
        if not leftmost and steps[3:] != 0:
            x.next = column - 1
        if not rightmost and steps[9:6] != 0:
            x.next = following
        term.next = contrast
        weighted.next = term
        if centre:
            weighted.next = term << 3
        around.next = around + weighted
        if opening:
            around.next = floor + weighted

    return decode, step, delay(clock, steps(4), centre, clocks=3), delay(clock, steps(0), opening, clocks=4)


@block
def centres(clock: Wire, reset: Wire, inside: Raster, read_at: Wire, known: Wire) -> Logic:
    """Remember whether each cell's centre lies in the picture. `known` follows `read_at` by one clock."""
    x, y, within = word(CELL_BITS + BIN_BITS), word(RING_BITS + BIN_BITS), inside.data[0]
    first_x, first_y = (-(MARGIN + CELL // 2) % (1 << len(count)) for count in (x, y))
    write, write_at, written, x_top, y_top = bit(), word(PLACE_BITS), bit(), len(x), len(y)

    @always(clock.posedge)
    def count() -> None:
        write.next = inside.marks[VALID] and x[BIN_BITS:] == 0 and y[BIN_BITS:] == 0
        write_at.next = concat(y[y_top:BIN_BITS], x[x_top:BIN_BITS])
        written.next = within
        x.next = x + 1
        if inside.marks[LAST] or not inside.marks[VALID]:
            x.next = first_x
        if inside.marks[VALID] and inside.marks[LAST]:
            y.next = y + 1
        if reset or (inside.marks[VALID] and inside.marks[LAST] and inside.marks[BOTTOM]):
            y.next = first_y

    return count, ram(clock, write, write_at, written, True, read_at, known, depth=1 << PLACE_BITS)
