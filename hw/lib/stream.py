"""The two kinds of stream inside the core, and their rules.

Every block runs on the rising edge of one clock. `reset` is synchronous and active high, and clears control only.

**Channel**: a handshake. A word moves on each clock with `valid` and `ready` both high. Once `valid` is high it stays
high, with the same `data`, until the word moves; it never waits for `ready`.

**Raster**: pictures, in reading order, `lanes` samples a clock. Lane 0 is leftmost. Nothing can stall a raster, so
no stage has a clock enable; its source holds back instead, on credit from the output FIFOs.

1. `data` and the other marks mean something only on a clock marked VALID, a *beat*.
2. FIRST and LAST mark the ends of a line. TOP and BOTTOM mark every beat of a frame's first and last lines.
3. A line has no gaps. Lines start at least LINE_PERIOD clocks apart, which lets a line buffer write before it reads.
4. One blank line follows a frame, in which each window emits its own last line.
5. The frame's size and the thresholds change only while the stages are empty.
6. A reset lasts at least RESET_CLOCKS clocks, so that beats under way run out into a window that is being reset.
"""

from itertools import accumulate

from myhdl import ConcatSignal, always, always_comb, block, concat, modbv

from auricle.hw.lib.signals import Logic, Wire, bit, word, words

VALID, FIRST, LAST, TOP, BOTTOM = range(5)  # bits of Raster.marks
MARKS = 5
LINE_PERIOD = 4
RESET_CLOCKS = 32


class Channel:
    def __init__(self, bits: int) -> None:
        self.valid = bit()
        self.ready = bit()
        self.data = word(bits)

    @classmethod
    def of(cls, valid: Wire, ready: Wire, data: Wire) -> "Channel":
        """Group signals that already exist."""
        channel = cls.__new__(cls)
        channel.valid, channel.ready, channel.data = valid, ready, data
        return channel


class Raster:
    """Rasters that one block makes together, `beside` one another, share their marks."""

    def __init__(self, lanes: int, bits: int, *, signed: bool = False, beside: "Raster | None" = None) -> None:
        self.lanes = lanes
        self.bits = bits
        self.marks: Wire = beside.marks if beside else word(MARKS)
        self.data = words(lanes, bits, signed=signed)


def joined(parts: list[Wire]) -> Wire:
    """Return signals side by side as one word, the first in the lowest bits."""
    return ConcatSignal(*reversed(parts)) if len(parts) > 1 else parts[0]


@block
def split(whole: Wire, parts: list[Wire]) -> Logic:
    """Undo `joined` for a list of equal, unsigned words."""
    count, bits, size = len(parts), len(parts[0]), len(whole) + 1  # so that one part is not shifted by its width

    @always_comb
    def cut() -> None:
        rest = modbv(0)[size:]
        rest[:] = whole
        for i in range(count):
            parts[i].next = rest[bits:]
            rest[:] = rest >> bits

    return cut


@block
def unjoin(whole: Wire, parts: list[Wire]) -> Logic:
    """Undo `joined` for signals of any widths."""
    offsets = accumulate((len(part) for part in parts), initial=0)
    return [field(whole, part, offset) for part, offset in zip(parts, offsets, strict=False)]


@block
def field(whole: Wire, part: Wire, start: int) -> Logic:
    end = start + len(part)

    @always_comb
    def cut() -> None:
        part.next = whole[end:start]

    return cut


@block
def connect(driver: Wire, follower: Wire) -> Logic:
    @always_comb
    def wire() -> None:
        follower.next = driver

    return wire


@block
def delay(clock: Wire, early: Wire, late: Wire, *, clocks: int) -> Logic:
    """Repeat a word `clocks` later."""
    if clocks == 0:
        return connect(early, late)

    if clocks == 1:

        @always(clock.posedge)
        def hold() -> None:
            late.next = early

        return hold

    bits = len(early)
    kept = bits * (clocks - 1)
    line = word(kept)

    @always(clock.posedge)
    def shift() -> None:
        longer = modbv(0)[kept + bits :]
        longer[:] = concat(line, early)
        line.next = longer[kept:]
        late.next = line[kept : kept - bits]

    return shift


@block
def own_copy(clock: Wire, early: Wire, late: Wire) -> Logic:
    """Repeat a word a clock later, in a register that synthesis does not merge with its twins."""

    @always(clock.posedge)
    def unshared() -> None:  # verilog.py finds it by this name
        late.next = early

    return unshared


@block
def spacing(clock: Wire, starting: Wire, spaced: Wire) -> Logic:
    """Tell whether a line may start on the next clock, given the clocks on which lines have been `starting`."""
    recent = word(LINE_PERIOD - 2)

    @always(clock.posedge)
    def remember() -> None:
        recent.next = (recent << 1) | starting

    @always_comb
    def judge() -> None:
        spaced.next = not starting and recent == 0

    return remember, judge
