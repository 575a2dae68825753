"""A frame's settings as they travel with it, and a cursor that walks its beats."""

from myhdl import always, always_comb, block

from auricle.golden import CELL
from auricle.golden.config import MAGNITUDE_BITS
from auricle.hw.config import CoreConfig
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, TOP, VALID


class Frame:
    """Settings that have been checked. The size is in cells."""

    def __init__(self, build: CoreConfig) -> None:
        self.columns = counter(build.max_width // CELL)
        self.rows = counter(build.max_height(CELL) // CELL)
        self.low = word(MAGNITUDE_BITS)
        self.high = word(MAGNITUDE_BITS)
        self.outputs = word(3)


@block
def cursor(clock: Wire, restart: Wire, step: Wire, frame: Frame, marks: Wire, *, lanes: int) -> Logic:
    """Mark the beat under the cursor, VALID when `step` moves on from it. `restart` returns to the frame's first."""
    cell_beats = CELL // lanes
    shift = cell_beats.bit_length() - 1
    beats, lines = word(len(frame.columns) + shift), word(len(frame.rows) + 3)
    # Each counts from 1 and names the next one, so that the marks come from registers.
    next_beat, next_line = word(len(beats) + 1), word(len(lines))
    first, last, top, bottom = bit(), bit(), bit(), bit()

    @always_comb
    def mark() -> None:
        beats.next = frame.columns << shift
        lines.next = frame.rows << 3
        marks.next[VALID] = step
        marks.next[FIRST] = first
        marks.next[LAST] = last
        marks.next[TOP] = top
        marks.next[BOTTOM] = bottom

    @always(clock.posedge)
    def move() -> None:
        if step:
            next_beat.next = next_beat + 1
            first.next = False
            last.next = next_beat == beats
        if step and last:
            next_line.next = next_line + 1
            top.next = False
            bottom.next = next_line == lines
        if restart or (step and last):
            next_beat.next = 2
            first.next = True
            last.next = beats == 1
        if restart:
            next_line.next = 2
            top.next = True
            bottom.next = False

    return mark, move
