"""One pass of hysteresis: a weak pixel stays if a neighbour is strong."""

from myhdl import always, block

from auricle.hw.lib.neighbours import neighbours
from auricle.hw.lib.signals import Logic, Wire, words
from auricle.hw.lib.stream import Raster, delay
from auricle.hw.lib.window import Window, window

WEAK_BIT, STRONG_BIT = 0, 1  # of a grade


@block
def hysteresis(clock: Wire, reset: Wire, source: Raster, sink: Raster, *, depth: int) -> Logic:
    """Grades in, edges out. Latency: one line and 4 clocks."""
    lanes = source.lanes
    taps, strong_around = Window(source), words(lanes, 8)

    @always(clock.posedge)
    def keep() -> None:
        for i in range(lanes):
            sink.data[i].next = taps.middle[i + 1][STRONG_BIT] or (
                taps.middle[i + 1][WEAK_BIT] and strong_around[i] != 0
            )

    return (
        keep,
        window(clock, reset, source, taps, depth=depth),
        neighbours(taps, strong_around, plane=STRONG_BIT),
        delay(clock, taps.marks, sink.marks, clocks=1),
    )
