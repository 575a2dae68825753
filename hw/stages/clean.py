"""Removes edge pixels that have no neighbour."""

from myhdl import always, block

from auricle.hw.lib.neighbours import neighbours
from auricle.hw.lib.signals import Logic, Wire, words
from auricle.hw.lib.stream import Raster, delay
from auricle.hw.lib.window import Window, window


@block
def clean(clock: Wire, reset: Wire, source: Raster, sink: Raster, *, depth: int) -> Logic:
    """Edges in and out. Latency: one line and 4 clocks."""
    lanes = source.lanes
    taps, around = Window(source), words(lanes, 8)

    @always(clock.posedge)
    def keep() -> None:
        for i in range(lanes):
            sink.data[i].next = taps.middle[i + 1][0] and around[i] != 0

    return (
        keep,
        window(clock, reset, source, taps, depth=depth),
        neighbours(taps, around),
        delay(clock, taps.marks, sink.marks, clocks=1),
    )
