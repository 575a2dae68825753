"""A top with its settings and events behind AXI4-Lite registers. description.py says how its ports are connected."""

import re
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from myhdl import Signal, always, always_comb, block, intbv

from auricle.golden.contract.registers import ADDRESS_BITS, Register
from auricle.hw.ip import buses
from auricle.hw.ip.axi_lite import AxiLite
from auricle.hw.ip.bank import INTERRUPTS, Controls, register_bank
from auricle.hw.ip.description import Ip
from auricle.hw.lib.signals import Logic, Wire, bit, word
from auricle.hw.tools import cache, declarations
from auricle.hw.tools.declarations import Port
from auricle.hw.tools.identifiers import LONGEST
from auricle.hw.tools.verilog import convert

SUFFIX = "_axi"


@block
def wrapper(
    aclk: Wire, aresetn: Wire, s_axi: AxiLite, s: Any, m: Any, irq: Wire, *, module: str, ports: list[Port], **bank: Any
) -> Logic:
    """AXI4-Lite registers beside the bare module. The streams pass straight through."""
    controls, wires = Controls(), {"aclk": aclk, "aresetn": aresetn}
    groups = {"s": s, "m": m, **vars(controls)}
    for port in ports:
        if port.name not in wires:
            group, _, name = port.name.partition("_")
            if group not in groups:
                raise ValueError(f"the wrapper has no use for {module}'s port {port.name}")
            wires[port.name] = vars(groups[group])[name] = word(port.bits) if port.bits > 1 else bit()
            wires[port.name].read = True
            if port.is_output:
                wires[port.name].driven = "wire"

    whole_beats = []
    for side in s, m:
        for data in [name for name in vars(side) if name.endswith("_tdata")]:
            keep, octets = data.replace("_tdata", "_tkeep"), len(vars(side)[data]) // 8
            if keep not in vars(side):
                vars(side)[keep] = Signal(intbv((1 << octets) - 1)[octets:])
                whole_beats += [keep_all(aclk, vars(side)[keep])] if side is m else []

    inner = instance(aclk, bit())
    inner.verilog_code.namespace = wires
    inner.verilog_code.code = f"{module} bare (\n" + ",\n".join(f"    .{name}(${name})" for name in wires) + "\n);"
    return register_bank(aclk, aresetn, s_axi, controls, irq, **bank), whole_beats, inner


@block
def keep_all(clock: Wire, keep: Wire) -> Logic:
    ones = (1 << len(keep)) - 1

    @always(clock.posedge)
    def hold() -> None:
        keep.next = ones

    return hold


@block
def instance(clock: Wire, unused: Wire) -> Logic:
    """Stand for the bare module, so that the wrapper holds the very Verilog that the benches check."""

    @always_comb
    def unconverted() -> None:  # a block must have a process
        unused.next = clock

    return unconverted


instance.verilog_code = ""


def top(module: str, ports: list[Port], layout: tuple[Register, ...], initial: Mapping[str, Any]) -> Logic:
    s_axi = AxiLite(max(ADDRESS_BITS, layout[-1].offset.bit_length()))
    irq = bit() if INTERRUPTS in (register.name for register in layout) else None
    sides = SimpleNamespace(), SimpleNamespace()
    return wrapper(bit(), bit(), s_axi, *sides, irq, module=module, ports=ports, layout=layout, initial=initial)


def wrapper_verilog(ip: Ip) -> Path:
    """Return the wrapper's Verilog, which needs the bare module's beside it."""
    if len(ip.name + SUFFIX) > LONGEST:
        raise ValueError(f"name must be at most {LONGEST - len(SUFFIX)} characters long, to leave room for {SUFFIX}")
    arguments = ip.name, declarations.ports(ip.verilog), ip.registers, dict(ip.initial)
    plain = convert(top, *arguments, name=ip.name + SUFFIX, listed=False)
    attributes = buses.attributes(buses.find(declarations.ports(plain)))
    # A front end may drop the attributes of an output that is declared again as a reg or a wire.
    text = re.sub(r"^output .*;\n(?=reg |wire )", "output ", plain.read_text(), flags=re.MULTILINE)
    text = declarations.PORT.sub(lambda port: attributes[port["name"]] + port[0], text)
    return cache.built("verilog", cache.digest(text), lambda empty: (empty / plain.name).write_text(text)) / plain.name
