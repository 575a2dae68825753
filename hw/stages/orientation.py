"""Histograms the gradient in each cell, over 8 signed directions."""

from myhdl import always, block, concat, modbv

from auricle.golden import BINS, CELL
from auricle.hw.lib.signals import Logic, Wire, words
from auricle.hw.lib.stream import Raster, delay
from auricle.hw.stages.cells import cells
from auricle.hw.stages.sobel import absolute

SUM_BITS = 16  # 64 pixels of up to 1020


@block
def orientation(
    clock: Wire, reset: Wire, gx: Raster, gy: Raster, sink: Raster, *, depth: int, side: int = CELL
) -> Logic:
    """Split each gradient onto the axis and the diagonal that it lies between. Latency: 4 clocks and that of `cells`.

    The axis gets ||gx| - |gy||, and the diagonal min(|gx|, |gy|).
    """
    lanes = gx.lanes
    x, y, left, up = words(lanes, 10), words(lanes, 10), words(lanes, 1), words(lanes, 1)
    excess, x_1, y_1 = words(lanes, 11, signed=True), words(lanes, 10), words(lanes, 10)  # a suffix counts clocks
    signs_1, signs_2 = words(lanes, 2), words(lanes, 2)
    axial, steep, diagonal = words(lanes, 10), words(lanes, 1), words(lanes, 10)
    votes = Raster(BINS * lanes, 10)

    @always(clock.posedge)
    def vote() -> None:
        axis = modbv(0)[2:]  # quarter turns from +x towards +y
        quadrant = modbv(0)[2:]
        for i in range(lanes):
            excess[i].next = x[i] - y[i]
            x_1[i].next = x[i]
            y_1[i].next = y[i]
            signs_1[i].next = concat(up[i], left[i])

            diagonal[i].next = y_1[i]
            if excess[i][10]:
                diagonal[i].next = x_1[i]
            signs_2[i].next = signs_1[i]

            axis[:] = concat(signs_2[i][0], False)
            if steep[i]:
                axis[:] = concat(signs_2[i][1], True)
            quadrant[:] = concat(signs_2[i][1], signs_2[i][1] != signs_2[i][0])
            for turn in range(4):
                votes.data[2 * turn * lanes + i].next = 0
                votes.data[(2 * turn + 1) * lanes + i].next = 0
                if axis == turn:
                    votes.data[2 * turn * lanes + i].next = axial[i]
                if quadrant == turn:
                    votes.data[(2 * turn + 1) * lanes + i].next = diagonal[i]

    return (
        vote,
        absolute(clock, gx.data, x, left),
        absolute(clock, gy.data, y, up),
        absolute(clock, excess, axial, steep),
        delay(clock, gx.marks, votes.marks, clocks=4),
        cells(clock, reset, votes, sink, depth=depth, side=side),
    )
