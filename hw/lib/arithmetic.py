"""One operation a block, each with its result in a register."""

from myhdl import always, block, modbv

from auricle.hw.lib.signals import Logic, Wire, word
from auricle.hw.lib.stream import delay, field

MULTIPLIER_BITS = 18  # signed
PRODUCT_CLOCKS = 4


def _signed_bits(value: Wire) -> int:
    return len(value) + (value.min >= 0)


@block
def product(clock: Wire, a: Wire, b: Wire | int, out: Wire, *, shift: int = 0) -> Logic:
    """Give `a * b >> shift`. Latency 4, or 5 if `a` is signed and wider than a multiplier.

    A multiplier takes most of a clock and may lie far from its user, so there are two registers on each side of it.
    """
    constant = isinstance(b, int)
    a_bits, b_bits = _signed_bits(a), b.bit_length() + 1 if isinstance(b, int) else _signed_bits(b)
    x, x_1, y, y_1 = (word(bits, signed=True) for bits in (a_bits, a_bits, b_bits, b_bits))
    whole, part = word(max(a_bits + b_bits, shift + len(out)), signed=True), word(len(out))
    if a_bits > MULTIPLIER_BITS:
        return _wide_product(clock, a, b, whole), field(whole, out, shift)

    @always(clock.posedge)
    def scale() -> None:
        x.next = a
        x_1.next = x
        whole.next = x_1 * b

    @always(clock.posedge)
    def multiply() -> None:
        x.next = a
        y.next = b
        whole.next = x_1 * y_1

    @always(clock.posedge)
    def unshared() -> None:  # verilog.py keeps these registers from being merged with another multiplier's
        x_1.next = x
        y_1.next = y

    return scale if constant else (multiply, unshared), field(whole, part, shift), delay(clock, part, out, clocks=1)


@block
def _wide_product(clock: Wire, a: Wire, b: Wire, whole: Wire) -> Logic:
    cut = len(a) // 2
    low, high = word(cut), word(len(a) - cut, signed=True)
    low_part, high_part = word(len(whole), signed=True), word(len(whole), signed=True)

    @always(clock.posedge)
    def add() -> None:
        whole.next = low_part + (high_part << cut)

    parts = (low, 0, low_part), (high, cut, high_part)
    return add, [(field(a, part, start), product(clock, part, b, out)) for part, start, out in parts]


@block
def clamp(clock: Wire, value: Wire, out: Wire, *, least: int, most: int, shift: int = 0) -> Logic:
    """Give `value >> shift`, brought within `least` and `most`. Latency 1."""
    floor, ceiling, top = least << shift, (most + 1 << shift) - 1, shift + len(out)
    signed, bits = value.min < 0, max(len(value), top) + 1
    lowest = least % (1 << len(out))

    @always(clock.posedge)
    def limit() -> None:
        wide = modbv(0, min=-(1 << bits - 1), max=1 << bits - 1)
        wide[:] = value
        out.next = wide[top:shift]
        if wide > ceiling:
            out.next = most
        if signed and wide < floor:
            out.next = lowest

    return limit


@block
def magnitude(clock: Wire, value: Wire, out: Wire) -> Logic:
    """Give the size of a signed value, in one bit fewer. Latency 1."""
    bits = len(out)

    @always(clock.posedge)
    def negate() -> None:
        out.next = value[bits:]
        if value[bits]:
            out.next = -value[bits:]

    return negate


@block
def distance(clock: Wire, a: Wire, b: Wire, out: Wire) -> Logic:
    """Give `|a - b|` of signed values, in as many bits. Latency 2."""
    difference = word(len(out) + 1, signed=True)

    @always(clock.posedge)
    def subtract() -> None:
        difference.next = a - b

    return subtract, magnitude(clock, difference, out)


@block
def larger(clock: Wire, a: Wire, b: Wire, out: Wire) -> Logic:
    """Give the larger of two unsigned values. Latency 1."""

    @always(clock.posedge)
    def compare() -> None:
        out.next = b
        if a > b:
            out.next = a

    return compare
