"""Counts the places promised in a queue, so that a source far upstream need never be stalled."""

from myhdl import always, block, modbv

from auricle.hw.lib.signals import Logic, Wire, counter


@block
def credit(clock: Wire, reset: Wire, take: Wire, give: Wire, room: Wire, *, capacity: int, burst: int) -> Logic:
    """Promise a place on each `take`, and get one back on each `give`.

    On a clock with `room` high, `burst` more places are free, not counting that clock's `take`.
    """
    promised = counter(capacity)
    limit = capacity - burst  # `room` is a clock late, hence the strict comparison below
    bits = len(promised)
    down = (1 << bits) - 1  # -1, so that one adder counts both ways

    @always(clock.posedge)
    def count() -> None:
        if take != give:
            change = modbv(down)[bits:]
            if take:
                change[:] = 1
            promised.next = promised + change
        room.next = promised < limit
        if reset:
            promised.next = 0
            room.next = False

    return count
