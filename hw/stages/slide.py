"""Propose poses: by sliding the mean ear, at 16 turns and mirrored, over the picture; and from the picture's frame."""

from myhdl import Signal, always, always_comb, block, concat, enum

from auricle.golden.contract.formats import EVIDENCE, FACTOR, POSE, SUM
from auricle.golden.filters import FILTERS, SLIDER
from auricle.golden.reader import SHORTEST_EAR, SLIDER_PITCH
from auricle.golden.stages.choose import SLOTS
from auricle.golden.stages.slide import (
    CELL_SIZE,
    FACTOR_BITS,
    FRAMED,
    FRAMINGS,
    PER_SCALE,
    POSE_BITS,
    RECIPROCAL_BITS,
    SIZES,
    SPAN,
    STRIP,
    TIGHT,
    TO_EVIDENCE,
    TURN_PRIORS,
    TURNS,
    UPRIGHT,
)
from auricle.golden.views import MOST_CELLS
from auricle.hw.lib.arithmetic import PRODUCT_CLOCKS, clamp, product
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel, connect, delay, joined
from auricle.hw.lib.tables import lookup
from auricle.hw.stages.choose import STEP_CLOCKS
from auricle.hw.stages.shapes import CELL_BITS, PLACES, SIDE_BITS, Candidate, Orders, Size, Sums
from auricle.hw.views import search_view

SCENE_CLOCKS = 2 * PRODUCT_CLOCKS + 4  # from a scale to its cell's size
CANDIDATE_CLOCKS = PRODUCT_CLOCKS + 5
# Nothing holds the sums back, so both places of a pass must be in the list before the next pass ends.
assert SLIDER.inputs > PLACES * (STEP_CLOCKS * (SLOTS + 2) + CANDIDATE_CLOCKS) + 2 * FILTERS


class Scene:
    """The view at one scale: an ear's height and a cell's side, in the format POSE, and its size in cells."""

    def __init__(self) -> None:
        self.ear, self.cell = word(POSE.bits, signed=True), word(SIDE_BITS + POSE_BITS)
        self.rows, self.columns = word(CELL_BITS), word(CELL_BITS)


class Best:
    """The filter with the largest sum at one place, and that sum with the filter's prior."""

    def __init__(self) -> None:
        self.lane, self.total = counter(FILTERS - 1), word(SUM.bits, signed=True)


@block
def slide(
    clock: Wire,
    reset: Wire,
    size: Size,
    start: Wire,
    scale: Wire,
    view: Channel,
    orders: Orders,
    walked: Wire,
    here: Sums,
    beside: Sums,
    proposed: Channel,
    done: Wire,
) -> Logic:
    """From `start`, ask for the view at a steady `scale`, and offer the best filter at each place; then pulse `done`.

    Two places take 400 clocks. A scale whose ear is too short has none.
    """
    scene, size_factor, pair = Scene(), word(FACTOR.bits, signed=True), (Best(), Best())
    sized, counted, short, ends_row, last_row, found, finished = (bit() for _ in range(7))
    last_column, bottom, active = word(CELL_BITS), word(CELL_BITS), bit()
    pose = {"a": scene.ear, "b": 0, "c": 0, "d": scene.ear, "x": size.x, "y": size.y}

    @always(clock.posedge)
    def step() -> None:
        short.next = scene.ear < SHORTEST_EAR
        last_column.next = scene.columns - SPAN
        bottom.next = scene.rows - SPAN
        ends_row.next = orders.column[CELL_BITS:1] == last_column[CELL_BITS:1]
        last_row.next = orders.row == bottom
        done.next = finished or (counted and short)
        orders.start.next = False
        orders.close.next = walked and active
        if counted and not short:
            view.valid.next = True
        if view.valid and view.ready:
            view.valid.next = False
            active.next = True
            orders.start.next = True
            orders.row.next = 0
            orders.column.next = 0
        if walked and active:
            orders.start.next = not (ends_row and last_row)
            orders.column.next = orders.column + PLACES
            if ends_row:
                orders.column.next = 0
                orders.row.next = orders.row + 1
        orders.rows.next = SPAN
        orders.columns.next = SPAN
        orders.first.next = 0
        orders.add.next = False
        orders.value.next = 0
        if finished:
            active.next = False
        if reset:
            active.next = False
            view.valid.next = False

    return (
        step,
        lookup(clock, scale, size_factor, values=SIZES),
        product(clock, size.longer, size_factor, scene.ear, shift=FACTOR_BITS - POSE_BITS),
        product(clock, scene.ear, CELL_SIZE, scene.cell, shift=RECIPROCAL_BITS),
        delay(clock, start, sized, clocks=SCENE_CLOCKS),
        cells_over(clock, sized, size.height, scene.cell, scene.rows),
        cells_over(clock, sized, size.width, scene.cell, scene.columns),
        delay(clock, sized, counted, clocks=MOST_CELLS - SPAN + 4),
        search_view(clock, pose, SLIDER_PITCH, scene.rows, scene.columns, view.data),
        strongest(clock, active, here, pair[0], found),
        strongest(clock, active, beside, pair[1], bit()),
        offer(clock, reset, size, scale, scene, found, *pair, proposed, finished),
    )


