"""Keep the likeliest candidates that are not the same ear in nearly the same pose.

These blocks work on a candidate where it lies, in a channel's steady `data`, and pulse `ready` when they have done.
"""

from myhdl import Signal, always, always_comb, block, enum

from auricle.golden.contract.detections import CONVINCING, PLAUSIBLE
from auricle.golden.contract.formats import EVIDENCE, POSE
from auricle.golden.stages.choose import CLOSE_SECOND, FAINTEST
from auricle.hw.config import power_of_two
from auricle.hw.lib.arithmetic import distance, larger, magnitude
from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel, delay
from auricle.hw.stages.shapes import CANDIDATE_BITS, Candidate

HEIGHT_CLOCKS = 3
ALIKE_CLOCKS = 7
STEP_CLOCKS = 3  # for each candidate that another overtakes


@block
def ear_height(clock: Wire, ear: Candidate, height: Wire) -> Logic:
    """Give the length of a steady pose's axis, to within 12%. Settles in 3 clocks."""
    across, down, longer, shorter = (word(POSE.bits - 1) for _ in range(4))

    @always(clock.posedge)
    def add() -> None:
        longer.next = down
        shorter.next = across
        if across > down:
            longer.next = across
            shorter.next = down
        height.next = longer + (shorter >> 1)

    return magnitude(clock, ear.b, across), magnitude(clock, ear.d, down), add


@block
def insert(
    clock: Wire, reset: Wire, offered: Channel, drain: Wire, ranked: Channel, drained: Wire, best: Wire, *, slots: int
) -> Logic:
    """Keep the best `slots` candidates, a power of two, in order. Each takes 3 clocks, and 3 for each that it passes.

    After `drain`, they leave on `ranked`, best first, and `drained` pulses. `best` is the first, or 0 without any.
    """
    states = enum("IDLE", "FETCH", "COMPARE", "WRITE", "NEXT", "OFFER", encoding="one_hot")
    state, new, old = Signal(states.IDLE), Candidate(), Candidate()
    count, at, read_at, bits = counter(slots), counter(slots), counter(slots - 1), slots.bit_length() - 1
    overtakes, first, write, leads, draining, written = bit(), bit(), bit(), bit(), bit(), word(CANDIDATE_BITS)

    @always_comb
    def pick() -> None:
        written.next = ranked.data if overtakes else offered.data

    @always(clock.posedge)
    def step() -> None:
        offered.ready.next = False
        drained.next = False
        write.next = False
        leads.next = False
        first.next = at == 0
        overtakes.next = old.score < new.score and not first
        if drain:
            draining.next = True
        if leads:
            best.next = offered.data
        if drained:
            best.next = 0

        if state == states.IDLE:
            if offered.valid and not offered.ready:
                at.next = count
                read_at.next = count[bits:] - 1
                state.next = states.FETCH
            elif draining:
                at.next = 0
                read_at.next = 0
                state.next = states.NEXT
        elif state == states.FETCH:
            state.next = states.COMPARE
        elif state == states.COMPARE:
            write.next = not at[bits]
            leads.next = first
            state.next = states.WRITE
        elif state == states.WRITE:
            at.next = at - 1
            read_at.next = read_at - 1
            state.next = states.FETCH
            if not overtakes:
                offered.ready.next = True
                state.next = states.IDLE
                if not count[bits]:
                    count.next = count + 1
        elif state == states.NEXT:
            if at == count:
                count.next = 0
                draining.next = False
                drained.next = True
                state.next = states.IDLE
            else:
                ranked.valid.next = True
                state.next = states.OFFER
        elif ranked.ready:
            ranked.valid.next = False
            at.next = at + 1
            read_at.next = read_at + 1
            state.next = states.NEXT

        if reset:
            state.next = states.IDLE
            count.next = 0
            draining.next = False
            drained.next = False
            ranked.valid.next = False
            best.next = 0

    return (
        pick,
        step,
        new.follow(offered.data),
        old.follow(ranked.data),
        ram(clock, write, at(bits, 0), written, True, read_at, ranked.data, depth=slots),
    )


@block
def alike(clock: Wire, ear: Candidate, kept: Candidate, verdict: Wire) -> Logic:
    """Tell whether two steady poses put the ear's outline within a fifth of its height. Settles in 7 clocks."""
    gaps = [word(POSE.bits) for _ in range(6)]
    x, y, moved, fivefold = word(POSE.bits + 1), word(POSE.bits + 1), word(POSE.bits + 1), word(POSE.bits + 4)
    height = word(POSE.bits)

    @always(clock.posedge)
    def compare() -> None:
        fivefold.next = (moved << 2) + moved
        verdict.next = fivefold < height

    return (
        [distance(clock, *entries) for entries in zip(ear.pose().values(), kept.pose().values(), gaps, strict=True)],
        _movement(clock, *gaps[:3], x),
        _movement(clock, *gaps[3:], y),
        larger(clock, x, y, moved),
        ear_height(clock, kept, height),
        compare,
    )


