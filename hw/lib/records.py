"""Named fields that travel as one word, and the blocks that steer such words."""

from myhdl import always, always_comb, block, modbv

from auricle.hw.lib.signals import Logic, Wire, bit, counter, word
from auricle.hw.lib.stream import Channel, joined, unjoin


class Record:
    """A subclass's attributes are its fields, the first lowest."""

    def parts(self) -> list[Wire]:
        return list(vars(self).values())

    def bits(self) -> int:
        return sum(len(part) for part in self.parts())

    def packed(self, **given: Wire | int) -> Wire:
        """Return the fields as one word, with other signals or constants in place of those that are named."""
        parts = []
        for name, own in vars(self).items():
            part = given.pop(name, own)
            parts.append(format(part % (1 << len(own)), f"0{len(own)}b") if isinstance(part, int) else part)
            assert len(parts[-1]) == len(own), name
        assert not given, given
        return joined(parts)

    @block
    def follow(self, whole: Wire) -> Logic:
        """Drive the fields from a word."""
        return unjoin(whole, self.parts())


@block
def gather(clock: Wire, reset: Wire, inlets: list[Channel], outlet: Channel) -> Logic:
    """Pass on the words of channels of which one at a time is valid. Latency 2, and a word every fourth clock at most.

    `outlet.data` stays until the next word comes.
    """
    count, bits = len(inlets), len(outlet.data)
    offers, taken = joined([inlet.valid for inlet in inlets]), word(count)
    offered, size = joined([inlet.data for inlet in inlets]), count * bits
    taking = word(count)

    @always(clock.posedge)
    def step() -> None:
        rest = modbv(0)[size:]
        taking.next = 0
        taken.next = taking
        if outlet.ready:
            outlet.valid.next = False
        if taking != 0:
            outlet.valid.next = True
            rest[:] = offered
            for i in range(count):
                if taking[i]:
                    outlet.data.next = rest[bits:]
                rest[:] = rest >> bits
        elif taken == 0 and not outlet.valid:
            taking.next = offers
        if reset:
            taking.next = 0
            outlet.valid.next = False

    return step, unjoin(taken, [inlet.ready for inlet in inlets])


@block
def fork(inlet: Channel, aside: Wire, usual: Channel, other: Channel) -> Logic:
    """Offer a word to `other` if `aside`, and else to `usual`. Both share the inlet's `data`. Latency 0."""

    @always_comb
    def steer() -> None:
        usual.valid.next = inlet.valid and not aside
        other.valid.next = inlet.valid and aside
        inlet.ready.next = (other.ready and aside) or (usual.ready and not aside)

    return steer


def branch(channel: Channel) -> Channel:
    """Return a channel with the same `data` and a handshake of its own."""
    return Channel.of(bit(), bit(), channel.data)


@block
def select(clock: Wire, aside: Wire, usual: Wire, other: Wire, out: Wire) -> Logic:
    """Give `other` if `aside`, and else `usual`. Latency 1."""

    @always(clock.posedge)
    def pick() -> None:
        out.next = other if aside else usual

    return pick


@block
def serialize(clock: Wire, reset: Wire, inlet: Channel, outlet: Channel) -> Logic:
    """Cut each word into narrower ones, the lowest first. Latency 1, with an idle clock after each word."""
    bits = len(outlet.data)
    last = len(inlet.data) // bits - 1
    rest, left = word(len(inlet.data)), counter(last)

    @always_comb
    def offer() -> None:
        inlet.ready.next = not outlet.valid
        outlet.data.next = rest[bits:]

    @always(clock.posedge)
    def step() -> None:
        if not outlet.valid:
            outlet.valid.next = inlet.valid
            rest.next = inlet.data
            left.next = last
        elif outlet.ready:
            outlet.valid.next = left != 0
            rest.next = rest >> bits
            left.next = left - 1
        if reset:
            outlet.valid.next = False

    return offer, step
