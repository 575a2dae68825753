"""A view of the stored picture: affine, bilinear, and in log brightness."""

from myhdl import always, always_comb, block, modbv

from auricle.golden.contract.formats import PIXEL, POSITION, SAMPLE, STEP
from auricle.golden.stages.levels import LEVELS
from auricle.golden.stages.warp import (
    AREA_SHIFT,
    LOGS,
    NEXT_LEVEL,
    PHASE_BITS,
    PHASES,
    POSITION_BITS,
    TO_POSITION,
    TO_SAMPLE,
    TO_STEP,
)
from auricle.hw.lib.arithmetic import PRODUCT_CLOCKS, distance, product
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import BOTTOM, FIRST, LAST, MARKS, TOP, VALID, Raster, connect, delay, field
from auricle.hw.lib.tables import ROM_CLOCKS, rom
from auricle.hw.stages.levels import READ_CLOCKS, Square
from auricle.hw.stages.shapes import SIDE_BITS, Course, Placement, Size, View

PLACE_CLOCKS = 2 * PRODUCT_CLOCKS + 8
AXIS_CLOCKS, BETWEEN_CLOCKS = 4, PRODUCT_CLOCKS + 2
SAMPLE_CLOCKS = AXIS_CLOCKS + READ_CLOCKS + 2 * BETWEEN_CLOCKS + 1
WARP_CLOCKS = SAMPLE_CLOCKS + ROM_CLOCKS + 1


@block
def place(clock: Wire, view: View, placement: Placement) -> Logic:
    """Work out a steady view's steps, its first point and its level, within PLACE_CLOCKS."""
    x, y, bits = placement.x, placement.y, STEP.bits - AREA_SHIFT
    steps = [word(bits, signed=True) for _ in range(4)]
    falling, rising, area = word(2 * bits, signed=True), word(2 * bits, signed=True), word(2 * bits)
    beyond, smaller, bits_of_level = word(LEVELS - 1), LEVELS - 1, len(placement.level)

    @always(clock.posedge)
    def compare() -> None:
        number = modbv(0)[bits_of_level:]
        placement.level.next = 0
        for level in range(smaller):
            number += 1
            beyond.next[level] = (area >> 2 * level) >= NEXT_LEVEL
            if beyond[level]:
                placement.level.next = number

    return (
        compare,
        course(clock, view, view.a, view.b, view.x, x),
        course(clock, view, view.c, view.d, view.y, y),
        [field(step, cut, AREA_SHIFT) for step, cut in zip((x.right, y.below, x.below, y.right), steps, strict=True)],
        product(clock, steps[0], steps[1], falling),
        product(clock, steps[2], steps[3], rising),
        distance(clock, falling, rising, area),
    )


@block
def course(clock: Wire, view: View, across: Wire, down: Wire, centre: Wire, out: Course) -> Logic:
    """Place one coordinate, from its row of the pose. Settles in 12 clocks."""
    bits = POSITION.bits + 1
    back, up, both = (word(bits, signed=True) for _ in range(3))
    right, below, middle = word(STEP.bits, signed=True), word(STEP.bits, signed=True), word(bits - 1, signed=True)

    @always(clock.posedge)
    def add() -> None:
        out.right.next = right
        out.below.next = below
        both.next = back + up
        middle.next = centre
        out.first.next = (middle << TO_POSITION) - both[bits:1].signed()

    return (
        add,
        product(clock, across, view.across, right, shift=TO_STEP),
        product(clock, down, view.down, below, shift=TO_STEP),
        product(clock, out.right, view.back, back),
        product(clock, out.below, view.up, up),
    )


@block
def warp(
    clock: Wire,
    reset: Wire,
    start: Wire,
    room: Wire,
    view: View,
    placement: Placement,
    size: Size,
    square: Square,
    samples: Raster,
    logs: Raster,
    inside: Raster,
) -> Logic:
    """Give a placed view from `start` on, a pixel a clock. A line begins only with `room`.

    `samples` are in the format SAMPLE, and `logs` in LOG, 3 clocks later. `inside` tells, on marks of its own, which
    pixels lie in the picture. Latency: WARP_CLOCKS.
    """
    marks, begin = word(MARKS), bit()
    x_weight, y_weight, late_weight = (word(PHASE_BITS + 1) for _ in range(3))
    x_inside, y_inside = bit(), bit()
    even, odd, mixed = word(PIXEL.bits + PHASE_BITS), word(PIXEL.bits + PHASE_BITS), word(PIXEL.bits + 2 * PHASE_BITS)
    sample, index, log, within = samples.data[0], word(SAMPLE.bits), word(logs.bits), inside.data[0]
    top = len(mixed)

    @always(clock.posedge)
    def round_off() -> None:
        sample.next = mixed[top:TO_SAMPLE] + mixed[TO_SAMPLE - 1]
        index.next = sample
        within.next = x_inside and y_inside
        square.level.next = placement.level

    return (
        scan(clock, reset, start, room, view, begin, marks),
        axis(clock, start, begin, placement.x, square.level, size.width, square.x, x_weight, x_inside),
        axis(clock, start, begin, placement.y, square.level, size.height, square.y, y_weight, y_inside),
        between(clock, square.even_even, square.even_odd, x_weight, even),
        between(clock, square.odd_even, square.odd_odd, x_weight, odd),
        delay(clock, y_weight, late_weight, clocks=BETWEEN_CLOCKS),
        between(clock, even, odd, late_weight, mixed),
        round_off,
        rom(clock, index, log, values=LOGS),
        connect(log, logs.data[0]),
        delay(clock, marks, inside.marks, clocks=2),
        delay(clock, inside.marks, samples.marks, clocks=SAMPLE_CLOCKS - 2),
        delay(clock, samples.marks, logs.marks, clocks=ROM_CLOCKS + 1),
    )


