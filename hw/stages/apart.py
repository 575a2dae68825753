"""Each of the reader's stages apart, as a Verilog module, for benches and area budgets.

A stage puts its signals into `inlet` and `outlet`, which become the ports. A result counts when `outlet_valid`, and
waits for `outlet_ready` if there is one. A stage with several streams of results has `outlet_NAME_valid` and so on for
each. Some stages bring the neighbour without which they show nothing.
"""

from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from myhdl import always, always_comb, block

from auricle.golden import BINS
from auricle.golden.contract.formats import BAND, LOG, SAMPLE
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.stages.choose import SLOTS
from auricle.golden.stages.reduce import MOST_FACTOR
from auricle.hw.config import ReaderConfig
from auricle.hw.describe import Parts
from auricle.hw.lib.records import branch
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import VALID, Channel, Raster, connect, delay, field, joined, split, unjoin
from auricle.hw.locate import TAKEN, Progress, schedule
from auricle.hw.ports import Axis, ReaderEvents, ReaderSettings, reader_streams
from auricle.hw.stages.bandpass import bandpass
from auricle.hw.stages.capture import Job, capture, reduced_size
from auricle.hw.stages.choose import choose, detect, insert
from auricle.hw.stages.correlate import Load, correlate
from auricle.hw.stages.cut import cut
from auricle.hw.stages.levels import READ_CLOCKS, Square, levels
from auricle.hw.stages.normalize import normalize
from auricle.hw.stages.orientation import SUM_BITS
from auricle.hw.stages.overlap import overlap
from auricle.hw.stages.readout import readout
from auricle.hw.stages.reduce import reduce
from auricle.hw.stages.refine import refine
from auricle.hw.stages.shapes import (
    CANDIDATE_BITS,
    POSE_FIELDS,
    VIEW_BITS,
    Candidate,
    Features,
    Orders,
    Pairs,
    Placement,
    Size,
    Sums,
    View,
)
from auricle.hw.stages.slide import frame, slide
from auricle.hw.stages.warp import WARP_CLOCKS, place, warp
from auricle.hw.tools.verilog import convert
from auricle.hw.views import Pixel, views

Side = Any
"""A namespace of ports."""
CAPTURES = {"capture": ReaderConfig(), "capture_dma": ReaderConfig(1, "packet", "yuyv")}
"""Between them, these builds have each choice of input."""


def _expose(side: Side, bundle: object, *names: str) -> Any:
    """Make ports of a bundle's signals, or of the named ones, and return it."""
    for name in names or vars(bundle):
        setattr(side, name, getattr(bundle, name))
    return bundle


def _stream(outlet: Side, name: str, valid: Wire, **ports: Wire) -> None:
    """Make the ports of one of several streams."""
    for port, signal in {"valid": valid, **ports}.items():
        setattr(outlet, f"{name}_{port}", signal)


@block
def _pulses(outlet: Side, name: str, pulses: dict[str, Wire], **ports: Wire) -> Logic:
    """Make a stream that has a result whenever one of the `pulses` is high."""
    valid, together = bit(), joined(list(pulses.values()))
    _stream(outlet, name, valid, **pulses, **ports)

    @always_comb
    def either() -> None:
        valid.next = together != 0

    return either


@block
def _asked(outlet: Side, name: str, request: Channel) -> Logic:
    view = View()
    _stream(outlet, name, request.valid, ready=request.ready, **vars(view))
    return view.follow(request.data)


@block
def _raster(side: Side, raster: Raster, *, entering: bool) -> Logic:
    side.value = word(raster.bits)
    if entering:
        side.marks = word(len(raster.marks))
        return connect(side.marks, raster.marks), split(side.value, raster.data)
    side.valid = bit()
    return connect(joined(raster.data), side.value), field(raster.marks, side.valid, VALID)


@block
def _candidates(side: Side, channel: Channel, *, entering: bool) -> Logic:
    ear = _expose(side, Candidate())
    _expose(side, channel, "valid", "ready")
    return connect(ear.packed(), channel.data) if entering else ear.follow(channel.data)


