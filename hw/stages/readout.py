"""Writes a picture's packet, as golden/contract/readout.py lays it out."""

from myhdl import always, always_comb, block, modbv

from auricle.golden import Output
from auricle.golden.contract.formats import POSE, RECIPROCAL
from auricle.golden.contract.readout import HEADER, MAGIC, OUTPUT_BYTES, RECORD, WITH_PICTURE
from auricle.hw.describe import Parts
from auricle.hw.lib.arithmetic import product
from auricle.hw.lib.records import serialize
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.skid import skid
from auricle.hw.lib.stream import Channel, connect, joined, unjoin
from auricle.hw.lib.tables import lookup
from auricle.hw.ports import Axis, ReaderEvents
from auricle.hw.stages.cut import cut
from auricle.hw.stages.shapes import PICTURE, SIDE_BITS, Candidate, Size, View

HEAD, PIXELS, POSED, CHAINCODE, ORIENTATION, EQUALIZED, COUNT = range(7)  # the parts of a packet
PARTS = COUNT + 1
LENGTHS = (HEADER.itemsize, 0, RECORD.itemsize, *(OUTPUT_BYTES[output] for output in Output.ALL), 1)
PICTURE_BIT = WITH_PICTURE.bit_length() - 1
WHOLE_PIXELS = 256  # to an ear's height, in the view that copies the picture: its pitch is then exact


def _widened(value: Wire, bits: int) -> list[Wire]:
    """Return the parts of a wider word with the same value."""
    spare = bits - len(value)
    return [value, *([value(len(value) - 1)] * spare if value.min < 0 else ["0" * spare])]


@block
def readout(
    clock: Wire,
    reset: Wire,
    port_reset: Wire,
    contents: Wire,
    size: Size,
    start: Wire,
    detected: Channel,
    done: Wire,
    picture_view: Channel,
    tile_view: Channel,
    parts: Parts,
    port: Axis,
    events: ReaderEvents,
) -> Logic:
    """From `start`, ask for the views that the steady `contents` need, and send up to a byte a clock.

    A detection is taken when all its bytes have been. `done` says that no more will come.
    """
    ear, area, listed = Candidate(), word(2 * SIDE_BITS), word(2 * SIDE_BITS)
    fields = [f"{MAGIC:024b}", *_widened(contents, 8), *_widened(size.width, 16), *_widened(size.height, 16)]
    entries = [part for entry in (*ear.pose().values(), ear.score) for part in _widened(entry, 32)]
    header, record = Channel.of(bit(), bit(), joined(fields)), Channel.of(bit(), bit(), joined(entries))
    head_bytes, record_bytes, count = Channel(8), Channel(8), Channel(8)
    sources = [head_bytes, parts.picture, record_bytes, parts.chaincode, parts.orientation, parts.equalized, count]
    part, length, begin, ended = counter(COUNT), word(len(area)), bit(), bit()
    entered, deciding, skipped, waiting, over, blank = bit(), bit(), bit(), bit(), bit(), bit()
    merged, outlet = Channel(9), Channel.of(port.tvalid, port.tready, word(9))

    @always(clock.posedge)
    def step() -> None:
        blank.next = area == 0
        skipped.next = (
            (part == PIXELS and (blank or not contents[PICTURE_BIT]))
            or (part == CHAINCODE and not contents[0])
            or (part == ORIENTATION and not contents[1])
            or (part == EQUALIZED and not contents[2])
        )
        deciding.next = entered
        begin.next = deciding and not skipped
        header.valid.next = begin and part == HEAD
        record.valid.next = begin and part == POSED
        count.valid.next = True
        if picture_view.ready:
            picture_view.valid.next = False
        if begin and part == PIXELS:
            picture_view.valid.next = True

        entered.next = False
        detected.ready.next = False
        if done:
            over.next = True
        if start:
            part.next = HEAD
            entered.next = True
            over.next = False
            count.data.next = 0
        elif ended or (deciding and skipped):
            if part == PIXELS or part == EQUALIZED:
                waiting.next = True
                detected.ready.next = part == EQUALIZED
            elif part != COUNT:
                part.next = part + 1
                entered.next = True
        elif waiting and not detected.ready and (detected.valid or over):
            waiting.next = False
            entered.next = True
            part.next = COUNT
            if detected.valid:
                part.next = POSED
                count.data.next = count.data + 1
        events.sent.next = port.tvalid and port.tready and port.tlast
        events.found.next = port.tvalid and port.tready and port.tlast and count.data != 0
        if reset:
            entered.next = False
            waiting.next = False
            picture_view.valid.next = False

    @always_comb
    def measure() -> None:
        length.next = area if part == PIXELS else listed

    return (
        step,
        measure,
        ear.follow(detected.data),
        product(clock, size.width, size.height, area),
        lookup(clock, part, listed, values=LENGTHS),
        whole_picture(clock, size, picture_view.data),
        cut(clock, reset, record.valid, ear, contents, tile_view),
        serialize(clock, reset, header, head_bytes),
        serialize(clock, reset, record, record_bytes),
        copy(clock, reset, begin, part, length, sources, merged, ended),
        skid(clock, port_reset, merged, outlet),
        unjoin(outlet.data, [port.tdata, port.tlast]),
    )


@block
def whole_picture(clock: Wire, size: Size, out: Wire) -> Logic:
    """Give the `View` whose samples are the stored pixels."""
    view, ear, pitch = View(), WHOLE_PIXELS * POSE.one, RECIPROCAL.one // WHOLE_PIXELS
    pose = {"a": ear, "b": 0, "c": 0, "d": ear, "x": size.x, "y": size.y}

    @always(clock.posedge)
    def measure() -> None:
        view.back.next = size.width - 1
        view.up.next = size.height - 1

    sides = {"width": size.width, "height": size.height}
    return measure, connect(view.packed(**pose, **sides, across=pitch, down=pitch, kind=PICTURE, outputs=0), out)


@block
def copy(
    clock: Wire, reset: Wire, begin: Wire, part: Wire, length: Wire, sources: list[Channel], out: Channel, ended: Wire
) -> Logic:
    """From `begin`, pass on `length` bytes of one of the `sources`, and pulse `ended`. Bit 8 marks the COUNT."""
    valids, octets, size = joined([s.valid for s in sources]), joined([s.data for s in sources]), 8 * len(sources)
    turn, readies, left, final, moved = word(PARTS), word(PARTS), word(len(length)), bit(), bit()

    @always_comb
    def steer() -> None:
        rest = modbv(0)[size:]
        octet = modbv(0)[9:]
        rest[:] = octets
        for i in range(PARTS):
            readies.next[i] = turn[i] and out.ready
            if turn[i]:
                octet[:] = octet | rest[8:]
            rest[:] = rest >> 8
        octet[8] = turn[COUNT]
        out.data.next = octet
        out.valid.next = (valids & turn) != 0
        moved.next = (valids & turn) != 0 and out.ready

    @always(clock.posedge)
    def step() -> None:
        ended.next = moved and final
        if moved:
            left.next = left - 1
            final.next = left == 2
        if begin:
            for i in range(PARTS):
                turn.next[i] = part == i
            left.next = length
            final.next = length == 1
        if reset or (moved and final):
            turn.next = 0

    return steer, step, unjoin(readies, [source.ready for source in sources])
