"""The search: from a stored picture to the poses that are worth describing.

frame -+-> insert -> choose -+-> refine -+-> (back to insert, for the next round)
slide -+               ^     |           +-> insert, among the finalists -> (back to choose, once)
                       |     +-> detect
"""

from myhdl import Signal, always, block, enum

from auricle.golden.contract.detections import CONVINCING, MOST_DETECTIONS
from auricle.golden.contract.formats import POSE
from auricle.golden.reader import LARGE_EAR, ROUNDS, SHORTEST_SIDE
from auricle.golden.stages.choose import SLOTS
from auricle.golden.stages.slide import LARGE_SCALES, SCALES
from auricle.hw.config import power_of_two
from auricle.hw.lib.arithmetic import product
from auricle.hw.lib.records import branch, fork, gather, select
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel, delay
from auricle.hw.lib.tables import lookup
from auricle.hw.stages.choose import HEIGHT_CLOCKS, choose, detect, ear_height, insert
from auricle.hw.stages.correlate import Load, correlate
from auricle.hw.stages.refine import refine
from auricle.hw.stages.shapes import CANDIDATE_BITS, Candidate, Features, Orders, Size, Sums
from auricle.hw.stages.slide import frame, slide

TAKEN = [*ROUNDS[:, 4].tolist(), MOST_DETECTIONS]  # in each round, and from the finalists
LAST_ROUND, FINAL = len(ROUNDS) - 1, len(ROUNDS)
FINALISTS = min(SLOTS, power_of_two(2 * TAKEN[LAST_ROUND]))


class Progress:
    """How far the search has come. Each of its steps has a pulse that starts it and one that ends it."""

    def __init__(self) -> None:
        self.scale, self.turn = counter(SCALES), counter(FINAL)
        self.sliding, self.last_round, self.final = bit(), bit(), bit()
        self.frame, self.framed, self.slide, self.slid = bit(), bit(), bit(), bit()
        self.rank, self.conclude, self.listed = bit(), bit(), bit()


@block
def locate(
    clock: Wire,
    reset: Wire,
    start: Wire,
    size: Size,
    load: Load,
    scene_view: Channel,
    ear_view: Channel,
    features: Features,
    concluding: Wire,
    detected: Channel,
    done: Wire,
) -> Logic:
    """Search from `start`. After `concluding` pulses, no view is asked for; the detections follow, and then `done`."""
    at, most, best = Progress(), counter(max(TAKEN)), word(CANDIDATE_BITS)
    framed, slid, refined, offered, ranked, finalists, listed = (Channel(CANDIDATE_BITS) for _ in range(7))
    chosen, again, finalist = branch(detected), branch(refined), branch(refined)
    to_refine, to_detect, drained, finalists_drained, close = branch(chosen), branch(chosen), bit(), bit(), bit()
    slide_orders, refine_orders, orders, order = Orders(), Orders(), Orders(), word(Orders().bits())
    walked, here, beside = bit(), Sums(), Sums()

    @always(clock.posedge)
    def report() -> None:
        close.next = drained or finalists_drained
        concluding.next = at.conclude
        done.next = at.listed and at.final

    return (
        schedule(clock, reset, start, size, best, at),
        report,
        frame(clock, reset, size, at.frame, framed, at.framed),
        slide(clock, reset, size, at.slide, at.scale, scene_view, slide_orders, walked, here, beside, slid, at.slid),
        gather(clock, reset, [framed, slid, again], offered),
        insert(clock, reset, offered, at.rank, ranked, drained, word(CANDIDATE_BITS), slots=SLOTS),
        gather(clock, reset, [ranked, finalists], listed),
        lookup(clock, at.turn, most, values=TAKEN),
        choose(clock, reset, listed, close, most, chosen, at.listed, slots=max(TAKEN)),
        fork(chosen, at.final, to_refine, to_detect),
        refine(clock, reset, at.turn, to_refine, ear_view, refine_orders, walked, here, refined),
        fork(refined, at.last_round, again, finalist),
        insert(clock, reset, finalist, at.conclude, finalists, finalists_drained, best, slots=FINALISTS),
        detect(clock, reset, to_detect, at.listed, detected),
        select(clock, at.sliding, refine_orders.packed(), slide_orders.packed(), order),
        orders.follow(order),
        correlate(clock, reset, features, orders, load, walked, here, beside),
    )


@block
def schedule(clock: Wire, reset: Wire, start: Wire, size: Size, best: Wire, at: Progress) -> Logic:
    """Search the large scales, and then the small ones unless the `best` finalist is a large and convincing ear."""
    states = enum("IDLE", "FRAME", "SLIDE", "ROUND", "JUDGE", "FINAL", encoding="one_hot")
    state, leader, height, large = Signal(states.IDLE), Candidate(), word(POSE.bits), word(POSE.bits)
    tiny, convinced, tall, judging, judged = bit(), bit(), bit(), bit(), bit()

    @always(clock.posedge)
    def step() -> None:
        tiny.next = size.width < SHORTEST_SIDE or size.height < SHORTEST_SIDE
        convinced.next = leader.score >= CONVINCING
        tall.next = height >= large
        at.sliding.next = state == states.SLIDE
        at.last_round.next = at.turn == LAST_ROUND
        at.final.next = state == states.FINAL
        at.frame.next = False
        at.slide.next = False
        at.rank.next = False
        at.conclude.next = False
        judging.next = False

        if state == states.IDLE:
            at.scale.next = 0
            if start and tiny:
                at.conclude.next = True
                state.next = states.FINAL
            elif start:
                at.frame.next = True
                state.next = states.FRAME
        elif state == states.FRAME:
            if at.framed:
                at.slide.next = True
                state.next = states.SLIDE
        elif state == states.SLIDE:
            at.turn.next = 0
            if at.slid:
                at.scale.next = at.scale + 1
                if at.scale == LARGE_SCALES - 1 or at.scale == SCALES - 1:
                    at.rank.next = True
                    state.next = states.ROUND
                else:
                    at.slide.next = True
        elif state == states.ROUND:
            if at.listed and at.last_round:
                judging.next = True
                state.next = states.JUDGE
            elif at.listed:
                at.turn.next = at.turn + 1
                at.rank.next = True
        elif state == states.JUDGE:
            if judged and (at.scale == SCALES or (convinced and tall)):
                at.conclude.next = True
                state.next = states.FINAL
            elif judged:
                at.slide.next = True
                state.next = states.SLIDE
        else:
            at.turn.next = FINAL
            if at.listed:
                state.next = states.IDLE

        if reset:
            state.next = states.IDLE

    return (
        step,
        leader.follow(best),
        ear_height(clock, leader, height),
        product(clock, size.longer, LARGE_EAR << POSE.fraction, large, shift=6),
        delay(clock, judging, judged, clocks=HEIGHT_CLOCKS + 1),
    )
