"""Cuts the aligned ear into tiles for the core. Each is warped on its own, with the margin that its band loses."""

from itertools import product as combinations

from myhdl import Signal, always, always_comb, block, enum

from auricle.golden import Output
from auricle.golden.contract.detections import (
    BROAD,
    FINE,
    PITCH,
    TILE_COLUMNS,
    TILE_HEIGHT,
    TILE_ROWS,
    TILE_WIDTH,
    TILES,
    VIEW_HEIGHT,
    VIEW_WIDTH,
)
from auricle.golden.reader import CUTS
from auricle.golden.stages.bandpass import BROAD_MARGIN, FINE_MARGIN
from auricle.golden.views import ACROSS, DOWN
from auricle.hw.lib.signals import Logic, Wire, bit, counter
from auricle.hw.lib.stream import Channel, connect
from auricle.hw.lib.tables import lookup
from auricle.hw.stages.shapes import BROAD_TILE, FINE_TILE, Candidate, View

BANDS = {FINE: (FINE_TILE, FINE_MARGIN), BROAD: (BROAD_TILE, BROAD_MARGIN)}


def _tile(output: Output, band: int, down: int, right: int) -> dict[str, int]:
    """Return the fields of the `View` of a tile that starts so many pixels into the aligned ear."""
    kind, margin = BANDS[band]
    sizes = {"width": TILE_WIDTH + 2 * margin, "height": TILE_HEIGHT + 2 * margin}
    reaches = {"back": VIEW_WIDTH - 1 + 2 * (margin - right), "up": VIEW_HEIGHT - 1 + 2 * (margin - down)}
    return {**sizes, **reaches, "kind": kind, "outputs": output.value}


TILE_VIEWS = [
    _tile(output, band, down + row * TILE_ROWS * PITCH, right + column * TILE_COLUMNS * PITCH)
    for output in Output.ALL
    for (band, down, right), row, column in combinations(CUTS[output], range(TILES), range(TILES))
]
"""In the packet's order."""


@block
def cut(clock: Wire, reset: Wire, start: Wire, ear: Candidate, outputs: Wire, request: Channel) -> Logic:
    """From `start`, ask for the view of each tile of a steady `ear` that the steady `outputs` need."""
    states = enum("IDLE", "FETCH", "JUDGE", "ASK", encoding="one_hot")
    state, view, index, wanted, last = Signal(states.IDLE), View(), counter(len(TILE_VIEWS)), bit(), len(TILE_VIEWS)

    @always_comb
    def decode() -> None:
        wanted.next = (view.outputs & outputs[3:]) != 0

    @always(clock.posedge)
    def step() -> None:
        if state == states.FETCH:
            state.next = states.JUDGE
            if index == last:
                state.next = states.IDLE
        elif state == states.JUDGE:
            request.valid.next = wanted
            state.next = states.ASK
        elif state == states.ASK and (request.ready or not request.valid):
            request.valid.next = False
            index.next = index + 1
            state.next = states.FETCH
        if start:
            index.next = 0
            state.next = states.FETCH
        if reset:
            request.valid.next = False
            state.next = states.IDLE

    return (
        decode,
        step,
        [lookup(clock, index, getattr(view, key), values=[tile[key] for tile in TILE_VIEWS]) for key in TILE_VIEWS[0]],
        connect(view.packed(**ear.pose(), across=ACROSS, down=DOWN), request.data),
    )
