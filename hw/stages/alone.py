"""Each stage alone as a Verilog module, for benches and area budgets. A stage is one row of STAGES.

Every module has the same ports. `inlet_*` and `outlet_*` are rasters (see stream.py), with a port for each mark and
for each field. A beat enters when `inlet_valid` and `inlet_ready`; only `equalize` is ever not ready.
"""

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from myhdl import always, always_comb, block

from auricle.golden import BINS, Config
from auricle.golden.config import MAGNITUDE_BITS
from auricle.hw.config import CoreConfig
from auricle.hw.lib.frame import Frame
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, MARKS, TOP, VALID, Raster, connect, joined, unjoin
from auricle.hw.ports import Axis, Events, Settings
from auricle.hw.stages.band import band
from auricle.hw.stages.bridge import bridge
from auricle.hw.stages.chaincode import COUNT_BITS, chaincode
from auricle.hw.stages.clean import clean
from auricle.hw.stages.equalize import equalize
from auricle.hw.stages.framing import Arrival, framing
from auricle.hw.stages.hysteresis import hysteresis
from auricle.hw.stages.merge import merge
from auricle.hw.stages.nms import nms
from auricle.hw.stages.orientation import SUM_BITS, orientation
from auricle.hw.stages.replay import Pace
from auricle.hw.stages.seams import seams
from auricle.hw.stages.smooth import smooth
from auricle.hw.stages.sobel import GRADIENT_BITS, gradient, polar, sobel
from auricle.hw.tools.verilog import convert


@dataclass(frozen=True)
class Field:
    """A port that holds samples side by side, the first lowest. `name` is its key in the golden model's trace."""

    name: str
    bits: int
    signed: bool = False
    each: Literal["lane", "bin", "band and lane"] = "lane"
    packed: bool = False  # inside the core, it sits over the field before it in one word

    def samples(self, config: Config, build: CoreConfig) -> int:
        lanes = build.pixels_per_clock
        return {"lane": lanes, "bin": BINS, "band and lane": config.bands * lanes}[self.each]


@dataclass(frozen=True)
class Stage:
    """`logic` gets a raster for each field, in place of its `Raster` parameters, and its others by name."""

    logic: Callable[..., Logic]
    inputs: tuple[Field, ...]
    outputs: tuple[Field, ...]
    per_band: bool = True


@block
def equalize_alone(
    clock: Wire, reset: Wire, source: Raster, sink: Raster, settings: Settings, ready: Wire, build: CoreConfig
) -> Logic:
    """The equaliser behind its framing check, with outputs that always have room."""
    port, arrival, pace = Axis(8 * source.lanes, user=True), Arrival(build), Pace()
    port.tready = ready
    video = build.framing == "video"

    @always_comb
    def offer() -> None:
        port.tvalid.next = source.marks[VALID]
        port.tuser.next = source.marks[FIRST] and source.marks[TOP]
        port.tlast.next = source.marks[LAST] and (video or source.marks[BOTTOM])

    @always(clock.posedge)
    def report() -> None:
        pace.room.next = True
        pace.finished.next = sink.marks[VALID] and sink.marks[LAST] and sink.marks[BOTTOM]

    return (
        offer,
        report,
        connect(joined(source.data), port.tdata),
        framing(clock, reset, port, settings, arrival, Events(), build=build),
        equalize(clock, reset, arrival, pace, sink, Frame(build), build=build),
    )


