"""Plants faults in a design with Yosys's `mutate`, all in one netlist, each behind a value of an added input."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from auricle.hw.tools import yowasp
from auricle.sim.benches.harness import MUTATION, Design

MODES = {"const0": "stuck at 0", "const1": "stuck at 1", "inv": "inverted"}
# Constants and unread bits go first: a fault in logic that synthesis removes would mean nothing.
PREPARE = "read_verilog design.v; proc; opt -full; wreduce; splitcells; opt -full; rename -enumerate -pattern c%"


@dataclass(frozen=True)
class Fault:
    """One bit, at one port of one cell: where it is driven, or where just one reader sees it."""

    signal: str  # without MyHDL's instance numbers, so that the name outlives changes elsewhere
    bit: int
    kind: str  # of the cell
    port: str
    cell: str
    port_bit: int
    mode: str = "inv"

    def __str__(self) -> str:
        return f"{self.signal}[{self.bit}] {MODES[self.mode]} at {self.kind}.{self.port}"


def choose(design: Design, count: int, seed: int, within: str | tuple[str, ...] = "") -> list[Fault]:
    """Draw a fault on each of `count` signals whose names start with `within`.

    Signals are drawn evenly, not bits, so a control flag is as likely as a wide word. Ranking by hash keeps the other
    draws the same when a signal is added or removed.
    """

    def rank(*key: object) -> bytes:
        return hashlib.sha256(repr((seed, design.top, key)).encode()).digest()

    sites = defaultdict[str, list[Fault]](list)
    for site in _sites(design):
        if site.signal.startswith(within):
            sites[site.signal] += [replace(site, mode=mode) for mode in MODES]
    return [min(sites[signal], key=lambda fault: rank(str(fault))) for signal in sorted(sites, key=rank)[:count]]


def plant(design: Design, faults: Sequence[Fault]) -> Design:
    """Return the design with an input `MUTATION`: 0 leaves it sound, and n turns on `faults[n - 1]`."""
    commands = [
        f"mutate -ctrl {MUTATION} 8 {number} -mode {fault.mode} -module {design.top} "
        f"-cell {fault.cell} -port {fault.port} -portbit {fault.port_bit}"
        for number, fault in enumerate(faults, 1)
    ]
    script = "; ".join([PREPARE, *commands, "write_verilog -noattr -noparallelcase mutant.v"])
    folder = yowasp.cached("yosys", ["-p", script], {"design.v": design.verilog.read_bytes()})
    return replace(design, verilog=folder / "mutant.v")


def _sites(design: Design) -> Iterator[Fault]:
    script = f"{PREPARE}; write_json design.json"
    folder = yowasp.cached("yosys", ["-p", script], {"design.v": design.verilog.read_bytes()})
    module = json.loads((folder / "design.json").read_text())["modules"][design.top]
    names = _net_names(module)
    for name, cell in module["cells"].items():
        ports = cell["connections"]
        for port, nets in ports.items():
            for index, net in enumerate(nets):
                # A register's inputs have no names of their own.
                named = names.get(ports["Q"][index] if "Q" in ports else net)
                if named and "CLK" not in port and not cell["type"].startswith("$mem"):
                    yield Fault(*named, cell["type"].lstrip("$"), port, name, index)


def _net_names(module: dict[str, Any]) -> dict[int | str, tuple[str, int]]:
    """Name each net after the signal that lies nearest the top, of those that carry it."""
    names: dict[int | str, tuple[str, int]] = {}
    wires = [name for name in module["netnames"] if not re.fullmatch(r"c\d+|.*[$.].*", name)]
    for wire in sorted(wires, key=lambda name: (len(name), name), reverse=True):
        plain = re.sub(r"(?<=[a-z])\d+(?=_)", "", wire)
        for bit, net in enumerate(module["netnames"][wire]["bits"]):
            if isinstance(net, int):  # a constant is a string
                names[net] = plain, bit
    return names
