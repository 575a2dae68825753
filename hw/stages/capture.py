"""Takes the frames that the reader has time for, checks them against their settings, and drops the others whole."""

from myhdl import always, always_comb, block, modbv

from auricle.golden.config import MAGNITUDE_BITS
from auricle.golden.contract.build import BUSY
from auricle.golden.contract.formats import PIXEL, POSE, RECIPROCAL
from auricle.golden.contract.limits import CAMERA_SIDE, PICTURE_SIDE
from auricle.golden.contract.readout import WITH_PICTURE
from auricle.golden.stages.reduce import MOST_FACTOR
from auricle.hw.config import ReaderConfig
from auricle.hw.lib.arithmetic import larger, product
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import connect, delay, field, joined, unjoin
from auricle.hw.lib.tables import lookup
from auricle.hw.ports import Axis, ReaderEvents, ReaderSettings
from auricle.hw.stages.framing import EARLY_START, LONG, NO_START, SHORT, SIZE
from auricle.hw.stages.reduce import Singles, pair_up
from auricle.hw.stages.shapes import Pairs, Size

CAMERA_BITS = CAMERA_SIDE.bit_length()
CHECK_CLOCKS = 3  # from the port to the beat that is being checked


class Job:
    """The settings of the frame in hand."""

    def __init__(self) -> None:
        self.width, self.height = word(CAMERA_BITS), word(CAMERA_BITS)
        self.low, self.high = word(MAGNITUDE_BITS), word(MAGNITUDE_BITS)
        self.contents = word(WITH_PICTURE.bit_length())
        self.factor = counter(MOST_FACTOR)


class Outlook(Job):
    """What the settings that came with a beat would mean, if it were a frame's first."""

    def __init__(self) -> None:
        super().__init__()
        self.fits, self.one_beat, self.one_line, self.beats = bit(), bit(), bit(), word(CAMERA_BITS)


@block
def capture(
    clock: Wire,
    reset: Wire,
    port: Axis,
    settings: ReaderSettings,
    events: ReaderEvents,
    job: Job,
    pixels: Pairs,
    *,
    build: ReaderConfig,
) -> Logic:
    """Pass on a frame's brightness, a beat a clock, with latency 6 at most. `events.accepted` says that it was whole.

    The reader is then busy until `events.sent`. Video is never held back; packets wait meanwhile.
    """
    video, paired = build.framing == "video", build.pixels_per_clock == 2
    brightness = [word(PIXEL.bits) for _ in range(build.pixels_per_clock)]
    given, data, flags = Outlook(), word(8 * len(brightness)), word(2)  # a beat is taken, and ends a line
    moved, valids, starts, ends = bit(), word(CHECK_CLOCKS), word(CHECK_CLOCKS), word(CHECK_CLOCKS)
    user, now = getattr(port, "tuser", port.tlast), CHECK_CLOCKS - 1
    between, opened, skipping, busy, held = bit(), bit(), bit(), bit(), bit()
    beats, lines, at_end, at_bottom = word(CAMERA_BITS), word(CAMERA_BITS), bit(), bit()  # that are left
    line_beats, one_beat, taken, ends_line, begun = word(CAMERA_BITS), bit(), bit(), bit(), bit()

    @always_comb
    def handshake() -> None:
        port.tready.next = video or not held
        moved.next = port.tvalid and (video or not held)

    @always(clock.posedge)
    def queue() -> None:
        valids.next = valids << 1
        valids.next[0] = moved
        ends.next = ends << 1
        ends.next[0] = port.tlast
        starts.next = starts << 1
        starts.next[0] = moved and ((video and user) or (not video and between))
        if moved:
            between.next = port.tlast
        held.next = reset or (moved and port.tlast) or (held and (busy or valids != 0))
        if reset:
            between.next = True
            valids.next = 0
            starts.next = 0

    @always(clock.posedge)
    def check() -> None:
        first = bool(starts[now])
        line_ends = (first and given.one_beat) or (not first and at_end)
        frame_ends = line_ends and ((first and given.one_line) or (not first and at_bottom))
        wanted = (first and given.fits and not busy) or (not first and opened and valids[now])
        broken = ends[now] != (frame_ends or (video and line_ends))
        goes_on = (wanted and not broken and not frame_ends) or (opened and not valids[now])

        taken.next = wanted
        ends_line.next = line_ends
        begun.next = first and wanted
        opened.next = goes_on and not starts[now - 1]
        events.accepted.next = wanted and not broken and frame_ends
        if wanted and not broken and frame_ends:
            busy.next = True
        if events.sent:
            busy.next = False
        if valids[now]:
            skipping.next = not wanted or broken

        # A start inside a frame is told a clock ahead, since the frame that it begins may be dropped at once.
        events.dropped.next = True
        if goes_on and starts[now - 1]:
            events.cause.next = EARLY_START
        elif wanted and broken and ends[now]:
            events.cause.next = SHORT
        elif wanted and broken:
            events.cause.next = LONG
        elif first and busy:
            events.cause.next = BUSY
        elif first and not wanted:
            events.cause.next = SIZE
        else:
            events.cause.next = NO_START
            events.dropped.next = valids[now] and not wanted and not skipping

        if first:
            line_beats.next = given.beats
            one_beat.next = given.one_beat
            beats.next = given.beats - 1
            at_end.next = given.one_beat or given.beats == 2
            lines.next = given.height
            at_bottom.next = given.one_line
            if given.one_beat:
                lines.next = given.height - 1
                at_bottom.next = given.height == 2
        elif valids[now] and at_end:
            beats.next = line_beats
            at_end.next = one_beat
            lines.next = lines - 1
            at_bottom.next = lines == 2
        elif valids[now]:
            beats.next = beats - 1
            at_end.next = beats == 2
        if first and not busy:
            job.width.next = given.width
            job.height.next = given.height
            job.low.next = given.low
            job.high.next = given.high
            job.contents.next = given.contents
            job.factor.next = given.factor
        if reset:
            opened.next = False
            skipping.next = False
            busy.next = False
            events.accepted.next = False
            events.dropped.next = False

    return (
        handshake,
        queue,
        check,
        foresee(clock, settings, given, build=build),
        [field(port.tdata, pixel, 8 * build.pixel_bytes * k) for k, pixel in enumerate(brightness)],
        delay(clock, joined(brightness), data, clocks=CHECK_CLOCKS + 2),
        delay(clock, joined([taken, ends_line]), flags, clocks=1),
        (_pairs if paired else _singles)(clock, begun, flags, data, job, pixels),
    )


