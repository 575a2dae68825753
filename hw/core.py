"""The core: frames in, cell histograms out.

equalize -+-> band 1..N -> smooth -> sobel -> nms -> hysteresis -> clean -> bridge -> seams -> merge -> chaincode
          +-> smooth -> gradient -> orientation
          +-> equalised pixels

A build may leave out the first row, the chainlet lanes. lib/stream.py states the rules that join the stages.
"""

from pathlib import Path

from myhdl import block

from auricle.golden import BINS, Config
from auricle.hw.config import CoreConfig
from auricle.hw.lib.frame import Frame
from auricle.hw.lib.resets import resets
from auricle.hw.lib.signals import Logic, Wire, bit
from auricle.hw.lib.stream import Raster
from auricle.hw.ports import Axis, Events, Settings, streams
from auricle.hw.stages.band import band, zero_bits
from auricle.hw.stages.bridge import bridge
from auricle.hw.stages.chaincode import COUNT_BITS, chaincode
from auricle.hw.stages.clean import clean
from auricle.hw.stages.equalize import equalize
from auricle.hw.stages.framing import Arrival, framing
from auricle.hw.stages.hysteresis import hysteresis
from auricle.hw.stages.merge import merge
from auricle.hw.stages.nms import nms
from auricle.hw.stages.orientation import SUM_BITS, orientation
from auricle.hw.stages.outputs import outputs
from auricle.hw.stages.replay import Pace
from auricle.hw.stages.seams import seams
from auricle.hw.stages.smooth import smooth
from auricle.hw.stages.sobel import POLAR_BITS, gradient, gradients, sobel
from auricle.hw.tools.verilog import convert


@block
def core(
    aclk: Wire,
    aresetn: Wire,
    s_axis: Axis,
    m_axis_chaincode: Axis,
    m_axis_orientation: Axis,
    m_axis_equalized: Axis,
    settings: Settings,
    events: Events,
    *,
    config: Config,
    build: CoreConfig,
) -> Logic:
    """Auricle's feature extractor: 8-bit frames in; chain-code cells, orientation cells and equalised pixels out."""
    lanes, depth = build.pixels_per_clock, build.line_beats
    reset, port_reset = bit(), bit()
    arrival, pace, frame = Arrival(build), Pace(), Frame(build)
    equalized, smoothed, (gx, gy) = Raster(lanes, 8), Raster(lanes, 8), gradients(lanes)
    band_edges, merged = [Raster(lanes, 1) for _ in range(config.bands)], Raster(lanes, 1)
    codes, directions = Raster(BINS, COUNT_BITS) if build.chainlets else None, Raster(BINS, SUM_BITS)
    ports = [m_axis_chaincode, m_axis_orientation, m_axis_equalized]
    return (
        resets(aclk, aresetn, reset, port_reset),
        framing(aclk, port_reset, s_axis, settings, arrival, events, build=build),
        equalize(aclk, reset, arrival, pace, equalized, frame, build=build),
        [
            [edges(aclk, reset, equalized, sink, frame, k, depth, config) for k, sink in enumerate(band_edges)],
            merge(aclk, band_edges, merged),
            chaincode(aclk, reset, merged, codes, depth=depth),
        ]
        if codes
        else [],
        smooth(aclk, reset, equalized, smoothed, depth=depth),
        gradient(aclk, reset, smoothed, gx, gy, depth=depth),
        orientation(aclk, reset, gx, gy, directions, depth=depth, side=build.orientation_side),
        outputs(aclk, port_reset, [codes, directions, equalized], ports, frame.outputs, pace, build=build),
    )


@block
def edges(
    clock: Wire, reset: Wire, source: Raster, sink: Raster, frame: Frame, index: int, depth: int, config: Config
) -> Logic:
    """The edges of one band."""
    values, smoothed, polar, grades = (Raster(source.lanes, bits) for bits in (8, 8, POLAR_BITS, 2))
    kept, cleaned, bridged = (Raster(source.lanes, 1) for _ in range(3))
    inside = Raster(source.lanes, 1, beside=values)
    return (
        band(clock, source, values, inside, index=index, config=config),
        smooth(clock, reset, values, smoothed, depth=depth, zeros=zero_bits(config)),
        sobel(clock, reset, smoothed, polar, depth=depth),
        nms(clock, reset, polar, grades, frame.low, frame.high, depth=depth),
        hysteresis(clock, reset, grades, kept, depth=depth),
        clean(clock, reset, kept, cleaned, depth=depth),
        bridge(clock, reset, cleaned, bridged, depth=depth, config=config),
        seams(clock, reset, bridged, inside, sink, depth=depth, config=config),
    )


def core_top(config: Config, build: CoreConfig) -> Logic:
    return core(bit(), bit(), *streams(build), Settings(), Events(), config=config, build=build)


def core_verilog(config: Config, build: CoreConfig) -> Path:
    """Return the cached file that holds the core as the module `build.name`."""
    return convert(core_top, config, build, name=build.name)
