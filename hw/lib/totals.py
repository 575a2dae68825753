"""Adder trees."""

from myhdl import always, block

from auricle.hw.lib.signals import Logic, Wire, words


def tree_latency(terms: int) -> int:
    return max(1, terms.bit_length() - 1)


@block
def totals(clock: Wire, terms: list[Wire], sums: list[Wire]) -> Logic:
    """Sum `terms` in equal runs, one run for each of `sums`. A run's length is a power of two."""
    count = len(sums)
    run = len(terms) // count
    if run > 2:
        pairs = words(len(terms) // 2, min(len(terms[0]) + 1, len(sums[0])))
        return totals(clock, terms, pairs), totals(clock, pairs, sums)

    @always(clock.posedge)
    def add() -> None:
        for i in range(count):
            if run == 1:
                sums[i].next = terms[i]
            else:
                sums[i].next = terms[run * i] + terms[run * i + run - 1]

    return add
