"""Move a candidate toward the ear, and weigh the evidence for one, with two layers of filters."""

from myhdl import always, block

from auricle.golden.contract.formats import CHANGE, EVIDENCE, HIDDEN, POSE, SUM
from auricle.golden.filters import BIAS, FILTERS
from auricle.golden.reader import ROUNDS
from auricle.golden.stages.refine import (
    BRIGHTEST,
    CHANGE_BITS,
    GAIN_SHIFTS,
    MOST_CHANGE,
    MOST_EVIDENCE,
    MOST_POSE,
    TO_EVIDENCE,
    TO_HIDDEN,
)
from auricle.hw.lib.arithmetic import clamp, product
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel, connect
from auricle.hw.lib.tables import lookup
from auricle.hw.stages.shapes import PITCH_BITS, Candidate, Orders, Sums
from auricle.hw.views import search_view


@block
def refine(
    clock: Wire,
    reset: Wire,
    turn: Wire,
    chosen: Channel,
    view: Channel,
    orders: Orders,
    walked: Wire,
    sums: Sums,
    refined: Channel,
) -> Logic:
    """Ask for the view at a candidate's pose, and offer the candidate as round `turn` updates it.

    That is 100 clocks after the view's last feature has been read. The update settles while the unused sums pass.
    """
    old, new, pitch, quarters = Candidate(), Candidate(), word(PITCH_BITS), word(2)
    total, hidden = word(SUM.bits, signed=True), word(HIDDEN.bits)
    evidence, change = word(EVIDENCE.bits, signed=True), word(CHANGE.bits, signed=True)
    weighed, changes = word(EVIDENCE.bits, signed=True), [word(CHANGE.bits, signed=True) for _ in range(6)]
    lane, lane_1, busy, valid, valid_1 = counter(2 * FILTERS - 1), counter(2 * FILTERS - 1), bit(), bit(), bit()
    inputs_over, biased, last_hidden, last = bit(), bit(), FILTERS - 1, 2 * FILTERS - 1
    rows = (old.a, old.b, old.x, new.a, new.b, new.x), (old.c, old.d, old.y, new.c, new.d, new.y)

    @always(clock.posedge)
    def step() -> None:
        valid.next = sums.valid and busy
        total.next = sums.value
        if valid:
            lane.next = lane + 1
        valid_1.next = valid
        lane_1.next = lane

        orders.row.next = 0
        orders.column.next = 0
        orders.start.next = view.valid and view.ready
        inputs_over.next = (walked and busy) or (valid_1 and lane_1 == last_hidden)
        orders.add.next = inputs_over or (valid_1 and lane_1 <= last_hidden)
        orders.value.next = hidden
        if inputs_over:
            orders.value.next = BIAS
        biased.next = inputs_over
        orders.close.next = biased

        if view.ready:
            view.valid.next = False
        if chosen.valid and not busy:
            busy.next = True
            view.valid.next = True
        if refined.ready:
            refined.valid.next = False
        if valid_1 and lane_1 == last:
            refined.valid.next = True
        chosen.ready.next = refined.valid and refined.ready
        if chosen.ready or reset:
            busy.next = False
            lane.next = 0
            view.valid.next = False
            refined.valid.next = False

    plan = zip((pitch, orders.rows, orders.columns, orders.first, quarters), ROUNDS.T[[0, 1, 2, 3, 5]], strict=True)
    return (
        step,
        old.follow(chosen.data),
        [lookup(clock, turn, entry, values=values) for entry, values in plan],
        search_view(clock, old.pose(), pitch, orders.rows, orders.columns, view.data),
        clamp(clock, total, hidden, least=0, most=BRIGHTEST, shift=TO_HIDDEN),
        clamp(clock, total, evidence, least=-MOST_EVIDENCE, most=MOST_EVIDENCE, shift=TO_EVIDENCE),
        clamp(clock, total, change, least=-MOST_CHANGE, most=MOST_CHANGE),
        _keep(clock, valid_1, lane_1, evidence, weighed, at=FILTERS),
        [_keep(clock, valid_1, lane_1, change, kept, at=FILTERS + 1 + k) for k, kept in enumerate(changes)],
        weigh(clock, old, weighed, quarters, new.score),
        connect(old.prior, new.prior),
        [
            move(clock, row[0], row[1], changes[k], changes[3 + k], row[k], row[3 + k], gain=int(GAIN_SHIFTS[k]))
            for row in rows
            for k in range(3)
        ],
        connect(new.packed(), refined.data),
    )


@block
def _keep(clock: Wire, valid: Wire, lane: Wire, value: Wire, kept: Wire, *, at: int) -> Logic:
    @always(clock.posedge)
    def hold() -> None:
        if valid and lane == at:
            kept.next = value

    return hold


@block
def weigh(clock: Wire, old: Candidate, evidence: Wire, quarters: Wire, score: Wire) -> Logic:
    """Keep so many `quarters` of the old score, and take the rest from the evidence and the prior. Settles in 7."""
    fresh, kept = word(EVIDENCE.bits, signed=True), word(EVIDENCE.bits, signed=True)
    excess = word(EVIDENCE.bits + 1, signed=True)

    @always(clock.posedge)
    def add() -> None:
        fresh.next = evidence + old.prior
        excess.next = old.score - fresh
        score.next = fresh + kept

    return add, product(clock, excess, quarters, kept, shift=2)


@block
def move(
    clock: Wire, across: Wire, down: Wire, by_across: Wire, by_down: Wire, old: Wire, new: Wire, *, gain: int
) -> Logic:
    """Update one entry of a pose. Settles in 7 clocks."""
    bits, shift = POSE.bits + CHANGE.bits, CHANGE_BITS + gain
    first, second, moved = (word(bits, signed=True) for _ in range(3))
    changed = word(POSE.bits + 2, signed=True)

    @always(clock.posedge)
    def add() -> None:
        moved.next = first + second
        changed.next = old + moved[bits:shift].signed()

    return (
        product(clock, across, by_across, first),
        product(clock, down, by_down, second),
        add,
        clamp(clock, changed, new, least=-MOST_POSE, most=MOST_POSE),
    )