@block
def _pairs(clock: Wire, begun: Wire, flags: Wire, data: Wire, job: Job, pixels: Pairs) -> Logic:
    late = word(len(data))

    @always(clock.posedge)
    def mark() -> None:
        pixels.start.next = begun
        pixels.has_left.next = flags[0]
        pixels.has_right.next = flags[0] and not (flags[1] and job.width[0])
        pixels.last.next = flags[0] and flags[1]

    return mark, delay(clock, data, late, clocks=1), unjoin(late, [pixels.left, pixels.right])


@block
def _singles(clock: Wire, begun: Wire, flags: Wire, data: Wire, _: Job, pixels: Pairs) -> Logic:
    singles = Singles(PIXEL.most)

    @always_comb
    def mark() -> None:
        singles.valid.next = flags[0]
        singles.last.next = flags[0] and flags[1]

    return mark, connect(begun, singles.start), connect(data, singles.value), pair_up(clock, singles, pixels)


@block
def foresee(clock: Wire, settings: ReaderSettings, given: Outlook, *, build: ReaderConfig) -> Logic:
    """Judge the settings of every clock. Latency 3."""
    width, height = word(len(settings.width)), word(len(settings.height))
    short_width, short_height = word(CAMERA_BITS), word(CAMERA_BITS)
    narrow, low, beyond, steps = bit(), bit(), word(MOST_FACTOR - 1), MOST_FACTOR - 1
    paired, contents, built = build.pixels_per_clock == 2, word(len(given.contents)), build.outputs.value | WITH_PICTURE
    factor_bits, lanes = len(given.factor), build.pixels_per_clock

    @always(clock.posedge)
    def judge() -> None:
        limit = modbv(0)[CAMERA_BITS:]
        factor = modbv(1)[factor_bits:]
        width.next = settings.width
        height.next = settings.height
        narrow.next = width != 0 and width <= CAMERA_SIDE
        low.next = height != 0 and height <= CAMERA_SIDE
        short_width.next = width[CAMERA_BITS:]
        short_height.next = height[CAMERA_BITS:]
        given.factor.next = factor
        for step in range(steps):
            limit += PICTURE_SIDE
            factor += 1
            beyond.next[step] = width[CAMERA_BITS:] > limit or height[CAMERA_BITS:] > limit
            if beyond[step]:
                given.factor.next = factor
        given.fits.next = narrow and low
        given.width.next = short_width
        given.height.next = short_height
        given.beats.next = short_width
        if paired:
            given.beats.next = short_width[CAMERA_BITS:1] + short_width[0]
        given.one_beat.next = short_width <= lanes
        given.one_line.next = short_height == 1
        given.contents.next = contents & built

    return (
        judge,
        delay(clock, settings.low, given.low, clocks=CHECK_CLOCKS),
        delay(clock, settings.high, given.high, clocks=CHECK_CLOCKS),
        delay(clock, settings.outputs, contents, clocks=CHECK_CLOCKS - 1),
    )


@block
def reduced_size(clock: Wire, job: Job, size: Size) -> Logic:
    """Divide a steady frame's sides by its factor. Settles in 7 clocks."""
    # Rounded up, a reciprocal gives the exact quotient of any side.
    reciprocals = [0, *(-(-RECIPROCAL.one // factor) for factor in range(1, MOST_FACTOR + 1))]
    reciprocal, width, height = word(RECIPROCAL.bits), word(len(size.width)), word(len(size.height))
    to_middle = POSE.fraction - 1

    @always(clock.posedge)
    def hold() -> None:
        size.width.next = width
        size.height.next = height
        size.x.next = size.width << to_middle
        size.y.next = size.height << to_middle

    return (
        hold,
        lookup(clock, job.factor, reciprocal, values=reciprocals),
        product(clock, job.width, reciprocal, width, shift=RECIPROCAL.fraction),
        product(clock, job.height, reciprocal, height, shift=RECIPROCAL.fraction),
        larger(clock, size.width, size.height, size.longer),
    )
