"""Octaves of detail, as differences of blurs."""

from myhdl import always, block, modbv

from auricle.golden.contract.detections import TILE_WIDTH
from auricle.golden.contract.formats import BAND, LOG
from auricle.golden.stages.bandpass import BROAD_MARGIN, GREY
from auricle.golden.views import BROAD_SHIFT, FINE_SHIFT, MOST_SIDE, SEARCH_SHIFT
from auricle.hw.config import power_of_two
from auricle.hw.lib.arithmetic import clamp
from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, MARKS, TOP, VALID, Raster, connect, delay, joined
from auricle.hw.lib.tables import lookup
from auricle.hw.stages.shapes import BROAD_TILE, FINE_TILE, SEARCH

BLUR_CLOCKS = 6
BANDPASS_CLOCKS = 3 * BLUR_CLOCKS + 4
SHIFTS = {SEARCH: SEARCH_SHIFT, FINE_TILE: FINE_SHIFT, BROAD_TILE: BROAD_SHIFT}


@block
def bandpass(clock: Wire, reset: Wire, source: Raster, kind: Wire, sink: Raster) -> Logic:
    """Give the band for a steady `kind` of view: LOG in, BAND out, less its margin on every side.

    Latency: 22 clocks for the broad band and 16 for the fine, from the last pixel that a result needs.
    """
    once, twice, thrice = (Raster(1, LOG.bits) for _ in range(3))
    unused, fine, broad = (word(LOG.bits) for _ in range(3))
    fine_surround, broad_surround = twice.data[0], thrice.data[0]
    detail, surround, marks, is_broad, shift = word(LOG.bits), word(LOG.bits), word(MARKS), bit(), word(1)
    difference, lifted = word(LOG.bits + 1, signed=True), word(LOG.bits + 2, signed=True)

    @always(clock.posedge)
    def subtract() -> None:
        is_broad.next = kind == BROAD_TILE
        detail.next = broad if is_broad else fine
        surround.next = broad_surround if is_broad else fine_surround
        marks.next = thrice.marks if is_broad else twice.marks
        difference.next = detail - surround
        lifted.next = (difference >> shift) + GREY

    return (
        blur(clock, reset, source, once, unused, tap=1, width=MOST_SIDE),
        blur(clock, reset, once, twice, fine, tap=2, width=MOST_SIDE),
        blur(clock, reset, twice, thrice, broad, tap=4, width=TILE_WIDTH + 2 * BROAD_MARGIN),
        subtract,
        lookup(clock, kind, shift, values=[SHIFTS[key] for key in sorted(SHIFTS)]),
        clamp(clock, lifted, sink.data[0], least=0, most=BAND.most),
        delay(clock, marks, sink.marks, clocks=3),
    )


@block
def blur(clock: Wire, reset: Wire, source: Raster, sink: Raster, centre: Wire, *, tap: int, width: int) -> Logic:
    """Blur with taps `tap` apart, in lines of up to `width`. `centre` is the input under the result. Latency 6.

    One RAM delays by `tap` lines, and each pixel goes through it twice.
    """
    bits, depth, span, pixel = LOG.bits, power_of_two(tap * width), 2 * tap, source.data[0]
    at, write_at, fetched, write = counter(depth - 1), counter(depth - 1), word(2 * bits), bit()
    north, middle, south, down, here, west, blurred = (word(bits) for _ in range(7))
    columns, lines, turn = word(span + 1), word(span + 1), counter(tap)  # so far: a bit for each, and modulo `tap`
    marks, last_turn = word(MARKS), tap - 1

    @always(clock.posedge)
    def step() -> None:
        north.next = fetched[2 * bits : bits]
        middle.next = fetched[bits:]
        marks.next = source.marks
        marks.next[VALID] = source.marks[VALID] and columns[span - 1] and lines[span - 1]
        marks.next[FIRST] = not columns[span]
        marks.next[TOP] = not lines[span]
        if source.marks[VALID]:
            at.next = at + 1
            columns.next = (columns << 1) | 1
        if source.marks[VALID] and source.marks[LAST]:
            columns.next = 0
            lines.next = (lines << 1) | 1
            turn.next = turn + 1
            if turn == last_turn:
                turn.next = 0
                at.next = 0
        if reset or (source.marks[VALID] and source.marks[LAST] and source.marks[BOTTOM]):
            at.next = 0
            columns.next = 0
            lines.next = 0
            turn.next = 0

    return (
        step,
        ram(clock, write, write_at, joined([south, middle]), True, at, fetched, depth=depth),
        delay(clock, source.marks(VALID), write, clocks=2),
        delay(clock, at, write_at, clocks=2),
        delay(clock, pixel, south, clocks=2),
        three_taps(clock, north, middle, south, down),
        delay(clock, down, here, clocks=tap),
        delay(clock, here, west, clocks=tap),
        three_taps(clock, west, here, down, blurred),
        connect(blurred, sink.data[0]),
        delay(clock, middle, centre, clocks=tap + 4),
        delay(clock, marks, sink.marks, clocks=BLUR_CLOCKS - 1),
    )


@block
def three_taps(clock: Wire, before: Wire, middle: Wire, after: Wire, out: Wire) -> Logic:
    """Give `[1 2 1] / 4`, rounded. Latency 2."""
    bits = len(out) + 2
    outer, inner = word(bits - 1), word(bits - 1)

    @always(clock.posedge)
    def weigh() -> None:
        total = modbv(0)[bits:]
        outer.next = before + after
        inner.next = middle + 1
        total[:] = outer + (inner << 1)
        out.next = total[bits:2]

    return weigh