@block
def capture_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side, *, build: ReaderConfig) -> Logic:
    """The `job` is given when its packet has been `sent`, since it must last until then."""
    (port, _), events, job, size, pairs = reader_streams(build), ReaderEvents(), Job(), Size(), Pairs()
    inlet.valid, inlet.ready, inlet.sent = port.tvalid, port.tready, events.sent
    _expose(inlet, port, *(name for name in vars(port) if name not in ("tvalid", "tready")))
    settings = _expose(inlet, ReaderSettings(), "width", "height", "low", "high", "outputs")
    first, factor, sent = bit(), counter(MOST_FACTOR), bit()
    marks = {"has_right": pairs.has_right, "first": first, "last": pairs.last}
    _stream(outlet, "pairs", pairs.has_left, left=pairs.left, right=pairs.right, **marks, factor=factor)
    _stream(outlet, "job", sent, **vars(job), **{f"reduced_{name}": wire for name, wire in vars(size).items()})

    @always(clock.posedge)
    def mark() -> None:
        first.next = pairs.start or (first and not pairs.has_left)
        factor.next = job.factor

    return (
        mark,
        connect(events.sent, sent),
        capture(clock, reset, port, settings, events, job, pairs, build=build),
        reduced_size(clock, job, size),
        _pulses(outlet, "events", {"accepted": events.accepted, "dropped": events.dropped}, cause=events.cause),
    )


@block
def reduce_apart(clock: Wire, _: Wire, inlet: Side, outlet: Side) -> Logic:
    inlet.factor, sink = counter(MOST_FACTOR), _expose(outlet, Pairs(), "left", "right", "has_right")
    outlet.valid = sink.has_left
    return reduce(clock, _expose(inlet, Pairs()), inlet.factor, sink, width=PICTURE_SIDE)


@block
def levels_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    square, inlet.asked, outlet.valid = _expose(inlet, Square(), "x", "y", "level"), bit(), bit()
    _expose(outlet, square, "even_even", "even_odd", "odd_even", "odd_odd")
    store = levels(clock, reset, _expose(inlet, Pairs()), square)
    return store, delay(clock, inlet.asked, outlet.valid, clocks=READ_CLOCKS)


@block
def warp_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    view, size, square, placement = View(), Size(), Square(), Placement()
    _expose(inlet, view, *view.pose(), "across", "down", "back", "up", "width", "height")
    inlet.picture_width, inlet.picture_height, inlet.begin_view, inlet.room = size.width, size.height, bit(), bit()
    logs, inside, outlet.inside_picture = Raster(1, LOG.bits), Raster(1, 1), word(1)
    samples = Raster(1, SAMPLE.bits)
    return (
        levels(clock, reset, _expose(inlet, Pairs()), square),
        place(clock, view, placement),
        warp(clock, reset, inlet.begin_view, inlet.room, view, placement, size, square, samples, logs, inside),
        delay(clock, inside.data[0], outlet.inside_picture, clocks=WARP_CLOCKS - 2),
        _raster(outlet, logs, entering=False),
    )


@block
def bandpass_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    source, sink, inlet.kind = Raster(1, LOG.bits), Raster(1, BAND.bits), View().kind
    ports = _raster(inlet, source, entering=True), _raster(outlet, sink, entering=False)
    return ports, bandpass(clock, reset, source, inlet.kind, sink)


@block
def normalize_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    cells, inside, features = Raster(BINS, SUM_BITS), Raster(1, 1), Features()
    inlet.sums, inlet.cell_marks = word(BINS * SUM_BITS), cells.marks
    _expose(outlet, _expose(inlet, features, "clear", "rows", "columns"), "valid", "value")
    ports = _raster(inlet, inside, entering=True), split(inlet.sums, cells.data)
    return ports, normalize(clock, reset, cells, inside, features)


