"""The three output ports: a FIFO each, and the credit that keeps them from overflowing."""

from myhdl import always, always_comb, block, concat, modbv

from auricle.golden import CELL
from auricle.hw.config import CoreConfig
from auricle.hw.lib.credit import credit
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, MARKS, TOP, VALID, Channel, Raster, field, joined
from auricle.hw.ports import CHAINCODE, EQUALIZED, ORIENTATION, Axis
from auricle.hw.stages.cells import cell_marks
from auricle.hw.stages.replay import Pace

UNSEEN_BEATS = 16  # at most: those between the decision to issue a line and their effect on `room`


@block
def outputs(
    clock: Wire,
    reset: Wire,
    rasters: list[Raster | None],
    ports: list[Axis],
    enables: Wire,
    pace: Pace,
    *,
    build: CoreConfig,
) -> Logic:
    """Send the enabled rasters to their ports, both in the order of the bits of `enables`.

    A place is reserved as the equalised pixels pass: for each beat, and for each cell as its last pixel does.
    The port of a raster that is None stays silent.
    """
    longest, *_, pixels = (raster for raster in rasters if raster)
    code_due, orientation_due, pixel_due = bit(), bit(), bit()
    code_room, orientation_room, pixel_room = bit(), bit(), bit()
    side = build.orientation_side
    pixel_sizes = {"depth": build.pixel_fifo_depth, "burst": build.line_beats + UNSEEN_BEATS}
    branches = (
        (CHAINCODE, code_due, code_room, {"depth": build.cell_fifo_depth(), "burst": build.max_width // CELL}),
        (
            ORIENTATION,
            orientation_due,
            orientation_room,
            {"depth": build.cell_fifo_depth(side), "burst": build.max_width // side},
        ),
        (EQUALIZED, pixel_due, pixel_room, pixel_sizes),
    )

    @always(clock.posedge)
    def report() -> None:
        pixel_due.next = pixels.marks[VALID]
        pace.room.next = code_room and orientation_room and pixel_room
        pace.finished.next = longest.marks[VALID] and longest.marks[LAST] and longest.marks[BOTTOM]

    return (
        report,
        cell_ends(clock, reset, pixels, code_due, side=CELL),
        cell_ends(clock, reset, pixels, orientation_due, side=side),
        [
            output(clock, reset, rasters[k], ports[k], enables(k), due, room, **sizes)
            if rasters[k]
            else silent(clock, ports[k], room)
            for k, due, room, sizes in branches
        ],
    )


@block
def cell_ends(clock: Wire, reset: Wire, pixels: Raster, ended: Wire, *, side: int) -> Logic:
    """Pulse a clock after each cell's last pixel."""
    borders = word(MARKS)

    @always(clock.posedge)
    def report() -> None:
        ended.next = borders[VALID] and borders[LAST] and borders[BOTTOM]

    return report, cell_marks(clock, reset, pixels.marks, borders, lanes=pixels.lanes, side=side)


@block
def silent(clock: Wire, port: Axis, room: Wire) -> Logic:
    @always(clock.posedge)
    def rest() -> None:
        port.tvalid.next = False
        port.tdata.next = 0
        port.tlast.next = False
        room.next = True

    return rest


@block
def output(
    clock: Wire, reset: Wire, source: Raster, port: Axis, enable: Wire, due: Wire, room: Wire, *, depth: int, burst: int
) -> Logic:
    """Send each frame as one packet, with its samples padded to fill `tdata`. Latency 4.

    A port with `tuser` carries video instead: `tuser` on a frame's first beat, and `tlast` on each line's last.
    """
    video = hasattr(port, "tuser")
    lanes, bits = source.lanes, source.bits
    size = lanes * bits
    beat = joined(source.data)
    top = size + 1 + video
    inlet = Channel(top)
    outlet = Channel.of(port.tvalid, port.tready, word(top))
    samples = [outlet.data(bits * (i + 1), bits * i) for i in range(lanes)]
    padding = len(port.tdata) // lanes - bits
    padded = joined([part for sample in samples for part in ([sample, "0" * padding] if padding else [sample])])
    enabled, take, give = bit(), bit(), bit()

    @always(clock.posedge)
    def enter() -> None:
        enabled.next = enable
        inlet.valid.next = source.marks[VALID] and enabled
        marked = modbv(0)[size + 2 :]
        marked[:] = concat(
            source.marks[FIRST] and source.marks[TOP], source.marks[LAST] and (video or source.marks[BOTTOM]), beat
        )
        inlet.data.next = marked[top:]
        take.next = due and enabled
        give.next = port.tvalid and port.tready

    @always_comb
    def leave() -> None:
        port.tdata.next = padded
        port.tlast.next = outlet.data[size]

    return (
        enter,
        leave,
        field(outlet.data, port.tuser, size + 1) if video else [],
        fifo(clock, reset, inlet, outlet, depth=depth),
        credit(clock, reset, take, give, room, capacity=depth, burst=burst),
    )
