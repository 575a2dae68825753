"""Constant tables: large ones in block RAM, small ones in logic."""

from collections.abc import Iterable

from myhdl import always, block

from auricle.hw.lib.ram import ram
from auricle.hw.lib.signals import Logic, Wire, word
from auricle.hw.lib.stream import delay

ROM_CLOCKS = 2


def _entries(values: Iterable[int], index: Wire, out: Wire) -> tuple[int, ...]:
    """Return the values' bits, with zeros up to the largest index."""
    entries = [int(value) for value in values]
    assert out.min <= min(entries) <= max(entries) < out.max
    return (*(entry % (1 << len(out)) for entry in entries), *[0] * ((1 << len(index)) - len(entries)))


@block
def rom(clock: Wire, index: Wire, out: Wire, *, values: Iterable[int]) -> Logic:
    """Give `values[index]` from a RAM that nothing writes. Latency 2."""
    entries, fetched = _entries(values, index, out), word(len(out))
    return (
        ram(clock, False, index, fetched, True, index, fetched, depth=len(entries), contents=entries),
        delay(clock, fetched, out, clocks=1),
    )


@block
def lookup(clock: Wire, index: Wire, out: Wire, *, values: Iterable[int]) -> Logic:
    """Give `values[index]` from a `case`. Latency 1."""
    entries = _entries(values, index, out)

    @always(clock.posedge)
    def read() -> None:
        out.next = entries[int(index)]

    return read
