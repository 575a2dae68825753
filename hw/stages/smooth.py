"""A Gaussian of σ = 0.5: [1 6 1] / 8, down and then across."""

from myhdl import always, always_comb, block, modbv

from auricle.hw.lib.signals import Logic, Wire, word, words
from auricle.hw.lib.stream import MARKS, Raster, delay
from auricle.hw.lib.window import Rows, columns, rows


@block
def smooth(clock: Wire, reset: Wire, source: Raster, sink: Raster, *, depth: int, zeros: int = 0) -> Logic:
    """8 bits in and out. Latency: one line and 7 clocks.

    If every sample ends in `zeros` zero bits, as a band's do, they are neither stored nor added.
    """
    lanes = source.lanes
    narrow, lines = Raster(lanes, 8 - zeros, beside=source), Rows(lanes, 8 - zeros)
    down, down_marks, taps = words(lanes, 8), word(MARKS), words(lanes + 2, 8)

    @always_comb
    def drop_zeros() -> None:
        for i in range(lanes):
            narrow.data[i].next = source.data[i][8:zeros]

    return (
        drop_zeros,
        rows(clock, reset, narrow, lines, depth=depth, replicate=True),
        blur(clock, lines.north, lines.middle, lines.south, down, step=0),
        delay(clock, lines.marks, down_marks, clocks=2),
        columns(clock, down_marks, down, taps, replicate=True),
        blur(clock, taps, taps, taps, sink.data, step=1),
        delay(clock, down_marks, sink.marks, clocks=3),
    )


@block
def blur(
    clock: Wire, before: list[Wire], centre: list[Wire], after: list[Wire], out: list[Wire], *, step: int
) -> Logic:
    """Weigh `before[i]`, `centre[i + step]` and `after[i + 2 * step]` by 1, 6 and 1, over 8. Latency 2.

    Samples of under 8 bits are the high bits of a byte.
    """
    lanes, bits = len(out), len(centre[0])
    sum_bits, dropped = bits + 3, bits - 5
    outer, triple = words(lanes, bits + 1), words(lanes, bits + 2)

    @always(clock.posedge)
    def weigh() -> None:
        total = modbv(0)[sum_bits:]
        for i in range(lanes):
            outer[i].next = before[i] + after[i + 2 * step]
            triple[i].next = centre[i + step] + (centre[i + step] << 1)
            total[:] = outer[i] + (triple[i] << 1)
            out[i].next = total[sum_bits:dropped]

    return weigh
