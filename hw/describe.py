"""Runs the tiles of an aligned ear through the core.

tiles -> CORE -+-> chain codes
               +-> overlap -> orientation
               +-> equalised pixels
"""

from myhdl import always, always_comb, block

from auricle.golden import Config
from auricle.golden.contract.detections import TILE_HEIGHT, TILE_WIDTH
from auricle.hw.config import TileConfig
from auricle.hw.core import core
from auricle.hw.lib.records import fork, serialize
from auricle.hw.lib.signals import Logic, Wire, bit
from auricle.hw.lib.skid import skid
from auricle.hw.lib.stream import Channel
from auricle.hw.ports import Axis, Events, Settings, streams
from auricle.hw.stages.capture import Job
from auricle.hw.stages.overlap import overlap
from auricle.hw.views import Pixel


class Parts:
    """The channels of bytes that a packet's longer parts come from."""

    def __init__(self) -> None:
        self.picture, self.chaincode, self.orientation, self.equalized = (Channel(8) for _ in range(4))


def _channel(port: Axis) -> Channel:
    return Channel.of(port.tvalid, port.tready, port.tdata)


@block
def describe(
    clock: Wire, reset: Wire, job: Job, pixels: Channel, parts: Parts, *, config: Config, build: TileConfig
) -> Logic:
    """Give each tile's output, and pass the picture by. A tile's bytes start about 300 clocks after its last pixel."""
    tiles, codes, quads, equalized = streams(build)
    pixel, settings, resetn, untouched = Pixel(), Settings(), bit(), bit()
    tiles.tdata, tiles.tlast, settings.outputs = pixel.value, pixel.last, pixel.outputs
    picture, code_bytes, roots = Channel.of(bit(), bit(), pixel.value), Channel(8), Channel(8)
    made = picture, code_bytes, roots, _channel(equalized)

    @always(clock.posedge)
    def set_up() -> None:
        resetn.next = not reset
        settings.width.next = TILE_WIDTH
        settings.height.next = TILE_HEIGHT
        settings.low.next = job.low
        settings.high.next = job.high

    @always_comb
    def decode() -> None:
        untouched.next = pixel.outputs == 0

    return (
        set_up,
        decode,
        pixel.follow(pixels.data),
        fork(pixels, untouched, _channel(tiles), picture),
        core(clock, resetn, tiles, codes, quads, equalized, settings, Events(), config=config, build=build),
        serialize(clock, reset, _channel(codes), code_bytes),
        overlap(clock, reset, _channel(quads), roots),
        # The packet is written far away.
        [skid(clock, reset, *ends) for ends in zip(made, vars(parts).values(), strict=True)],
    )
