"""The 3×3 window that every neighbourhood stage uses, and its two halves for the separable ones.

Beyond the frame a window sees the nearest sample if `replicate`, and otherwise 0.
"""

from myhdl import always, always_comb, block

from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word, words
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, MARKS, TOP, VALID, Raster, delay, joined, spacing, split


class Rows:
    """Three lines of a picture, above one another. `marks` are the middle one's."""

    def __init__(self, columns: int, bits: int) -> None:
        self.marks = word(MARKS)
        self.north = words(columns, bits)
        self.middle = words(columns, bits)
        self.south = words(columns, bits)


class Window(Rows):
    """Rows with one more column at each side: lane `i` is centred on `middle[i + 1]`."""

    def __init__(self, source: Raster) -> None:
        super().__init__(source.lanes + 2, source.bits)


@block
def window(clock: Wire, reset: Wire, source: Raster, taps: Window, *, depth: int, replicate: bool = False) -> Logic:
    """Give each sample with its eight neighbours. Latency: one line and 3 clocks."""
    lines = Rows(source.lanes, source.bits)
    return (
        rows(clock, reset, source, lines, depth=depth, replicate=replicate),
        columns(clock, lines.marks, lines.north, taps.north, replicate=replicate),
        columns(clock, lines.marks, lines.middle, taps.middle, replicate=replicate),
        columns(clock, lines.marks, lines.south, taps.south, replicate=replicate),
        delay(clock, lines.marks, taps.marks, clocks=1),
    )


@block
def rows(clock: Wire, reset: Wire, source: Raster, lines: Rows, *, depth: int, replicate: bool) -> Logic:
    """Give each line with those above and below, from a RAM of `depth` beats. Latency: one line and 2 clocks."""
    lanes, bits = source.lanes, source.bits
    size = lanes * bits
    column, column_1, column_2 = (counter(depth - 1) for _ in range(3))  # a suffix counts clocks of delay
    marks, marks_1 = word(MARKS), word(MARKS)
    beat = joined(source.data)
    beat_1, valid_1, valid_2 = word(size), bit(), bit()
    fetched, stored = word(2 * size), word(2 * size)  # the two lines above, the nearer in the low half
    north, middle, south = word(size), word(size), word(size)
    above, below = word(size), word(size)
    zero_border = not replicate

    @always(clock.posedge)
    def step() -> None:
        column_2.next = column_1
        valid_1.next = source.marks[VALID]
        valid_2.next = valid_1
        marks_1.next = marks
        if reset:
            marks_1.next[VALID] = False
        lines.marks.next = marks_1
        beat_1.next = beat
        north.next = fetched[2 * size : size]
        middle.next = fetched[size:]
        south.next = beat_1
        if zero_border and marks_1[TOP]:
            north.next = 0
        if zero_border and marks_1[BOTTOM]:
            south.next = 0

    @always_comb
    def border() -> None:
        stored.next = (middle << size) | south
        above.next = north
        below.next = south
        if replicate and lines.marks[TOP]:
            above.next = middle
        if replicate and lines.marks[BOTTOM]:
            below.next = middle

    return (
        step,
        border,
        lag(clock, reset, source.marks, marks, column, column_1),
        ram(clock, valid_2, column_2, stored, True, column, fetched, depth=depth),
        split(above, lines.north),
        split(middle, lines.middle),
        split(below, lines.south),
    )


@block
def lag(clock: Wire, reset: Wire, arriving: Wire, marks: Wire, column: Wire, column_1: Wire) -> Logic:
    """Mark the line above the one that is arriving, and then a frame's last line, which nothing follows.

    `column` counts the beats of a line, and `column_1` follows it by a clock.
    """
    before_last, single, at_last = word(len(column)), bit(), bit()  # where lines end, known a clock early
    between = bit(True)  # the next beat starts a line
    second = bit()  # the line that arrived last was the frame's first
    owed, flushing = bit(), bit()  # the last line: due, and under way
    busy, ending, starting, spaced = bit(), bit(), bit(), bit()

    @always_comb
    def decode() -> None:
        busy.next = arriving[VALID] or flushing
        ending.next = (arriving[VALID] and arriving[LAST]) or (flushing and at_last)
        starting.next = arriving[VALID] and arriving[FIRST]

    @always_comb
    def mark() -> None:
        marks.next[VALID] = (arriving[VALID] and not arriving[TOP]) or flushing
        marks.next[FIRST] = between
        marks.next[LAST] = ending
        marks.next[TOP] = second
        marks.next[BOTTOM] = flushing

    @always(clock.posedge)
    def step() -> None:
        between.next = ending or not busy
        column_1.next = column
        column.next = column + 1
        if ending or not busy:
            column.next = 0
        at_last.next = single
        if flushing:
            at_last.next = column == before_last
        if ending:
            flushing.next = False
        if arriving[VALID] and arriving[LAST]:
            before_last.next = column_1
            single.next = arriving[FIRST]
            second.next = arriving[TOP]
        if owed or (arriving[VALID] and arriving[LAST] and arriving[BOTTOM]):
            flushing.next = spaced
            owed.next = not spaced
        if reset:
            flushing.next = False
            owed.next = False

    return decode, mark, step, spacing(clock, starting, spaced)


@block
def columns(clock: Wire, marks: Wire, samples: list[Wire], taps: list[Wire], *, replicate: bool) -> Logic:
    """Give a beat with one more sample at each side. Latency 1; the rightmost tap is not registered."""
    lanes = len(samples)
    held = words(lanes + 1, len(samples[0]), signed=samples[0].min < 0)
    ended = bit()

    @always(clock.posedge)
    def hold() -> None:
        ended.next = marks[LAST]
        for i in range(lanes):
            held[i + 1].next = samples[i]
        if not marks[FIRST]:
            held[0].next = held[lanes]
        elif replicate:
            held[0].next = samples[0]
        else:
            held[0].next = 0

    @always_comb
    def look_ahead() -> None:
        for i in range(lanes + 1):
            taps[i].next = held[i]
        if not ended:
            taps[lanes + 1].next = samples[0]
        elif replicate:
            taps[lanes + 1].next = held[lanes]
        else:
            taps[lanes + 1].next = 0

    return hold, look_ahead
