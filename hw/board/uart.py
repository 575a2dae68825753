"""A UART: eight data bits, no parity, one stop bit. A bit may last a fractional number of clocks, from 1 up."""

from fractions import Fraction

from myhdl import always, always_comb, block, concat

from auricle.golden.contract.packets import BITS_PER_BYTE
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel


@block
def bit_clock(clock: Wire, running: Wire, tick: Wire, *, first: Fraction, period: Fraction) -> Logic:
    """Tick `first` clocks after the last clock with `running` low, and then every `period`, each rounded down."""
    step = period.denominator  # time is counted in this fraction of a clock, so that no error builds up
    start, refill = int(first * step) - step, period.numerator - step
    left = counter(max(start, period.numerator))

    @always_comb
    def due() -> None:
        tick.next = running and left < step

    @always(clock.posedge)
    def count() -> None:
        if not running:
            left.next = start
        elif tick:
            left.next = left + refill
        else:
            left.next = left - step

    return due, count


@block
def receiver(clock: Wire, reset: Wire, pin: Wire, outlet: Channel, *, clocks_per_bit: Fraction) -> Logic:
    """Offer each byte for one clock: a UART cannot wait for `ready`. A byte without a stop bit is left out."""
    unsettled, line, was_high = bit(True), bit(True), bit(True)
    running, tick, bits = bit(), bit(), counter(8)

    @always(clock.posedge)
    def sample() -> None:
        unsettled.next = pin
        line.next = unsettled
        was_high.next = line
        outlet.valid.next = False
        if not running:
            running.next = was_high and not line
            bits.next = 0
        elif tick:
            if bits == 8:
                outlet.valid.next = line
                running.next = False
            else:
                outlet.data.next = concat(line, outlet.data[8:1])
                bits.next = bits + 1
        if reset:
            running.next = False

    # The start edge is seen half a clock late on average, so rounding down finds the middle of each bit.
    return sample, bit_clock(clock, running, tick, first=clocks_per_bit * 3 / 2, period=clocks_per_bit)


@block
def transmitter(clock: Wire, reset: Wire, inlet: Channel, pin: Wire, *, clocks_per_bit: Fraction) -> Logic:
    """Send each byte. `pin` comes straight from a register, which should start high."""
    unsent, running, tick, bits = word(8), bit(), bit(), counter(BITS_PER_BYTE)

    @always_comb
    def idle() -> None:
        inlet.ready.next = not running

    @always(clock.posedge)
    def shift() -> None:
        if not running:
            running.next = inlet.valid
            pin.next = not inlet.valid
            unsent.next = inlet.data
            bits.next = 1
        elif tick:
            pin.next = unsent[0]
            unsent.next = concat(True, unsent[8:1])
            bits.next = bits + 1
            running.next = bits != BITS_PER_BYTE
        if reset:
            running.next = False
            pin.next = True

    return idle, shift, bit_clock(clock, running, tick, first=clocks_per_bit + Fraction(1, 2), period=clocks_per_bit)
