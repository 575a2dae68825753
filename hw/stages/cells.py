"""Histograms over cells of 8×8 pixels, for both chain codes and orientations."""

from myhdl import always, always_comb, block

from auricle.golden import BINS, CELL
from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word, words
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, MARKS, TOP, VALID, Raster, delay, joined, split
from auricle.hw.lib.totals import totals, tree_latency


@block
def cell_marks(clock: Wire, reset: Wire, marks: Wire, borders: Wire, *, lanes: int, side: int = CELL) -> Logic:
    """Mark the four sides of each cell, as `marks` does those of the frame. Latency 0."""
    last_beat, last_line = side // lanes - 1, side - 1
    beat, line = word(3), counter(last_line)

    @always(clock.posedge)
    def count() -> None:
        beat.next = beat + 1
        if not marks[VALID]:
            beat.next = 0
        if marks[VALID] and marks[LAST]:
            line.next = line + 1
        if reset:
            line.next = 0

    @always_comb
    def mark() -> None:
        borders.next[VALID] = marks[VALID]
        borders.next[FIRST] = (beat & last_beat) == 0
        borders.next[LAST] = (beat & last_beat) == last_beat
        borders.next[TOP] = line == 0
        borders.next[BOTTOM] = line == last_line

    return count, mark


@block
def cells(clock: Wire, reset: Wire, votes: Raster, sink: Raster, *, depth: int, side: int = CELL) -> Logic:
    """Sum each bin's votes over each cell of `side` pixels, for lines of up to `depth` beats.

    `votes` holds every lane's vote for bin 0, then for bin 1, and so on. `sink` has one cell's bins a beat, with gaps,
    and is marked VALID, LAST and BOTTOM only. Latency: the adder tree's and 2 clocks.
    """
    lanes = votes.lanes // BINS
    line_cells = depth * lanes // side
    line_bits = min(sink.bits, votes.bits + 3)
    marks, borders = word(MARKS), word(MARKS)
    beat_sums, line_sums, above = words(BINS, line_bits), words(BINS, line_bits), words(BINS, sink.bits)
    column, write_at = counter(line_cells - 1), counter(line_cells - 1)
    fetched, fetched_bins = word(BINS * sink.bits), words(BINS, sink.bits)
    line_ends, write, continuing, top = bit(), bit(), bit(), bit()
    sink_marks = word(MARKS)

    @always_comb
    def decode() -> None:
        line_ends.next = borders[VALID] and borders[LAST]
        sink_marks.next = 0
        sink_marks.next[VALID] = borders[VALID] and borders[LAST] and borders[BOTTOM]
        sink_marks.next[LAST] = marks[LAST]
        sink_marks.next[BOTTOM] = marks[BOTTOM]

    @always(clock.posedge)
    def accumulate() -> None:
        if line_ends:
            column.next = column + 1
        if marks[LAST] or not marks[VALID]:
            column.next = 0
        continuing.next = not borders[FIRST]
        top.next = borders[TOP]
        for k in range(BINS):
            line_sums[k].next = beat_sums[k]
            if continuing:
                line_sums[k].next = line_sums[k] + beat_sums[k]
            above[k].next = fetched_bins[k]
            if top:
                above[k].next = 0
            sink.data[k].next = above[k] + line_sums[k]

    return (
        decode,
        accumulate,
        totals(clock, votes.data, beat_sums),
        delay(clock, votes.marks, marks, clocks=tree_latency(lanes) - 1),  # a clock ahead of the sums, for the RAM
        cell_marks(clock, reset, marks, borders, lanes=lanes, side=side),
        ram(clock, write, write_at, joined(sink.data), True, column, fetched, depth=line_cells),
        split(fetched, fetched_bins),
        delay(clock, line_ends, write, clocks=3),
        delay(clock, column, write_at, clocks=3),
        delay(clock, sink_marks, sink.marks, clocks=3),
    )
