"""Removes the edges that banding itself makes: those that touch a pixel outside the band."""

from myhdl import always, block

from auricle.golden import Config
from auricle.hw.config import power_of_two
from auricle.hw.lib.neighbours import neighbours
from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word, words
from auricle.hw.lib.stream import MARKS, VALID, Raster, delay, joined
from auricle.hw.lib.window import Window, window

EDGE, OUTSIDE = 0, 1  # bits of a sample in the window
LEAD_LINES, LEAD_CLOCKS = 6, 48  # at least what `inside` is ahead by, from the latencies of smooth to bridge


@block
def seams(
    clock: Wire, reset: Wire, edges: Raster, inside: Raster, sink: Raster, *, depth: int, config: Config
) -> Logic:
    """Edges in and out; `inside` may run ahead of them. Latency: one line and 9 clocks, or 1 if seams are kept."""
    lanes = edges.lanes
    if config.seams == "keep":

        @always(clock.posedge)
        def copy() -> None:
            sink.marks.next = edges.marks
            for i in range(lanes):
                sink.data[i].next = edges.data[i]

        return copy

    both = Raster(lanes, 2)
    taps, outside_around = Window(both), words(lanes, 8)

    @always(clock.posedge)
    def remove() -> None:
        for i in range(lanes):
            sink.data[i].next = taps.middle[i + 1][EDGE] and not taps.middle[i + 1][OUTSIDE] and outside_around[i] == 0

    return (
        remove,
        rejoin(clock, reset, edges, inside, both, depth=power_of_two(LEAD_LINES * depth + LEAD_CLOCKS)),
        window(clock, reset, both, taps, depth=depth),
        neighbours(taps, outside_around, plane=OUTSIDE),
        delay(clock, taps.marks, sink.marks, clocks=1),
    )


@block
def rejoin(clock: Wire, reset: Wire, edges: Raster, inside: Raster, both: Raster, *, depth: int) -> Logic:
    """Queue each beat of `inside` until the same beat of `edges` comes. Latency 5."""
    lanes = edges.lanes
    write, read = bit(), bit()
    write_at, read_at = counter(depth - 1), counter(depth - 1)
    arriving, fetched, mask, late_edges = word(lanes), word(lanes), word(lanes), word(lanes)
    marks = word(MARKS)

    @always(clock.posedge)
    def pair() -> None:
        write.next = inside.marks[VALID]
        read.next = marks[VALID]
        mask.next = fetched
        for i in range(lanes):
            both.data[i].next[EDGE] = late_edges[i]
            both.data[i].next[OUTSIDE] = not mask[i]
        if write:
            write_at.next = write_at + 1
        if read:
            read_at.next = read_at + 1
        if reset:
            write_at.next = 0
            read_at.next = 0

    return (
        pair,
        delay(clock, joined(inside.data), arriving, clocks=1),
        ram(clock, write, write_at, arriving, read, read_at, fetched, depth=depth),
        delay(clock, joined(edges.data), late_edges, clocks=4),
        delay(clock, edges.marks, marks, clocks=1),
        delay(clock, marks, both.marks, clocks=4),
    )