@block
def cells_over(clock: Wire, start: Wire, side: Wire, cell: Wire, count: Wire) -> Logic:
    """Count the cells that cover a side, and three more: one a clock, from `start` on."""
    bits = len(cell) + 3
    spanned, covered, extent = word(bits), word(bits), word(bits)
    bare, covered_at_once = word(bits), SPAN - 3  # less one, so that its top bit tells when nothing is left

    @always(clock.posedge)
    def step() -> None:
        spanned.next = cell * covered_at_once
        covered.next = spanned + (cell >> 1)
        extent.next = (side << POSE_BITS) - 1
        if not bare[bits - 1]:
            bare.next = bare - cell
            count.next = count + 1
        if start:
            bare.next = extent - covered
            count.next = SPAN

    return step


@block
def strongest(clock: Wire, active: Wire, sums: Sums, best: Best, found: Wire) -> Logic:
    """Find the first largest of each 32 sums. `found` pulses 3 clocks after the last, and `best` then stays."""
    lane, lane_1, lane_2 = (counter(FILTERS - 1) for _ in range(3))  # a suffix counts clocks of delay
    prior, value, total = (word(SUM.bits, signed=True) for _ in range(3))
    valid_1, valid_2, opening, last = bit(), bit(), bit(), FILTERS - 1

    @always(clock.posedge)
    def compare() -> None:
        if sums.valid:
            lane.next = lane + 1
        if not active:
            lane.next = 0
        valid_1.next = sums.valid and active
        value.next = sums.value
        lane_1.next = lane
        valid_2.next = valid_1
        total.next = value + prior
        lane_2.next = lane_1
        opening.next = lane_1 == 0
        if valid_2 and (opening or total > best.total):
            best.total.next = total
            best.lane.next = lane_2
        found.next = valid_2 and lane_2 == last

    return compare, lookup(clock, lane, prior, values=TURN_PRIORS << TO_EVIDENCE)


@block
def offer(
    clock: Wire,
    reset: Wire,
    size: Size,
    scale: Wire,
    scene: Scene,
    found: Wire,
    here: Best,
    beside: Best,
    proposed: Channel,
    finished: Wire,
) -> Logic:
    """Make a candidate of each place that has been `found`, in 10 clocks. `finished` pulses after a scene's last."""
    ear, best, row, column = Candidate(), Best(), word(CELL_BITS), word(CELL_BITS)
    turns = [word(FACTOR.bits, signed=True) for _ in range(4)]
    evidence, prior, handicap = (word(EVIDENCE.bits, signed=True) for _ in range(3))
    last_row, last_column = word(CELL_BITS), word(CELL_BITS)
    begun, settled, ends_row, ends_scene = bit(), bit(), bit(), bit()

    @always(clock.posedge)
    def step() -> None:
        best.lane.next = beside.lane if column[0] else here.lane
        best.total.next = beside.total if column[0] else here.total
        ear.score.next = evidence - handicap
        ear.prior.next = prior - handicap
        last_row.next = scene.rows - SPAN
        last_column.next = scene.columns - SPAN
        ends_row.next = column == last_column
        ends_scene.next = row == last_row
        begun.next = found
        finished.next = False
        if settled:
            proposed.valid.next = True
        if proposed.valid and proposed.ready:
            proposed.valid.next = False
            begun.next = not column[0] and not ends_row
            column.next = column + 1
            if ends_row:
                column.next = 0
                row.next = row + 1
                finished.next = ends_scene
        if reset or finished:
            proposed.valid.next = False
            row.next = 0
            column.next = 0

    return (
        step,
        [lookup(clock, best.lane, turn, values=TURNS[:, k]) for k, turn in enumerate(turns)],
        [
            product(clock, scene.ear, turn, entry, shift=FACTOR_BITS)
            for turn, entry in zip(turns, (ear.a, ear.b, ear.c, ear.d), strict=True)
        ],
        _centre(clock, size.x, column, last_column, scene.cell, ear.x),
        _centre(clock, size.y, row, last_row, scene.cell, ear.y),
        clamp(clock, best.total, evidence, least=-FRAMED >> 1, most=FRAMED >> 1, shift=TO_EVIDENCE),
        lookup(clock, best.lane, prior, values=TURN_PRIORS),
        lookup(clock, scale, handicap, values=range(0, PER_SCALE * len(SIZES), PER_SCALE)),
        delay(clock, begun, settled, clocks=CANDIDATE_CLOCKS - 2),
        connect(ear.packed(), proposed.data),
    )


