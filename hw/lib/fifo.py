"""A first-in, first-out queue between two channels."""

from myhdl import always, always_comb, block, modbv

from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel


@block
def fifo(clock: Wire, reset: Wire, inlet: Channel, outlet: Channel, *, depth: int) -> Logic:
    """Queue `depth` words in RAM, a power of two from 2, and two more behind it.

    One word a clock from a depth of 4; latency 3. Every output comes straight from a register.
    """
    write_at, read_at = counter(depth - 1), counter(depth - 1)
    stored = counter(depth)  # words in RAM that have not been read
    any_stored = bit()
    fetched, fetched_valid = word(len(inlet.data)), bit()
    push, fetch, advance = bit(), bit(), bit()
    bits = len(stored)
    down = (1 << bits) - 1  # -1, so that one adder counts both ways

    @always_comb
    def moves() -> None:
        push.next = inlet.valid and inlet.ready
        advance.next = outlet.ready or not outlet.valid
        fetch.next = any_stored and (outlet.ready or not outlet.valid or not fetched_valid)

    @always(clock.posedge)
    def step() -> None:
        if push:
            write_at.next = write_at + 1
        if fetch:
            read_at.next = read_at + 1
        if push != fetch:
            change = modbv(down)[bits:]
            if push:
                change[:] = 1
            stored.next = stored + change
        any_stored.next = push or (any_stored and not (fetch and stored == 1))
        inlet.ready.next = fetch or not (stored == depth or (push and stored == depth - 1))
        fetched_valid.next = fetch or (fetched_valid and not advance)
        if advance:
            outlet.valid.next = fetched_valid
            outlet.data.next = fetched
        if reset:
            write_at.next = 0
            read_at.next = 0
            stored.next = 0
            any_stored.next = False
            fetched_valid.next = False
            inlet.ready.next = False
            outlet.valid.next = False

    return moves, step, ram(clock, push, write_at, inlet.data, fetch, read_at, fetched, depth=depth)
