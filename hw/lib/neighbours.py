"""What the one-bit stages share: a window, turned into a ring of neighbours."""

from myhdl import always_comb, block, concat

from auricle.hw.lib.signals import Logic, Wire
from auricle.hw.lib.window import Window

N, NE, E, SE, S, SW, W, NW = range(8)  # bits of a ring


@block
def neighbours(taps: Window, rings: list[Wire], *, plane: int = 0) -> Logic:
    """Gather bit `plane` of each lane's eight neighbours, clockwise from the north."""
    lanes = len(rings)

    @always_comb
    def gather() -> None:
        for i in range(lanes):
            rings[i].next = concat(
                taps.north[i][plane],
                taps.middle[i][plane],
                taps.south[i][plane],
                taps.south[i + 1][plane],
                taps.south[i + 2][plane],
                taps.middle[i + 2][plane],
                taps.north[i + 2][plane],
                taps.north[i + 1][plane],
            )

    return gather
