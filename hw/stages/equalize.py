"""Histogram equalisation. A frame's own histogram maps it, so it waits in a ring until its last pixel is counted."""

from myhdl import block

from auricle.hw.config import CoreConfig
from auricle.hw.lib.frame import Frame
from auricle.hw.lib.signals import Logic, Wire, word
from auricle.hw.lib.stream import MARKS, VALID, Raster, delay
from auricle.hw.stages.framing import Arrival
from auricle.hw.stages.histogram import Counts, histogram
from auricle.hw.stages.replay import Pace, replay
from auricle.hw.stages.ring import ring
from auricle.hw.stages.table import Tables, table


@block
def equalize(
    clock: Wire, reset: Wire, arrival: Arrival, pace: Pace, sink: Raster, frame: Frame, *, build: CoreConfig
) -> Logic:
    """Give each committed frame as an 8-bit raster, with `frame` at its settings."""
    counts, tables = Counts(build.max_pixels.bit_length()), Tables()
    marks, beat = word(MARKS), word(len(arrival.data))
    return (
        ring(clock, reset, arrival, marks(VALID), beat, depth=build.ring_beats),
        histogram(clock, reset, arrival, counts),
        table(clock, reset, counts, tables, beat, sink.data),
        replay(clock, reset, arrival, tables, pace, frame, marks, build=build),
        delay(clock, marks, sink.marks, clocks=6),
    )
