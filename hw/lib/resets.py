"""Stretches the reset, so that only control needs one."""

from myhdl import always, always_comb, block

from auricle.hw.lib.signals import Logic, Wire, bit, counter
from auricle.hw.lib.stream import RESET_CLOCKS


@block
def resets(clock: Wire, aresetn: Wire, reset: Wire, port_reset: Wire, *, clocks: int = RESET_CLOCKS) -> Logic:
    """Hold both for `clocks`, a power of two, after `aresetn` and power-up. Only `port_reset` starts at once."""
    elapsed, over = counter(clocks), bit()
    done = len(elapsed) - 1  # the bit that `clocks` sets

    @always(clock.posedge)
    def stretch() -> None:
        if not elapsed[done]:
            elapsed.next = elapsed + 1
        over.next = elapsed[done]
        reset.next = not elapsed[done]
        if not aresetn:
            elapsed.next = 0
            over.next = False

    @always_comb
    def at_once() -> None:
        port_reset.next = not (aresetn and over)

    return stretch, at_once
