"""A skid buffer: a register in both directions of a channel."""

from myhdl import always, block

from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import Channel


@block
def skid(clock: Wire, reset: Wire, inlet: Channel, outlet: Channel) -> Logic:
    """Pass one word a clock with latency 1. A spare register catches the word that arrives as `outlet` stalls."""
    spare, spare_valid = word(len(inlet.data)), bit()

    @always(clock.posedge)
    def step() -> None:
        if not spare_valid:
            spare.next = inlet.data
        if outlet.ready or not outlet.valid:
            outlet.data.next = spare if spare_valid else inlet.data
            outlet.valid.next = spare_valid or (inlet.valid and inlet.ready)
            spare_valid.next = False
            inlet.ready.next = True
        elif inlet.valid and inlet.ready:
            spare_valid.next = True
            inlet.ready.next = False
        if reset:
            spare_valid.next = False
            inlet.ready.next = False
            outlet.valid.next = False

    return step
