"""The contract's registers, in hardware."""

from collections.abc import Mapping
from typing import Any

from myhdl import always, always_comb, block, intbv

from auricle.golden.contract import registers
from auricle.golden.contract.registers import Access, Register
from auricle.hw.ip.axi_lite import DATA_BITS, AxiLite, Write, axi_lite
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import joined
from auricle.hw.ports import Events, Settings


@block
def register_bank(
    clock: Wire, resetn: Wire, port: AxiLite, settings: Settings, events: Events, *, initial: Mapping[str, Any]
) -> Logic:
    """Drive the core's `settings` and count its `events`. `initial` gives the fields' values after a reset."""
    write, reset, raised = Write(), bit(), word(DATA_BITS)

    @always(clock.posedge)
    def sample() -> None:
        reset.next = not resetn
        raised.next = (events.dropped << events.cause) | events.accepted  # STATUS has each cause at its own number

    logic = [sample]
    contents: dict[Register, Wire] = {}
    for register in registers.MAP:
        if register.access is Access.CONSTANT:
            contents[register] = intbv(register.pack(initial))[DATA_BITS:]
            continue
        contents[register] = word(DATA_BITS)
        if register.access is Access.SETTING:
            logic.append(setting(clock, reset, write, contents[register], register, register.pack(initial)))
        elif register.access is Access.STICKY:
            logic.append(sticky(clock, reset, write, raised, contents[register], register))
        else:
            logic.append(tally(clock, reset, getattr(events, register.fields[0].name), contents[register]))

    writable = [register.index for register in registers.MAP if register.access in (Access.SETTING, Access.STICKY)]
    slave = axi_lite(clock, resetn, port, write, list(contents.values()), writable=writable)
    setting_words = joined([contents[register] for register in registers.SETTINGS])
    return logic, slave, unpack_settings(setting_words, settings)


@block
def setting(clock: Wire, reset: Wire, write: Write, value: Wire, register: Register, initial: int) -> Logic:
    """Keep what is written to the register's fields. Its other bits read 0."""
    index, fields = register.index, register.mask

    @always(clock.posedge)
    def keep() -> None:
        if write.chosen[index]:
            value.next = (value ^ ((value ^ write.data) & write.mask)) & fields
        if reset:
            value.next = initial

    return keep


@block
def sticky(clock: Wire, reset: Wire, write: Write, raised: Wire, value: Wire, register: Register) -> Logic:
    """Keep each `raised` bit until a 1 is written to it. One that is raised on the clock of that write stays."""
    index, fields = register.index, register.mask

    @always(clock.posedge)
    def keep() -> None:
        value.next = (value | raised) & fields
        if write.chosen[index]:
            value.next = ((value ^ (value & write.data & write.mask)) | raised) & fields
        if reset:
            value.next = 0

    return keep


@block
def tally(clock: Wire, reset: Wire, event: Wire, value: Wire) -> Logic:
    """Count the clocks with `event` high, one clock late, to keep the counter's enable away from the core."""
    seen = bit()

    @always(clock.posedge)
    def count() -> None:
        seen.next = event
        if seen:
            value.next = value + 1
        if reset:
            value.next = 0

    return count


@block
def unpack_settings(setting_words: Wire, settings: Settings) -> Logic:
    """Wire `registers.SETTINGS`, side by side in one word, to the core's ports."""
    wires = []
    for position, register in enumerate(registers.SETTINGS):
        shifts = {"outputs": 0} if register is registers.OUTPUTS else {f.name: f.shift for f in register.fields}
        for name, shift in shifts.items():
            wires.append(cut(setting_words, getattr(settings, name), shift=DATA_BITS * position + shift))
    return wires


@block
def cut(whole: Wire, part: Wire, *, shift: int) -> Logic:
    top = shift + len(part)

    @always_comb
    def wire() -> None:
        part.next = whole[top:shift]

    return wire
