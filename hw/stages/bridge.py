"""Fills a gap of one pixel between edges."""

from myhdl import always, block

from auricle.golden import Config
from auricle.hw.lib.neighbours import neighbours
from auricle.hw.lib.signals import Logic, Wire, words
from auricle.hw.lib.stream import Raster, delay
from auricle.hw.lib.window import Window, window


@block
def bridge(clock: Wire, reset: Wire, source: Raster, sink: Raster, *, depth: int, config: Config) -> Logic:
    """Set a pixel with two set neighbours ("printed"), or two groups of them. Latency: one line and 4 clocks."""
    lanes = source.lanes
    printed = config.bridge == "printed"
    taps, around = Window(source), words(lanes, 8)

    @always(clock.posedge)
    def fill() -> None:
        for i in range(lanes):
            counts = False
            one = False
            two = False
            for k in range(8):
                if printed:
                    counts = bool(around[i][k])
                else:  # going clockwise, each group starts after one clear side
                    counts = k % 2 == 0 and not around[i][k] and (around[i][(k + 1) % 8] or around[i][(k + 2) % 8])
                two = two or (one and counts)
                one = one or counts
            sink.data[i].next = taps.middle[i + 1][0] or two

    return (
        fill,
        window(clock, reset, source, taps, depth=depth),
        neighbours(taps, around),
        delay(clock, taps.marks, sink.marks, clocks=1),
    )