@block
def views_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    size, square, features, pixel, pixels = Size(), Square(), Features(), Pixel(), Channel(Pixel().bits())
    request = _expose(inlet, Channel.of(bit(), bit(), _expose(inlet, View()).packed()), "valid", "ready")
    inlet.picture_width, inlet.picture_height, inlet.room = size.width, size.height, features.room
    _stream(outlet, "pixels", pixels.valid, ready=pixels.ready, **vars(pixel))
    _stream(outlet, "features", features.valid, value=features.value)
    _stream(outlet, "cleared", features.clear, rows=features.rows, columns=features.columns)
    return (
        levels(clock, reset, _expose(inlet, Pairs()), square),
        views(clock, reset, [request], size, square, features, pixels),
        pixel.follow(pixels.data),
    )


@block
def _filters(clock: Wire, reset: Wire, inlet: Side, orders: Orders, walked: Wire, here: Sums, beside: Sums) -> Logic:
    """Take features as they fit, and writes to the filters."""
    features, load = Features(), Load()
    inlet.clear, inlet.view_columns, inlet.feature = features.clear, features.columns, features.value
    inlet.valid, inlet.ready = bit(), features.room
    inlet.load, inlet.load_at, inlet.weights = load.parts()

    @always_comb
    def take() -> None:
        features.valid.next = inlet.valid and inlet.ready

    return take, correlate(clock, reset, features, orders, load, walked, here, beside)


@block
def correlate_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    here, beside = _expose(outlet, Sums()), Sums()
    outlet.beside = beside.value
    return _filters(clock, reset, inlet, _expose(inlet, Orders()), bit(), here, beside)


@block
def slide_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    view, proposed, ranked = Channel(VIEW_BITS), Channel(CANDIDATE_BITS), Channel(CANDIDATE_BITS)
    orders, walked, done, sums, size = Orders(), bit(), bit(), (Sums(), Sums()), _expose(inlet, Size())
    inlet.start, inlet.scale = bit(), Progress().scale
    return (
        slide(clock, reset, size, inlet.start, inlet.scale, view, orders, walked, *sums, proposed, done),
        delay(clock, view.valid, view.ready, clocks=1),
        _filters(clock, reset, inlet, orders, walked, *sums),
        insert(clock, reset, proposed, done, ranked, bit(), word(CANDIDATE_BITS), slots=SLOTS),
        _candidates(outlet, ranked, entering=False),
    )


@block
def frame_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    size, proposed, inlet.start = _expose(inlet, Size(), "width", "height", "longer"), Channel(CANDIDATE_BITS), bit()
    return frame(clock, reset, size, inlet.start, proposed, bit()), _candidates(outlet, proposed, entering=False)


@block
def choose_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    (offered, ranked, chosen), drained = (Channel(CANDIDATE_BITS) for _ in range(3)), bit()
    inlet.drain, inlet.most = bit(), counter(max(TAKEN))
    return (
        _candidates(inlet, offered, entering=True),
        insert(clock, reset, offered, inlet.drain, ranked, drained, word(CANDIDATE_BITS), slots=SLOTS),
        choose(clock, reset, ranked, drained, inlet.most, chosen, bit(), slots=max(TAKEN)),
        _candidates(outlet, chosen, entering=False),
    )


@block
def detect_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    chosen, inlet.done = Channel(CANDIDATE_BITS), bit()
    detected = branch(chosen)
    ports = _candidates(inlet, chosen, entering=True), _candidates(outlet, detected, entering=False)
    return ports, detect(clock, reset, chosen, inlet.done, detected)


@block
def refine_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    ear, view, refined = _expose(inlet, Candidate()), Channel(VIEW_BITS), Channel(CANDIDATE_BITS)
    chosen, orders, walked, here = Channel.of(bit(), bit(), ear.packed()), Orders(), bit(), Sums()
    inlet.start, inlet.turn = bit(), Progress().turn

    @always(clock.posedge)
    def offer() -> None:
        chosen.valid.next = inlet.start or (chosen.valid and not chosen.ready and not reset)
        view.ready.next = view.valid

    return (
        offer,
        refine(clock, reset, inlet.turn, chosen, view, orders, walked, here, refined),
        _filters(clock, reset, inlet, orders, walked, here, Sums()),
        _candidates(outlet, refined, entering=False),
    )


