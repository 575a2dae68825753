"""Reads stored frames back as a raster. This is the one place where the datapath is held back."""

from myhdl import Signal, always, always_comb, block, enum

from auricle.hw.config import CoreConfig
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.frame import Frame, cursor
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, MARKS, VALID, Channel, joined, spacing, unjoin
from auricle.hw.stages.framing import Arrival
from auricle.hw.stages.table import Tables

QUEUED_FRAMES = 4  # two with a histogram, and two with a table


class Pace:
    """What the end of the pipeline tells its start."""

    def __init__(self) -> None:
        self.room = bit()  # every output can take all that one more line makes
        self.finished = bit()  # a pulse when a frame has left the longest branch


@block
def replay(
    clock: Wire,
    reset: Wire,
    arrival: Arrival,
    tables: Tables,
    pace: Pace,
    frame: Frame,
    marks: Wire,
    *,
    build: CoreConfig,
) -> Logic:
    """Issue the marks of each committed frame, a whole line at a time, and keep `frame` at its settings."""
    states = enum("IDLE", "START", "LINES", "BLANK", encoding="one_hot")
    state = Signal(states.IDLE)
    committed = Channel.of(arrival.commit, bit(), joined(list(vars(arrival.frame).values())))
    queued = Channel(len(committed.data))
    current, unchanged = word(len(queued.data)), bit()
    under_way, empty = word(3), bit()  # frames in the pipeline
    position = word(MARKS)
    running, restart, starting, spaced = bit(), bit(), bit(), bit()

    @always_comb
    def decode() -> None:
        restart.next = state == states.START
        queued.ready.next = state == states.START
        starting.next = position[VALID] and position[FIRST]

    @always(clock.posedge)
    def issue() -> None:
        unchanged.next = queued.data == current
        under_way.next = under_way + restart - pace.finished
        empty.next = under_way == 0
        marks.next = position
        marks.next[VALID] = running and state == states.LINES
        tables.spent.next = False

        between = not running or position[LAST]
        if state == states.IDLE:
            if tables.ready and (unchanged or empty):
                current.next = queued.data
                state.next = states.START
        elif state == states.START:
            state.next = states.LINES
        elif state == states.LINES:
            if running and position[LAST] and position[BOTTOM]:
                tables.spent.next = True
                running.next = spaced
                state.next = states.BLANK
            elif between:
                running.next = spaced and pace.room
        elif not running:
            running.next = spaced
        elif position[LAST]:
            running.next = False
            state.next = states.IDLE

        if reset:
            state.next = states.IDLE
            running.next = False
            under_way.next = 0

    return (
        decode,
        issue,
        fifo(clock, reset, committed, queued, depth=QUEUED_FRAMES),
        unjoin(current, list(vars(frame).values())),
        cursor(clock, restart, running, frame, position, lanes=build.pixels_per_clock),
        spacing(clock, starting, spaced),
    )
