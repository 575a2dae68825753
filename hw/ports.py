"""The core's ports. MyHDL joins an argument's name to each attribute's, as in `s_axis_tdata`."""

from auricle.golden.config import MAGNITUDE_BITS
from auricle.hw.config import CoreConfig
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


def streams(core: CoreConfig) -> tuple[Axis, Axis, Axis, Axis]:
    """Return new signals for `s_axis` and for the chain-code, orientation and equalized outputs."""
    beat, video = 8 * core.pixels_per_clock, core.framing == "video"
    return Axis(beat, user=video), Axis(CHAINCODE_BITS), Axis(ORIENTATION_BITS), Axis(beat, user=video)
