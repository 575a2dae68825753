"""A register map, in hardware."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from myhdl import always, block, intbv, modbv

from auricle.golden.contract import registers
from auricle.golden.contract.registers import Access, Register
from auricle.hw.ip.axi_lite import DATA_BITS, AxiLite, Write, axi_lite
from auricle.hw.lib import stream
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.lib.stream import delay, joined

INTERRUPTS = registers.INTERRUPTS.name


@dataclass(eq=False)
class Controls:
    """A top's ports that the registers serve, by their prefixes. description.py says what each name means."""

    settings: Any = field(default_factory=SimpleNamespace)
    written: Any = field(default_factory=SimpleNamespace)
    events: Any = field(default_factory=SimpleNamespace)


@block
def register_bank(
    clock: Wire,
    resetn: Wire,
    port: AxiLite,
    controls: Controls,
    irq: Wire = None,
    *,
    layout: Sequence[Register],
    initial: Mapping[str, Any],
) -> Logic:
    """Drive a top's settings and count its events. `initial` gives the fields' values after a reset."""
    write, reset = Write(len(layout)), bit()

    @always(clock.posedge)
    def sample() -> None:
        reset.next = not resetn

    logic = [sample]
    contents: dict[str, Wire] = {}
    for register in layout:
        if register.access is Access.CONSTANT:
            contents[register.name] = intbv(register.pack(initial))[DATA_BITS:]
            continue
        value = contents[register.name] = word(DATA_BITS)
        if register.access is Access.SETTING:
            logic.append(setting(clock, reset, write, value, register, register.pack(initial)))
        elif register.access is Access.STICKY:
            flags = {flag.shift: bit() for flag in register.fields}
            logic += [watch(clock, controls.events, flags[f.shift], f.event, f.shift) for f in register.fields]
            raised = joined([flags.get(shift, "0") for shift in range(DATA_BITS)])
            logic.append(sticky(clock, reset, write, raised, value, register))
        else:
            logic.append(tally(clock, reset, getattr(controls.events, register.fields[0].name), value))

    indices = {register.name.lower(): register.index for register in layout}
    logic += [delay(clock, write.chosen(indices[name]), to, clocks=1) for name, to in vars(controls.written).items()]
    if irq is not None:
        logic.append(interrupt(clock, contents["STATUS"], contents[INTERRUPTS], irq))
    writable = [register.index for register in layout if register.writable]
    slave = axi_lite(clock, resetn, port, write, list(contents.values()), writable=writable)
    settings = [register for register in layout if register.access is Access.SETTING]
    setting_words = joined([contents[register.name] for register in settings])
    return logic, slave, unpack_settings(setting_words, controls.settings, settings)


@block
def watch(clock: Wire, events: Any, raised: Wire, name: str, shift: int) -> Logic:
    event = getattr(events, name)
    if name != "dropped" or not hasattr(events, "cause"):
        return delay(clock, event, raised, clocks=1)
    cause = events.cause

    @always(clock.posedge)
    def decode() -> None:
        raised.next = event and cause == shift

    return decode


@block
def interrupt(clock: Wire, status: Wire, enabled: Wire, irq: Wire) -> Logic:
    @always(clock.posedge)
    def request() -> None:
        irq.next = (status & enabled) != 0

    return request


@block
def setting(clock: Wire, reset: Wire, write: Write, value: Wire, register: Register, initial: int) -> Logic:
    """Keep what is written to the register's fields. Its other bits read 0."""
    index, fields = register.index, register.mask

    @always(clock.posedge)
    def keep() -> None:
        merged = modbv(0)[DATA_BITS + 1 :]  # MyHDL gives a constant of 32 bits a sign bit too
        merged[:] = (value ^ ((value ^ write.data) & write.mask)) & fields
        if write.chosen[index]:
            value.next = merged[DATA_BITS:]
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
def unpack_settings(setting_words: Wire, settings: Any, layout: Sequence[Register] = registers.SETTINGS) -> Logic:
    """Wire the setting registers, side by side in one word, to the ports that are named after them or their fields."""
    starts = {register.name.lower(): DATA_BITS * position for position, register in enumerate(layout)}
    starts |= {part.name: starts[register.name.lower()] + part.shift for register in layout for part in register.fields}
    return [stream.field(setting_words, port, starts[name]) for name, port in vars(settings).items()]