@block
def schedule_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    """The `state` is given as each step ends, since it must last until then."""
    size, best = _expose(inlet, Size(), "width", "height", "longer"), _expose(inlet, Candidate())
    at, inlet.start, ended = _expose(inlet, Progress(), "framed", "slid", "listed"), bit(), bit()
    _stream(outlet, "state", ended, scale=at.scale, turn=at.turn, sliding=at.sliding, last=at.last_round, end=at.final)

    @always_comb
    def end() -> None:
        ended.next = at.framed or at.slid or at.listed

    orders = {"frame": at.frame, "slide": at.slide, "rank": at.rank, "conclude": at.conclude}
    return end, schedule(clock, reset, inlet.start, size, best.packed(), at), _pulses(outlet, "orders", orders)


@block
def cut_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    ear, request = _expose(inlet, Candidate(), *POSE_FIELDS), Channel(VIEW_BITS)
    inlet.start, inlet.outputs = bit(), Job().contents
    return cut(clock, reset, inlet.start, ear, inlet.outputs, request), _asked(outlet, "tiles", request)


@block
def overlap_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    return overlap(clock, reset, _expose(inlet, Channel(BINS * SUM_BITS)), _expose(outlet, Channel(8)))


@block
def readout_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    """The inlet's bytes go to the one of the `Parts` whose bit `part` has. If `eager`, the others offer wrong ones."""
    size, ear = Size(), _expose(inlet, Candidate())
    inlet.width, inlet.height, inlet.middle_x, inlet.middle_y = size.width, size.height, size.x, size.y
    inlet.contents, inlet.start, inlet.detected, inlet.done = Job().contents, bit(), bit(), bit()
    source, parts, port, events = _expose(inlet, Channel(8)), Parts(), Axis(8), ReaderEvents()
    detected, asked = Channel.of(bit(), bit(), ear.packed()), (Channel(VIEW_BITS), Channel(VIEW_BITS))
    channels = list(vars(parts).values())
    count, readies = len(channels), joined([channel.ready for channel in channels])
    inlet.part, inlet.eager, valids, octets = word(count), bit(), word(count), word(8 * count)
    _stream(outlet, "packet", port.tvalid, ready=port.tready, data=port.tdata, last=port.tlast)

    @always_comb
    def deal() -> None:
        source.ready.next = readies != 0
        for i in range(count):
            valids.next[i] = source.valid and (inlet.part[i] or inlet.eager)
            for k in range(8):
                octets.next[8 * i + k] = source.data[k] == inlet.part[i]

    @always(clock.posedge)
    def offer() -> None:
        detected.valid.next = inlet.detected or (detected.valid and not detected.ready and not reset)

    packet = inlet.contents, size, inlet.start, detected, inlet.done, *asked, parts
    return (
        deal,
        offer,
        unjoin(valids, [channel.valid for channel in channels]),
        unjoin(octets, [channel.data for channel in channels]),
        readout(clock, reset, reset, *packet, port, events),
        [_asked(outlet, *named) for named in zip(("picture", "tiles"), asked, strict=True)],
        _pulses(outlet, "events", {"taken": detected.ready, "sent": events.sent, "found": events.found}),
    )


STAGES = {
    **{name: partial(capture_apart, build=build) for name, build in CAPTURES.items()},
    "reduce": reduce_apart,
    "levels": levels_apart,
    "warp": warp_apart,
    "bandpass": bandpass_apart,
    "normalize": normalize_apart,
    "views": views_apart,
    "correlate": correlate_apart,
    "frame": frame_apart,
    "slide": slide_apart,
    "choose": choose_apart,
    "refine": refine_apart,
    "detect": detect_apart,
    "schedule": schedule_apart,
    "cut": cut_apart,
    "overlap": overlap_apart,
    "readout": readout_apart,
}


@block
def apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side, *, stage: str) -> Logic:
    """One stage of Auricle's reader."""
    return STAGES[stage](clock, reset, inlet, outlet)


def apart_top(stage: str) -> Logic:
    return apart(bit(), bit(), SimpleNamespace(), SimpleNamespace(), stage=stage)


def apart_verilog(stage: str) -> Path:
    """Return the cached file that holds one stage as the module `auricle_<stage>`."""
    return convert(apart_top, stage, name=f"auricle_{stage}")
