"""Checks each arriving frame against its settings, and drops one that is malformed."""

from myhdl import always, always_comb, block

from auricle.golden import CELL
from auricle.golden.contract.build import Cause
from auricle.hw.config import CoreConfig
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.frame import Frame, cursor
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.skid import skid
from auricle.hw.lib.stream import BOTTOM, LAST, MARKS, Channel, joined, unjoin
from auricle.hw.ports import SIZE_BITS, Axis, Events, Settings

SIZE, SHORT, LONG, EARLY_START, NO_START = (int(cause) for cause in Cause)
# A bit for each state. An enum would be compared in full, which is too slow for the decision to take a beat.
STATES = 7
IDLE, MEASURE, JUDGE, WAIT, BODY, CLOSE, SKIP = range(STATES)
WAITING_BEATS = 16  # a camera cannot wait for the 5 clocks in which its frame's size is judged


class Arrival:
    """Frames on their way into the equaliser. A clock or more after its last beat, each gets `commit` or `abort`."""

    def __init__(self, build: CoreConfig) -> None:
        self.valid = bit()
        self.data = word(8 * build.pixels_per_clock)
        self.commit = bit()
        self.abort = bit()
        self.frame = Frame(build)  # steady until the commit
        self.beats = counter(build.frame_beats)  # so far
        self.vacant = bit()  # from the equaliser: a frame may start
        self.room = bit()  # from the equaliser: a few more beats fit


@block
def framing(
    clock: Wire, reset: Wire, port: Axis, settings: Settings, arrival: Arrival, events: Events, *, build: CoreConfig
) -> Logic:
    """Pass on one beat a clock, with 5 clocks between frames."""
    video = build.framing == "video"
    state = word(STATES)
    head, given = Axis(len(port.tdata), user=True), Settings()  # the oldest beat, and the settings that it came with
    fresh = bit()  # `head` is the frame's first beat
    idle, intruder, step, restart, fits, ended = (bit() for _ in range(6))
    marks = word(MARKS)

    @always_comb
    def decode() -> None:
        intruder.next = video and head.tuser and not fresh
        idle.next = state[IDLE]
        restart.next = state[MEASURE]

    @always_comb
    def accept() -> None:
        head.tready.next = not intruder and (state[SKIP] or (state[BODY] and arrival.room))
        step.next = not intruder and state[BODY] and arrival.room and head.tvalid

    @always(clock.posedge)
    def follow() -> None:
        due = marks[LAST] and (video or marks[BOTTOM])  # where `tlast` belongs
        arrival.valid.next = step
        arrival.data.next = head.tdata
        arrival.commit.next = state[CLOSE]
        events.accepted.next = state[CLOSE]
        events.dropped.next = False
        ended.next = False
        arrival.abort.next = ended
        if step:
            arrival.beats.next = arrival.beats + 1
        if head.tvalid and head.tready:
            fresh.next = False

        if state[IDLE]:
            fresh.next = True
            if head.tvalid and (head.tuser or not video):
                state.next = 1 << MEASURE
            elif head.tvalid:
                events.dropped.next = True
                events.cause.next = NO_START
                state.next = 1 << SKIP
        elif state[MEASURE]:
            state.next = 1 << JUDGE
        elif state[JUDGE]:
            state.next = 1 << WAIT
        elif state[WAIT]:
            arrival.beats.next = 0
            if not fits:
                events.dropped.next = True
                events.cause.next = SIZE
                state.next = 1 << SKIP
            elif arrival.vacant:
                state.next = 1 << BODY
        elif state[BODY]:
            if head.tvalid and intruder:
                ended.next = True
                events.dropped.next = True
                events.cause.next = EARLY_START
                state.next = 1 << IDLE
            elif step and head.tlast != due:
                ended.next = True
                events.dropped.next = True
                events.cause.next = LONG
                state.next = 1 << SKIP
                if head.tlast:
                    events.cause.next = SHORT
                    if not video:
                        state.next = 1 << IDLE
            elif step and marks[LAST] and marks[BOTTOM]:
                state.next = 1 << CLOSE
        elif state[CLOSE]:
            state.next = 1 << IDLE
        elif head.tvalid and (intruder or (head.tlast and not video)):
            state.next = 1 << IDLE

        if reset:
            state.next = 1 << IDLE
            events.accepted.next = False
            events.dropped.next = False

    return (
        decode,
        accept,
        follow,
        intake(clock, reset, port, settings, head, given),
        measure(clock, idle, given, arrival.frame, fits, build=build),
        cursor(clock, restart, step, arrival.frame, marks, lanes=build.pixels_per_clock),
    )


@block
def intake(clock: Wire, reset: Wire, port: Axis, settings: Settings, head: Axis, given: Settings) -> Logic:
    """Queue each beat together with the settings of the clock that accepted it. Latency 4."""
    user = getattr(port, "tuser", port.tlast)  # unused with packet framing
    beat = joined([port.tdata, port.tlast, user, *vars(settings).values()])
    inlet = Channel.of(port.tvalid, port.tready, beat)
    queued, outlet = Channel(len(beat)), Channel.of(head.tvalid, head.tready, word(len(beat)))
    return (
        fifo(clock, reset, inlet, queued, depth=WAITING_BEATS),
        skid(clock, reset, queued, outlet),  # keeps the decision to take a beat away from the queue's RAM
        unjoin(outlet.data, [head.tdata, head.tlast, head.tuser, *vars(given).values()]),
    )


@block
def measure(clock: Wire, latch: Wire, given: Settings, frame: Frame, fits: Wire, *, build: CoreConfig) -> Logic:
    """Keep the settings of the last clock with `latch`, and tell 3 clocks later whether the core takes that size."""
    width_end, height_end = 3 + len(frame.columns), 3 + len(frame.rows)
    spare_width_bits = (1 << SIZE_BITS) - (1 << width_end) + CELL - 1
    spare_height_bits = (1 << SIZE_BITS) - (1 << height_end) + CELL - 1
    row_limits = tuple(build.max_height(CELL * columns) // CELL for columns in range(1 << len(frame.columns)))
    row_limit, whole_cells = word(len(frame.rows)), bit()

    @always(clock.posedge)
    def judge() -> None:
        if latch:
            frame.columns.next = given.width[width_end:3]
            frame.rows.next = given.height[height_end:3]
            frame.low.next = given.low
            frame.high.next = given.high
            frame.outputs.next = given.outputs
            whole_cells.next = (given.width & spare_width_bits) == 0 and (given.height & spare_height_bits) == 0
        row_limit.next = row_limits[int(frame.columns)]
        fits.next = whole_cells and frame.rows != 0 and frame.rows <= row_limit

    return judge