@block
def merge_alone(clock: Wire, source: Raster, sink: Raster) -> Logic:
    bands = [copy.copy(source) for _ in range(source.lanes // sink.lanes)]
    for k, edges in enumerate(bands):
        edges.data = source.data[k * sink.lanes : (k + 1) * sink.lanes]
    return merge(clock, bands, sink)


POLAR = (Field("magnitude", MAGNITUDE_BITS), Field("sector", 2, packed=True))
GRADIENT = (Field("gx", GRADIENT_BITS, signed=True), Field("gy", GRADIENT_BITS, signed=True))
STAGES = {
    "equalize": Stage(equalize_alone, (Field("frame", 8),), (Field("equalize", 8),), per_band=False),
    "band": Stage(band, (Field("equalize", 8),), (Field("band", 8), Field("inside", 1))),
    "smooth": Stage(smooth, (Field("band", 8),), (Field("smooth", 8),)),
    "sobel": Stage(sobel, (Field("smooth", 8),), POLAR),
    "nms": Stage(nms, POLAR, (Field("nms", 2),)),
    "hysteresis": Stage(hysteresis, (Field("nms", 2),), (Field("hysteresis", 1),)),
    "clean": Stage(clean, (Field("hysteresis", 1),), (Field("clean", 1),)),
    "bridge": Stage(bridge, (Field("clean", 1),), (Field("bridge", 1),)),
    "seams": Stage(seams, (Field("bridge", 1), Field("inside", 1)), (Field("seams", 1),)),
    "merge": Stage(merge_alone, (Field("seams", 1, each="band and lane"),), (Field("merge", 1),), per_band=False),
    "chaincode": Stage(chaincode, (Field("merge", 1),), (Field("chaincode", COUNT_BITS, each="bin"),), per_band=False),
    "gradient": Stage(gradient, (Field("orientation_smooth", 8),), GRADIENT, per_band=False),
    "polar": Stage(polar, GRADIENT, POLAR, per_band=False),
    "orientation": Stage(orientation, GRADIENT, (Field("orientation", SUM_BITS, each="bin"),), per_band=False),
}


class Side:
    """The ports of one side of a stage."""

    def __init__(self, fields: tuple[Field, ...], config: Config, build: CoreConfig) -> None:
        self.valid, self.first, self.last, self.top, self.bottom = (bit() for _ in range(MARKS))
        for field in fields:
            setattr(self, field.name, word(field.bits * field.samples(config, build)))


def _rasters(fields: tuple[Field, ...], config: Config, build: CoreConfig) -> list[tuple[Raster, list[Field]]]:
    """Return the rasters that carry these fields inside the core, each with its own."""
    groups: list[list[Field]] = []
    for field in fields:
        if not field.packed:
            groups.append([])
        groups[-1].append(field)
    rasters: list[Raster] = []
    for group in groups:
        lanes, bits = group[0].samples(config, build), sum(field.bits for field in group)
        rasters.append(Raster(lanes, bits, signed=group[0].signed, beside=rasters[0] if rasters else None))
    return list(zip(rasters, groups, strict=True))


@block
def adapt(side: Side, raster: Raster, fields: list[Field], *, entering: bool) -> Logic:
    """Regroup a word for each field into a word for each lane, or back."""
    by_field = [[word(field.bits) for _ in raster.data] for field in fields]
    by_lane = [list(parts) for parts in zip(*by_field, strict=True)]
    ports = list(zip([getattr(side, field.name) for field in fields], by_field, strict=True))
    lanes = list(zip(raster.data, by_lane, strict=True))
    given, made = (ports, lanes) if entering else (lanes, ports)
    return [unjoin(whole, parts) for whole, parts in given], [connect(joined(parts), whole) for whole, parts in made]


@block
def stage(
    clock: Wire,
    reset: Wire,
    settings: Settings,
    inlet: Side,
    inlet_ready: Wire,
    outlet: Side,
    *,
    row: Stage,
    config: Config,
    build: CoreConfig,
    index: int,
) -> Logic:
    """One stage of Auricle's core."""
    sources, sinks = _rasters(row.inputs, config, build), _rasters(row.outputs, config, build)
    rasters = [raster for raster, _ in sources + sinks]
    named: dict[str, Any] = {"clock": clock, "reset": reset, "ready": inlet_ready, "settings": settings}
    named |= {"low": settings.low, "high": settings.high, "depth": build.line_beats}
    named |= {"config": config, "build": build, "index": index, "zeros": 0, "side": build.orientation_side}
    parameters = inspect.signature(row.logic).parameters
    arguments = {key: rasters.pop(0) if value.annotation is Raster else named[key] for key, value in parameters.items()}

    @always(clock.posedge)
    def always_ready() -> None:
        inlet_ready.next = True

    return (
        [] if "ready" in parameters else always_ready,
        connect(joined([inlet.valid, inlet.first, inlet.last, inlet.top, inlet.bottom]), sources[0][0].marks),
        [adapt(inlet, raster, fields, entering=True) for raster, fields in sources],
        row.logic(**arguments),
        [adapt(outlet, raster, fields, entering=False) for raster, fields in sinks],
        unjoin(sinks[0][0].marks, [outlet.valid, outlet.first, outlet.last, outlet.top, outlet.bottom]),
    )


def stage_top(name: str, config: Config, build: CoreConfig, index: int) -> Logic:
    row = STAGES[name]
    inlet, outlet = Side(row.inputs, config, build), Side(row.outputs, config, build)
    return stage(bit(), bit(), Settings(), inlet, bit(), outlet, row=row, config=config, build=build, index=index)


def stage_verilog(name: str, config: Config, build: CoreConfig, band: int = 0) -> Path:
    """Return the cached file that holds one stage as the module `auricle_<name>`."""
    return convert(stage_top, name, config, build, band, name=f"auricle_{name}")
