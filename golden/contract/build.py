"""What a host must know of how a core or a reader was built: which frames it takes, and why it drops the others."""

import enum
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.limits import CAMERA_SIDE, CELL, DEFAULT_MAX_PIXELS, DEFAULT_MAX_WIDTH
from auricle.golden.contract.streams import Output

PIXELS_PER_CLOCK = (1, 2, 4, 8)
FRAMINGS = ("video", "packet")
PIXEL_FORMATS = ("grey", "yuyv")
WIDEST = 4096
TALLEST = 65_528  # the height port has 16 bits
MOST_PIXELS = 1 << 22  # the frame is held on the chip


class Cause(enum.IntEnum):
    """Why a frame was dropped."""

    SIZE = 1  # the settings give a size that this core does not take
    SHORT = 2  # `tlast` came early
    LONG = 3  # `tlast` did not come where it was due
    EARLY_START = 4  # `tuser` came inside the frame; it starts the next one
    NO_START = 5  # pixels came between frames, without `tuser`


BUSY = max(Cause) + 1
"""The reader's one further cause: the frame began before the last one's packet had left."""


class _Built:
    """What a core's build and a reader's have in common."""

    framing: str
    chainlets: bool

    def _check_shared(self) -> None:
        if self.framing not in FRAMINGS:
            raise ValueError(f"framing must be video or packet, not {self.framing!r}")
        if type(self.chainlets) is not bool:
            raise ValueError(f"chainlets must be True or False, not {self.chainlets!r}")

    @property
    def outputs(self) -> Output:
        """The outputs that this build has."""
        return Output.ALL if self.chainlets else ~Output.CHAINCODE

    def check_outputs(self, outputs: Output) -> None:
        """Refuse an output that would never answer."""
        if outputs not in self.outputs:
            raise ValueError("the core gives no chain codes: it was built with --no-chainlets")


@dataclass(frozen=True)
class Build(_Built):
    """`pixels_per_clock` buys speed with logic, `max_width` sizes the line buffers and `max_pixels` the frame store.

    Without `chainlets` there are no edge lanes, which are most of the logic, and the chain-code output stays silent.
    """

    pixels_per_clock: int = 4
    max_width: int = DEFAULT_MAX_WIDTH
    max_pixels: int = DEFAULT_MAX_PIXELS
    framing: str = "video"
    chainlets: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        for key in ("pixels_per_clock", "max_width", "max_pixels"):
            if type(getattr(self, key)) is not int:
                raise ValueError(f"{key} must be an integer, not {getattr(self, key)!r}")
        if self.pixels_per_clock not in PIXELS_PER_CLOCK:
            raise ValueError(
                f"pixels_per_clock must be 1, 2, 4 or 8, to divide a cell's 8 pixels, not {self.pixels_per_clock}"
            )
        if self.max_width % CELL or not CELL <= self.max_width <= WIDEST:
            raise ValueError(f"max_width must be a multiple of 8 from 8 to {WIDEST}, not {self.max_width}")
        if self.max_pixels < CELL * self.max_width:
            raise ValueError(
                f"max_pixels must be at least {CELL * self.max_width}, to hold 8 lines of max_width {self.max_width}, "
                f"not {self.max_pixels}"
            )
        if self.max_pixels > MOST_PIXELS:
            raise ValueError(
                f"max_pixels must be at most {MOST_PIXELS}, because the core holds a whole frame in block RAM, "
                f"not {self.max_pixels}"
            )
        self._check_shared()

    def max_height(self, width: int) -> int:
        """Return the height of the tallest frame of this width that the core takes, or 0 if it takes none."""
        if width % CELL or not CELL <= width <= self.max_width:
            return 0
        return min(self.max_pixels // width // CELL * CELL, TALLEST)

    def takes(self, width: int, height: int) -> bool:
        """Tell whether the core takes frames of this size. It drops any other, with `Cause.SIZE`."""
        return height % CELL == 0 and CELL <= height <= self.max_height(width)

    def check_frame(self, width: int, height: int) -> None:
        """Refuse a size that the core does not take, with the reason."""
        if self.takes(width, height):
            return
        if width % CELL or height % CELL or min(width, height) < CELL:
            reason = "width and height must be positive multiples of 8"
        elif width > self.max_width:
            reason = f"it is wider than max_width, {self.max_width}"
        elif width * height > self.max_pixels:
            reason = f"its {width * height} pixels are more than max_pixels, {self.max_pixels}"
        else:
            reason = f"it is taller than {TALLEST}"
        raise ValueError(f"the core does not take a frame of {width}x{height}: {reason}")


@dataclass(frozen=True)
class ReaderBuild(_Built):
    """The reader's input, and whether its core has the chainlet lanes.

    `pixels_per_clock` is 1 or 2, and sets only the width of a beat. Every line starts a new beat.
    """

    pixels_per_clock: int = 2
    framing: str = "video"
    pixel_format: str = "grey"
    chainlets: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        if type(self.pixels_per_clock) is not int or self.pixels_per_clock not in (1, 2):
            raise ValueError(f"the reader takes 1 or 2 pixels per clock, not {self.pixels_per_clock!r}")
        if self.pixel_format not in PIXEL_FORMATS:
            raise ValueError(f"pixel_format must be grey or yuyv, not {self.pixel_format!r}")
        self._check_shared()

    @property
    def pixel_bytes(self) -> int:
        """The first is the pixel's brightness."""
        return 2 if self.pixel_format == "yuyv" else 1

    def lines(self, picture: NDArray[np.uint8], filler: int = 0) -> NDArray[np.uint8]:
        """Return the bytes of each line of a grey picture on the stream. The reader ignores those with `filler`."""
        height, width = picture.shape
        lines = np.full((height, width + width % self.pixels_per_clock, self.pixel_bytes), filler, np.uint8)
        lines[:, :width, 0] = picture
        return lines.reshape(height, -1)

    def takes(self, width: int, height: int) -> bool:
        """Tell whether the reader takes frames of this size. It drops any other, with `Cause.SIZE`."""
        return min(width, height) >= 1 and max(width, height) <= CAMERA_SIDE
