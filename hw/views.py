"""The one path from the store to pixels and features, which the search and the aligned ear take in turn.

place -> warp -+-> band-pass -+-> gradient -> orientation -> normalize -> features     a search's view
               |              +-> queue -> tiles, for the core                         a tile
               +----------------> queue -> the picture, for the packet                 the reduced picture
"""

from myhdl import always, block

from auricle.golden import BINS, CELL
from auricle.golden.contract.formats import BAND, LOG, SAMPLE
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.views import MARGIN, MOST_SIDE
from auricle.hw.config import power_of_two
from auricle.hw.lib.credit import credit
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.records import Record, gather
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.skid import skid
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, TOP, VALID, Channel, Raster, connect, delay
from auricle.hw.stages.bandpass import BANDPASS_CLOCKS, bandpass
from auricle.hw.stages.levels import Square
from auricle.hw.stages.normalize import normalize
from auricle.hw.stages.orientation import SUM_BITS, orientation
from auricle.hw.stages.shapes import PICTURE, SEARCH, SIDE_BITS, VIEW_BITS, Features, Placement, Size, View
from auricle.hw.stages.sobel import gradient, gradients
from auricle.hw.stages.warp import PLACE_CLOCKS, WARP_CLOCKS, place, warp

UNDER_WAY = WARP_CLOCKS + BANDPASS_CLOCKS + 8  # at most: the pixels between the decision to warp a line and the queue
QUEUED = power_of_two(2 * PICTURE_SIDE + UNDER_WAY)
CELL_SHIFT = CELL.bit_length() - 1


class Pixel(Record):
    """A pixel of a tile, with the `outputs` that the core is to give for it; or, with none, of the picture."""

    def __init__(self) -> None:
        self.value, self.last, self.outputs = word(BAND.bits), bit(), word(3)


@block
def search_view(clock: Wire, pose: dict[str, Wire], pitch: Wire | int, rows: Wire, columns: Wire, out: Wire) -> Logic:
    """Give the `View` that has so many cells about a steady pose. Settles in 1 clock."""
    view, margins = View(), 2 * MARGIN

    @always(clock.posedge)
    def measure() -> None:
        view.width.next = (columns << CELL_SHIFT) + margins
        view.height.next = (rows << CELL_SHIFT) + margins
        view.back.next = (columns << CELL_SHIFT) + (margins - 1)
        view.up.next = (rows << CELL_SHIFT) + (margins - 1)

    return measure, connect(view.packed(**pose, across=pitch, down=pitch, kind=SEARCH, outputs=0), out)


@block
def views(
    clock: Wire, reset: Wire, requests: list[Channel], size: Size, square: Square, features: Features, pixels: Channel
) -> Logic:
    """Make each `View` that is asked for, a pixel a clock, with about 90 clocks between one and the next."""
    asked, view, placement = Channel(VIEW_BITS), View(), Placement()
    samples, logs, inside, band = Raster(1, SAMPLE.bits), Raster(1, LOG.bits), Raster(1, 1), Raster(1, BAND.bits)
    begun, busy, start, ended, room, queue_room, searching = (bit() for _ in range(7))
    margin_cells = 2 * MARGIN // CELL

    @always(clock.posedge)
    def step() -> None:
        begun.next = asked.valid and not busy and not reset
        busy.next = asked.valid and not asked.ready
        ended.next = logs.marks[VALID] and logs.marks[LAST] and logs.marks[BOTTOM]
        searching.next = view.kind == SEARCH
        room.next = features.room if searching else queue_room
        features.clear.next = begun
        features.rows.next = view.height[SIDE_BITS:CELL_SHIFT] - margin_cells
        features.columns.next = view.width[SIDE_BITS:CELL_SHIFT] - margin_cells

    return (
        gather(clock, reset, requests, asked),
        view.follow(asked.data),
        step,
        place(clock, view, placement),
        delay(clock, begun, start, clocks=PLACE_CLOCKS),
        warp(clock, reset, start, room, view, placement, size, square, samples, logs, inside),
        bandpass(clock, reset, logs, view.kind, band),
        delay(clock, ended, asked.ready, clocks=BANDPASS_CLOCKS),
        look(clock, reset, searching, band, inside, features),
        queue(clock, reset, view, samples, band, pixels, queue_room),
    )


@block
def look(clock: Wire, reset: Wire, searching: Wire, band: Raster, inside: Raster, features: Features) -> Logic:
    """Give the features of a search's view. Its outermost pixels serve only their neighbours' gradients."""
    source, (gx, gy), (inner_x, inner_y), cells = (
        Raster(1, BAND.bits),
        gradients(1),
        gradients(1),
        Raster(BINS, SUM_BITS),
    )
    depth, marks = power_of_two(MOST_SIDE), word(len(gx.marks))

    @always(clock.posedge)
    def trim() -> None:
        source.marks.next = band.marks
        source.marks.next[VALID] = band.marks[VALID] and searching
        source.data[0].next = band.data[0]
        marks.next = gx.marks
        inner_x.marks.next = 0
        inner_x.marks.next[VALID] = marks[VALID] and not (marks[FIRST] or marks[LAST] or marks[TOP] or marks[BOTTOM])
        inner_x.marks.next[LAST] = gx.marks[LAST]

    return (
        trim,
        gradient(clock, reset, source, gx, gy, depth=depth),
        _late(clock, gx, inner_x),
        _late(clock, gy, inner_y),
        orientation(clock, reset, inner_x, inner_y, cells, depth=depth),
        normalize(clock, reset, cells, inside, features),
    )


@block
def _late(clock: Wire, early: Raster, late: Raster) -> Logic:
    held = word(early.bits, signed=True)

    @always(clock.posedge)
    def hold() -> None:
        held.next = early.data[0]
        late.data[0].next = held

    return hold


@block
def queue(clock: Wire, reset: Wire, view: View, samples: Raster, band: Raster, pixels: Channel, room: Wire) -> Logic:
    """Queue a tile's or the picture's `Pixel`s. With `room`, one more line fits."""
    pixel, valid, give, tile, picture, top = Pixel(), bit(), bit(), bit(), bit(), SAMPLE.bits
    inlet, queued, whole = Channel.of(valid, bit(), pixel.packed()), Channel(len(pixels.data)), SAMPLE.fraction

    @always(clock.posedge)
    def enter() -> None:
        picture.next = view.kind == PICTURE
        tile.next = view.kind != PICTURE and view.kind != SEARCH
        valid.next = (picture and samples.marks[VALID]) or (tile and band.marks[VALID])
        pixel.value.next = samples.data[0][top:whole] if picture else band.data[0]
        pixel.last.next = band.marks[LAST] and band.marks[BOTTOM]
        pixel.outputs.next = view.outputs
        give.next = queued.valid and queued.ready

    return (
        enter,
        fifo(clock, reset, inlet, queued, depth=QUEUED),
        credit(clock, reset, valid, give, room, capacity=QUEUED, burst=PICTURE_SIDE + UNDER_WAY),
        skid(clock, reset, queued, pixels),
    )
