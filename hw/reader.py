"""The reader: a picture in, a packet of detections out.

capture -> reduce -> levels -> views -+-> features -> locate -> detections -+
                                 ^    +-> tiles -> describe (CORE) ---------+-> readout
                                 +-------- which views to make -------------+

views.py, locate.py and describe.py draw their own parts.
"""

from pathlib import Path

from myhdl import always, block

from auricle.golden import Config
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.hw.config import ReaderConfig
from auricle.hw.describe import Parts, describe
from auricle.hw.lib.resets import resets
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import Channel, delay
from auricle.hw.locate import locate
from auricle.hw.ports import Axis, ReaderEvents, ReaderSettings, Written, reader_streams
from auricle.hw.stages.capture import Job, capture, reduced_size
from auricle.hw.stages.correlate import Load
from auricle.hw.stages.levels import STORE_CLOCKS, Square, levels
from auricle.hw.stages.readout import readout
from auricle.hw.stages.reduce import reduce
from auricle.hw.stages.shapes import CANDIDATE_BITS, VIEW_BITS, Features, Pairs, Size
from auricle.hw.tools.verilog import convert
from auricle.hw.views import Pixel, views

RESET_CLOCKS = 256  # for all that is under way to run out, the longest chain being from the warp to the sums
LONGEST_SILENCE = 2_500_000  # clocks, with room to spare: a square picture, searched at every scale, takes 1,600,000
LONGEST_PAUSE = 50_000  # within a packet: a tile is warped, and then equalised


@block
def reader(
    aclk: Wire,
    aresetn: Wire,
    s_axis: Axis,
    m_axis: Axis,
    settings: ReaderSettings,
    written: Written,
    events: ReaderEvents,
    *,
    config: Config,
    build: ReaderConfig,
) -> Logic:
    """Auricle's reader: a camera's frames in; for each, the poses of its ears and their features out."""
    port_reset, early_reset, reset, stored, concluding, located = (bit() for _ in range(6))
    job, size, frame, picture, square, load = Job(), Size(), Pairs(), Pairs(), Square(), Load()
    asked = scene_view, ear_view, tile_view, picture_view = [Channel(VIEW_BITS) for _ in range(4)]
    features, detected, pixels, parts = Features(), Channel(CANDIDATE_BITS), Channel(Pixel().bits()), Parts()
    packet = job.contents, size, concluding, detected, located, picture_view, tile_view, parts
    return (
        resets(aclk, aresetn, early_reset, port_reset, clocks=RESET_CLOCKS),
        delay(aclk, early_reset, reset, clocks=1),
        capture(aclk, port_reset, s_axis, settings, events, job, frame, build=build),
        reduced_size(aclk, job, size),
        reduce(aclk, frame, job.factor, picture, width=PICTURE_SIDE),
        levels(aclk, reset, picture, square),
        delay(aclk, events.accepted, stored, clocks=STORE_CLOCKS),
        views(aclk, reset, asked, size, square, features, pixels),
        load_filters(aclk, settings, written, load),
        locate(aclk, reset, stored, size, load, scene_view, ear_view, features, concluding, detected, located),
        describe(aclk, reset, job, pixels, parts, config=config, build=build.core),
        readout(aclk, reset, port_reset, *packet, m_axis, events),
    )


@block
def load_filters(clock: Wire, settings: ReaderSettings, written: Written, load: Load) -> Logic:
    """Put each word that is written to `filter_data` at the next address, from the last `filter_at` on."""
    at = word(len(load.at))

    @always(clock.posedge)
    def step() -> None:
        load.valid.next = written.filter_data
        load.data.next = settings.filter_data
        load.at.next = at
        if written.filter_data:
            at.next = at + 1
        if written.filter_at:
            at.next = settings.filter_at

    return step


def reader_top(config: Config, build: ReaderConfig) -> Logic:
    controls = ReaderSettings(), Written(), ReaderEvents()
    return reader(bit(), bit(), *reader_streams(build), *controls, config=config, build=build)


def reader_verilog(config: Config, build: ReaderConfig) -> Path:
    """Return the cached file that holds the reader as the module `build.name`."""
    return convert(reader_top, config, build, name=build.name)
