"""The core's and the reader's ports. MyHDL joins an argument's name to each attribute's, as in `s_axis_tdata`."""

from auricle.golden.config import MAGNITUDE_BITS
from auricle.golden.contract.readout import WITH_PICTURE
from auricle.golden.contract.registers import FILTER_AT, FILTER_DATA
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.lib.signals import bit, word

SIZE_BITS = 16
CHAINCODE_BITS = 64  # one cell a beat: 8 bins of 8 bits
ORIENTATION_BITS = 128  # and of 16 bits
CHAINCODE, ORIENTATION, EQUALIZED = range(3)  # bits of Settings.outputs, as in the golden model's Output


class Axis:
    """An AXI4-Stream port. The first byte of a beat is in the lowest bits."""

    def __init__(self, bits: int, *, user: bool = False) -> None:
        self.tdata = word(bits)
        self.tvalid = bit()
        self.tready = bit()
        self.tlast = bit()
        if user:
            self.tuser = bit()


class Settings:
    """Sampled on the one clock that accepts a frame's first beat, and free to change on any other."""

    def __init__(self) -> None:
        self.width = word(SIZE_BITS)
        self.height = word(SIZE_BITS)
        self.low = word(MAGNITUDE_BITS)
        self.high = word(MAGNITUDE_BITS)
        self.outputs = word(3)


class Events:
    """A pulse of one clock for each frame that arrives. With `dropped`, `cause` is a `config.Cause`."""

    def __init__(self) -> None:
        self.accepted = bit()
        self.dropped = bit()
        self.cause = word(3)


class ReaderSettings(Settings):
    """As the core's, and `outputs` has one more bit, for the picture. The filters' registers act when `Written`."""

    def __init__(self) -> None:
        super().__init__()
        self.outputs = word(WITH_PICTURE.bit_length())
        self.filter_at, self.filter_data = (word(r.fields[0].bits) for r in (FILTER_AT, FILTER_DATA))


class Written:
    """A pulse on the first clock that shows a write to the setting of this name."""

    def __init__(self) -> None:
        self.filter_at, self.filter_data = bit(), bit()


class ReaderEvents(Events):
    """And a pulse when a packet has left, with `found` if it held a detection."""

    def __init__(self) -> None:
        super().__init__()
        self.sent, self.found = bit(), bit()


def reader_streams(build: ReaderConfig) -> tuple[Axis, Axis]:
    """Return new signals for the reader's `s_axis` and `m_axis`."""
    return Axis(8 * build.pixel_bytes * build.pixels_per_clock, user=build.framing == "video"), Axis(8)


def streams(core: CoreConfig) -> tuple[Axis, Axis, Axis, Axis]:
    """Return new signals for `s_axis` and for the chain-code, orientation and equalized outputs."""
    beat, video = 8 * core.pixels_per_clock, core.framing == "video"
    return Axis(beat, user=video), Axis(CHAINCODE_BITS), Axis(ORIENTATION_BITS), Axis(beat, user=video)