@block
def _movement(clock: Wire, across: Wire, down: Wire, centre: Wire, out: Wire) -> Logic:
    turned = word(POSE.bits - 1)

    @always(clock.posedge)
    def add() -> None:
        out.next = turned + centre

    return larger(clock, across(POSE.bits, 2), down(POSE.bits, 1), turned), add


@block
def choose(
    clock: Wire, reset: Wire, ranked: Channel, close: Wire, most: Wire, chosen: Channel, done: Wire, *, slots: int
) -> Logic:
    """Take up to `most` of a ranked list, passing over those like one already taken, at 10 clocks a comparison.

    After `close`, those taken leave on `chosen`, and `done` pulses. `most` is steady, and no more than `slots`.
    """
    states = enum("IDLE", "NEXT", "COMPARE", "LIST", "OFFER", encoding="one_hot")
    state, ear, kept, depth = Signal(states.IDLE), Candidate(), Candidate(), power_of_two(max(2, slots))
    taken, at, bits = counter(depth), counter(depth), depth.bit_length() - 1
    closing, write, fetched, settled, same = bit(), bit(), bit(), bit(), bit()

    @always(clock.posedge)
    def step() -> None:
        ranked.ready.next = False
        done.next = False
        write.next = False
        fetched.next = False
        if close:
            closing.next = True

        if state == states.IDLE:
            at.next = 0
            if ranked.valid and not ranked.ready:
                if taken == most:
                    ranked.ready.next = True
                else:
                    state.next = states.NEXT
            elif closing:
                state.next = states.LIST
        elif state == states.NEXT:
            if at == taken:
                write.next = True
                taken.next = taken + 1
                ranked.ready.next = True
                state.next = states.IDLE
            else:
                fetched.next = True
                state.next = states.COMPARE
        elif state == states.COMPARE:
            if settled:
                at.next = at + 1
                state.next = states.NEXT
                if same:
                    ranked.ready.next = True
                    state.next = states.IDLE
        elif state == states.LIST:
            if at == taken:
                taken.next = 0
                closing.next = False
                done.next = True
                state.next = states.IDLE
            else:
                chosen.valid.next = True
                state.next = states.OFFER
        elif chosen.ready:
            chosen.valid.next = False
            at.next = at + 1
            state.next = states.LIST

        if reset:
            state.next = states.IDLE
            taken.next = 0
            closing.next = False
            done.next = False
            chosen.valid.next = False

    return (
        step,
        ear.follow(ranked.data),
        kept.follow(chosen.data),
        ram(clock, write, at(bits, 0), ranked.data, True, at(bits, 0), chosen.data, depth=depth),
        alike(clock, ear, kept, same),
        delay(clock, fetched, settled, clocks=ALIKE_CLOCKS),
    )


@block
def detect(clock: Wire, reset: Wire, chosen: Channel, done: Wire, detected: Channel) -> Logic:
    """Pass on those of a list that are worth describing, after 8 clocks each. `detected` shares the list's `data`.

    `done` ends a list.
    """
    ear, best_x, best_y = Candidate(), word(POSE.bits, signed=True), word(POSE.bits, signed=True)
    best_score, behind = word(EVIDENCE.bits, signed=True), word(EVIDENCE.bits + 1, signed=True)
    height, best_height, taller, across, down, apart = (word(POSE.bits) for _ in range(6))
    first, busy, begun, settled, elsewhere, plausible, doubtful, close, visible = (bit() for _ in range(9))
    twice = word(POSE.bits + 1)

    @always_comb
    def double() -> None:
        twice.next = apart << 1

    @always(clock.posedge)
    def step() -> None:
        if first:
            best_x.next = ear.x
            best_y.next = ear.y
            best_score.next = ear.score
            best_height.next = height
        behind.next = best_score - ear.score
        elsewhere.next = twice > taller
        plausible.next = ear.score >= PLAUSIBLE
        doubtful.next = best_score < CONVINCING
        close.next = behind <= CLOSE_SECOND
        visible.next = ear.score >= FAINTEST

        begun.next = chosen.valid and not busy
        busy.next = chosen.valid and not chosen.ready
        chosen.ready.next = detected.valid and detected.ready
        if detected.ready:
            detected.valid.next = False
        if settled:
            first.next = False
            if visible and ((plausible and elsewhere) or doubtful or close):
                detected.valid.next = True
            else:
                chosen.ready.next = True
        if done or reset:
            first.next = True
            detected.valid.next = False

    return (
        double,
        step,
        ear.follow(chosen.data),
        ear_height(clock, ear, height),
        larger(clock, height, best_height, taller),
        distance(clock, ear.x, best_x, across),
        distance(clock, ear.y, best_y, down),
        larger(clock, across, down, apart),
        delay(clock, begun, settled, clocks=HEIGHT_CLOCKS + 3),
    )
