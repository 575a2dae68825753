"""Each of the reader's stages apart, as a Verilog module, for benches and area budgets.

A stage puts its signals into `inlet` and `outlet`, which become the ports. A result counts when `outlet_valid`, and
waits for `outlet_ready` if there is one. Some stages bring the neighbour without which they show nothing.
"""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

from myhdl import always, always_comb, block

from auricle.golden import BINS
from auricle.golden.contract.formats import BAND, LOG, SAMPLE
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.stages.choose import SLOTS
from auricle.golden.stages.reduce import MOST_FACTOR
from auricle.hw.lib.records import branch
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import VALID, Channel, Raster, connect, delay, field, joined, split
from auricle.hw.locate import TAKEN, Progress
from auricle.hw.stages.bandpass import bandpass
from auricle.hw.stages.choose import choose, detect, insert
from auricle.hw.stages.correlate import Load, correlate
from auricle.hw.stages.levels import READ_CLOCKS, Square, levels
from auricle.hw.stages.normalize import normalize
from auricle.hw.stages.orientation import SUM_BITS
from auricle.hw.stages.overlap import overlap
from auricle.hw.stages.reduce import reduce
from auricle.hw.stages.refine import refine
from auricle.hw.stages.shapes import (
    CANDIDATE_BITS,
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

Side = Any
"""A namespace of ports."""


def _expose(side: Side, bundle: object, *names: str) -> Any:
    """Make ports of a bundle's signals, or of the named ones, and return it."""
    for name in names or vars(bundle):
        setattr(side, name, getattr(bundle, name))
    return bundle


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
def overlap_apart(clock: Wire, reset: Wire, inlet: Side, outlet: Side) -> Logic:
    return overlap(clock, reset, _expose(inlet, Channel(BINS * SUM_BITS)), _expose(outlet, Channel(8)))


STAGES = {
    "reduce": reduce_apart,
    "levels": levels_apart,
    "warp": warp_apart,
    "bandpass": bandpass_apart,
    "normalize": normalize_apart,
    "correlate": correlate_apart,
    "frame": frame_apart,
    "slide": slide_apart,
    "choose": choose_apart,
    "refine": refine_apart,
    "detect": detect_apart,
    "overlap": overlap_apart,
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
