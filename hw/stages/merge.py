"""The union of every band's edges."""

from myhdl import always, block, modbv

from auricle.hw.lib.signals import Logic, Wire, word
from auricle.hw.lib.stream import Raster, delay, joined


@block
def merge(clock: Wire, bands: list[Raster], sink: Raster) -> Logic:
    """The bands run in step. Latency 2, of which one clock is for the distance between them."""
    lanes, count = sink.lanes, len(bands)
    edges = word(count * lanes)
    size = len(edges) + 1

    @always(clock.posedge)
    def unite() -> None:
        either = modbv(0)[lanes:]
        rest = modbv(0)[size:]
        rest[:] = edges
        for _ in range(count):
            either[:] = either | rest[lanes:]
            rest[:] = rest >> lanes
        for i in range(lanes):
            sink.data[i].next = either[i]

    return (
        unite,
        delay(clock, joined([sample for edge_map in bands for sample in edge_map.data]), edges, clocks=1),
        delay(clock, bands[0].marks, sink.marks, clocks=2),
    )