@block
def _centre(clock: Wire, middle: Wire, place: Wire, last: Wire, cell: Wire, out: Wire) -> Logic:
    halves, offset = word(CELL_BITS + 2, signed=True), word(POSE.bits)  # from the middle of the picture

    @always(clock.posedge)
    def add() -> None:
        halves.next = (place << 1) - last
        out.next = middle + offset

    return add, product(clock, halves, cell, offset, shift=1)


@block
def frame(clock: Wire, reset: Wire, size: Size, start: Wire, proposed: Channel, done: Wire) -> Logic:
    """From `start`, offer the poses that a tight crop suggests, at 40 clocks each; then pulse `done`."""
    states = enum("IDLE", "NEXT", "MULTIPLY", "OFFER", encoding="one_hot")
    state, (_, framings, entries) = Signal(states.IDLE), FRAMINGS.shape
    index, count, entry = counter(framings), counter(framings), counter(entries)
    lying, narrow, sixteenths = bit(), word(SIDE_BITS), word(SIDE_BITS + 4)
    tight, strip, side = word(SIDE_BITS + 4), word(SIDE_BITS + 4), word(SIDE_BITS)
    share, value, pose = word(FACTOR.bits + 1, signed=True), word(POSE.bits), word(entries * POSE.bits)
    prior, begun, settled, top, bits = word(EVIDENCE.bits), bit(), bit(), len(pose), len(value)
    which, half, last = word(framings.bit_length()), framings // 2, entries - 1
    shares = [[*pose, *[0] * ((1 << len(entry)) - entries)] for pose in FRAMINGS.reshape(-1, entries)]

    @always_comb
    def decode() -> None:
        which.next = concat(lying, index[len(index) - 1 :])
        sixteenths.next = narrow << 4

    @always(clock.posedge)
    def step() -> None:
        lying.next = size.width > size.height
        narrow.next = size.height if lying else size.width
        count.next = 0
        if sixteenths < strip:
            count.next = framings
        elif sixteenths < tight:
            count.next = half
        side.next = size.width if entry < 3 else size.height
        begun.next = False
        done.next = False

        if state == states.IDLE:
            index.next = 0
            if start:
                state.next = states.NEXT
        elif state == states.NEXT:
            entry.next = 0
            if index == count:
                done.next = True
                state.next = states.IDLE
            else:
                begun.next = True
                state.next = states.MULTIPLY
        elif state == states.MULTIPLY:
            if settled:
                pose.next = concat(value, pose[top:bits])
                entry.next = entry + 1
                begun.next = entry != last
                if entry == last:
                    proposed.valid.next = True
                    state.next = states.OFFER
        elif proposed.ready:
            proposed.valid.next = False
            index.next = index + 1
            state.next = states.NEXT

        if reset:
            state.next = states.IDLE
            proposed.valid.next = False

    return (
        decode,
        step,
        product(clock, size.longer, TIGHT, tight),
        product(clock, size.longer, STRIP, strip),
        lookup(clock, joined([entry, which]), share, values=[value for pose in shares for value in pose]),
        lookup(clock, which, prior, values=UPRIGHT * (FRAMINGS[..., 4].ravel() > 0)),
        product(clock, side, share, value, shift=FACTOR_BITS - POSE_BITS),
        delay(clock, begun, settled, clocks=PRODUCT_CLOCKS + 1),
        connect(joined([pose, f"{FRAMED:0{EVIDENCE.bits}b}", prior]), proposed.data),
    )
