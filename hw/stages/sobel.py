"""The Sobel gradient, and its magnitude and direction."""

from myhdl import always, block, concat, modbv

from auricle.golden.config import MAGNITUDE_BITS
from auricle.hw.lib.signals import Logic, Wire, word, words
from auricle.hw.lib.stream import MARKS, Raster, delay
from auricle.hw.lib.window import Rows, columns, rows

GRADIENT_BITS = 11  # signed: -1020 to 1020
POLAR_BITS = MAGNITUDE_BITS + 2  # the sector over the magnitude
HORIZONTAL, FALLING, VERTICAL, RISING = range(4)  # sectors: the gradient runs W-E, NW-SE, N-S or NE-SW


def gradients(lanes: int) -> tuple[Raster, Raster]:
    """Return new rasters for gx and gy. y grows downwards."""
    gx = Raster(lanes, GRADIENT_BITS, signed=True)
    return gx, Raster(lanes, GRADIENT_BITS, signed=True, beside=gx)


@block
def sobel(clock: Wire, reset: Wire, source: Raster, sink: Raster, *, depth: int) -> Logic:
    """8 bits in, POLAR_BITS out. Latency: one line and 8 clocks."""
    gx, gy = gradients(source.lanes)
    return gradient(clock, reset, source, gx, gy, depth=depth), polar(clock, gx, gy, sink)


@block
def gradient(clock: Wire, reset: Wire, source: Raster, gx: Raster, gy: Raster, *, depth: int) -> Logic:
    """gx sums [1 2 1] down, then differs across; gy does the reverse. Latency: one line and 6 clocks."""
    lanes = source.lanes
    lines = Rows(lanes, 8)
    outer, middle = words(lanes, 9), words(lanes, 8)
    sums, sum_marks, sum_taps = words(lanes, 10), word(MARKS), words(lanes + 2, 10)
    rises, rise_marks, rise_taps = words(lanes, 9, signed=True), word(MARKS), words(lanes + 2, 9, signed=True)
    outer_rises, middle_rises = words(lanes, 10, signed=True), words(lanes, 10, signed=True)

    @always(clock.posedge)
    def differentiate() -> None:
        for i in range(lanes):
            outer[i].next = lines.north[i] + lines.south[i]
            middle[i].next = lines.middle[i]
            sums[i].next = outer[i] + (middle[i] << 1)
            gx.data[i].next = sum_taps[i + 2] - sum_taps[i]

            rises[i].next = lines.south[i] - lines.north[i]
            outer_rises[i].next = rise_taps[i] + rise_taps[i + 2]
            middle_rises[i].next = rise_taps[i + 1] << 1
            gy.data[i].next = outer_rises[i] + middle_rises[i]

    return (
        differentiate,
        rows(clock, reset, source, lines, depth=depth, replicate=True),
        delay(clock, lines.marks, rise_marks, clocks=1),
        columns(clock, rise_marks, rises, rise_taps, replicate=True),
        delay(clock, rise_marks, sum_marks, clocks=1),
        columns(clock, sum_marks, sums, sum_taps, replicate=True),
        delay(clock, sum_marks, gx.marks, clocks=2),
    )


@block
def polar(clock: Wire, gx: Raster, gy: Raster, sink: Raster) -> Logic:
    """Give the sector and (|gx| + |gy|) / 2, a sum that is always even. Latency 2."""
    lanes = gx.lanes
    x, y = words(lanes, 10), words(lanes, 10)
    left, up = words(lanes, 1), words(lanes, 1)

    @always(clock.posedge)
    def measure() -> None:
        total = modbv(0)[11:]
        sector = modbv(0)[2:]
        for i in range(lanes):
            total[:] = x[i] + y[i]
            if not y[i][9] and y[i][9:] <= x[i][10:1]:  # 2y <= x, in 9 bits: a LUT6 compares three
                sector[:] = HORIZONTAL
            elif not x[i][9] and x[i][9:] <= y[i][10:1]:
                sector[:] = VERTICAL
            elif left[i] == up[i]:
                sector[:] = FALLING
            else:
                sector[:] = RISING
            sink.data[i].next = concat(sector, total[11:1])

    return (
        measure,
        absolute(clock, gx.data, x, left),
        absolute(clock, gy.data, y, up),
        delay(clock, gx.marks, sink.marks, clocks=2),
    )


@block
def absolute(clock: Wire, values: list[Wire], sizes: list[Wire], negative: list[Wire]) -> Logic:
    """Part signed values into size and sign. Latency 1."""
    lanes, bits = len(values), len(sizes[0])
    ones = (1 << bits) - 1

    @always(clock.posedge)
    def negate() -> None:
        flipped = modbv(0)[bits:]  # flipping and adding the sign takes one LUT a bit; choosing -x or x takes two
        sign = modbv(0)[1:]
        for i in range(lanes):
            sign[:] = values[i][bits]
            flipped[:] = values[i][bits:]
            if sign:
                flipped[:] = flipped ^ ones
            sizes[i].next = flipped + sign
            negative[i].next = sign

    return negate
