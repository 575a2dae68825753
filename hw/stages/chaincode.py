"""Counts the Freeman codes of the contours in each cell, without tracing them.

Whether a contour steps from a pixel in a given direction depends on that pixel's neighbours alone.
"""

from myhdl import always, block, modbv

from auricle.golden import BINS
from auricle.hw.lib.neighbours import NE, NW, SE, SW, E, N, S, W, neighbours
from auricle.hw.lib.signals import Logic, Wire, word, words
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, MARKS, TOP, Raster, delay
from auricle.hw.lib.window import Window, window
from auricle.hw.stages.cells import cell_marks, cells

COUNT_BITS = 5  # a bin reaches 28

# The neighbours that remain at each side of a cell.
AT_TOP, AT_BOTTOM, AT_LEFT, AT_RIGHT = (
    255 - (1 << a) - (1 << b) - (1 << c) for a, b, c in ((NW, N, NE), (SW, S, SE), (NW, W, SW), (NE, E, SE))
)


@block
def chaincode(clock: Wire, reset: Wire, source: Raster, sink: Raster, *, depth: int) -> Logic:
    """Edges in, 8 bins of COUNT_BITS out. Latency: one line, 5 clocks, and that of `cells`."""
    lanes = source.lanes
    rightmost = lanes - 1
    taps, around, borders = Window(source), words(lanes, 8), word(MARKS)
    rings, centres = words(lanes, 8), words(lanes, 1)
    steps = Raster(BINS * lanes, 1)

    @always(clock.posedge)
    def vote() -> None:
        ring = modbv(0)[8:]
        for i in range(lanes):
            ring[:] = around[i]
            if borders[TOP]:
                ring[:] = ring & AT_TOP
            if borders[BOTTOM]:
                ring[:] = ring & AT_BOTTOM
            if borders[FIRST] and i == 0:
                ring[:] = ring & AT_LEFT
            if borders[LAST] and i == rightmost:
                ring[:] = ring & AT_RIGHT
            rings[i].next = ring
            centres[i].next = taps.middle[i + 1]

            ring[:] = rings[i]
            edge_here = bool(centres[i])
            steps.data[i].next = edge_here and ring[E] and not ring[SE] and not ring[S]
            steps.data[lanes + i].next = edge_here and ring[NE] and not ring[E]
            steps.data[2 * lanes + i].next = edge_here and ring[N] and not ring[NE] and not ring[E]
            steps.data[3 * lanes + i].next = edge_here and ring[NW] and not ring[N]
            steps.data[4 * lanes + i].next = edge_here and ring[W] and not ring[NW] and not ring[N]
            steps.data[5 * lanes + i].next = edge_here and ring[SW] and not ring[W]
            steps.data[6 * lanes + i].next = edge_here and ring[S] and not ring[SW] and not ring[W]
            steps.data[7 * lanes + i].next = edge_here and ring[SE] and not ring[S]

    return (
        vote,
        window(clock, reset, source, taps, depth=depth),
        neighbours(taps, around),
        cell_marks(clock, reset, taps.marks, borders, lanes=lanes),
        delay(clock, taps.marks, steps.marks, clocks=2),
        cells(clock, reset, steps, sink, depth=depth),
    )