@block
def scan(clock: Wire, reset: Wire, start: Wire, room: Wire, view: View, begin: Wire, marks: Wire) -> Logic:
    """Mark a view's pixels. `begin` is high on the clock before each line."""
    columns, lines = word(SIDE_BITS), word(SIDE_BITS)  # that are left
    pending, between_lines, opening = bit(), bit(), bit()

    @always_comb
    def decide() -> None:
        begin.next = pending and between_lines and room

    @always(clock.posedge)
    def step() -> None:
        columns.next = columns - 1
        marks.next[FIRST] = begin
        marks.next[LAST] = columns == 2
        if between_lines:
            marks.next[VALID] = False
        if columns == 2:
            between_lines.next = True
        if begin:
            columns.next = view.width
            lines.next = lines - 1
            pending.next = lines != 1
            between_lines.next = view.width == 1
            opening.next = False
            marks.next[VALID] = True
            marks.next[LAST] = view.width == 1
            marks.next[TOP] = opening
            marks.next[BOTTOM] = lines == 1
        if start:
            lines.next = view.height
            pending.next = True
            opening.next = True
        if reset:
            pending.next = False
            between_lines.next = True
            marks.next[VALID] = False

    return decide, step


@block
def axis(
    clock: Wire,
    start: Wire,
    begin: Wire,
    path: Course,
    level: Wire,
    side: Wire,
    pixel: Wire,
    weight: Wire,
    inside: Wire,
) -> Logic:
    """Follow one coordinate. From a pixel's marks, `inside` takes 1 clock and the stored `pixel` before it 4.

    `weight` is that of the odd one of the two pixels around the point, and comes with their values from the store.
    """
    bits, dropped, fine = POSITION.bits, POSITION_BITS - PHASE_BITS, SIDE_BITS + PHASE_BITS
    line_start, position = word(bits, signed=True), word(bits, signed=True)
    shifted, centred = word(bits - dropped, signed=True), word(bits - dropped, signed=True)
    on_level, last, near, phases, odd_weight = (
        word(SIDE_BITS),
        word(SIDE_BITS),
        word(fine),
        word(fine),
        word(len(weight)),
    )
    before, beyond, sign, half = bit(), bit(), bits - dropped - 1, PHASES // 2

    @always(clock.posedge)
    def step() -> None:
        position.next = position + path.right
        if begin:
            position.next = line_start
            line_start.next = line_start + path.below
        if start:
            line_start.next = path.first
        on_level.next = side >> level
        last.next = on_level - 1

        coarse = modbv(0, min=-(1 << sign), max=1 << sign)
        coarse[:] = position[bits:dropped]
        inside.next = position[bits:POSITION_BITS] < side
        shifted.next = coarse >> level
        centred.next = shifted - half
        before.next = centred[sign]
        beyond.next = centred[sign:PHASE_BITS] >= last
        near.next = centred[fine:]
        if before:
            phases.next = 0
        elif beyond:
            phases.next = last << PHASE_BITS
        else:
            phases.next = near
        odd_weight.next = phases[PHASE_BITS:]
        if phases[PHASE_BITS]:
            odd_weight.next = PHASES - phases[PHASE_BITS:]

    return step, field(phases, pixel, PHASE_BITS), delay(clock, odd_weight, weight, clocks=READ_CLOCKS - 1)


@block
def between(clock: Wire, even: Wire, odd: Wire, weight: Wire, out: Wire) -> Logic:
    """Give `even * (32 - weight) + odd * weight`. Latency 6."""
    rise, weight_1 = word(len(even) + 1, signed=True), word(len(weight))
    gain, base = word(len(out)), word(len(even))

    @always(clock.posedge)
    def mix() -> None:
        rise.next = odd - even
        weight_1.next = weight
        out.next = (base << PHASE_BITS) + gain

    return mix, product(clock, rise, weight_1, gain), delay(clock, even, base, clocks=PRODUCT_CLOCKS + 1)
