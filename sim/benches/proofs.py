"""Proves the core's queues and credit counter correct for all time, by induction in Yosys's SAT solver.

Each proof is about the Verilog that MyHDL generates, with the properties of `templates/proof_*.v` placed inside it.
"""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from auricle.hw import ToolError
from auricle.hw.lib.credit import credit
from auricle.hw.lib.fifo import fifo
from auricle.hw.lib.signals import Logic, bit
from auricle.hw.lib.skid import skid
from auricle.hw.lib.stream import Channel
from auricle.hw.tools import yowasp
from auricle.hw.tools.verilog import convert

TEMPLATES = Path(__file__).with_name("templates")
QUEUE = ("in_order", "nothing_extra", "delivers", "accepts", "holds_still")
PROPERTIES = {"fifo": (*QUEUE, "no_collision"), "skid": QUEUE, "credit": ("never_overflows", "room_returns")}
LATENCIES = {"fifo": 3, "skid": 1}
INDUCTION_CLOCKS = 4
SEARCH_CLOCKS = 12


@dataclass(frozen=True)
class Design:
    """A block, and its sizes. `depth` is how many words it must take while its outlet is stalled."""

    block: str
    depth: int
    width: int = 4
    burst: int = 1

    def verilog(self) -> str:
        return convert(_top, self.block, self.depth, self.width, self.burst, name="proved").read_text()


def _top(block: str, depth: int, width: int, burst: int) -> Logic:
    if block == "credit":
        return credit(bit(), bit(), bit(), bit(), bit(), capacity=depth, burst=burst)
    ports = bit(), bit(), Channel(width), Channel(width)
    return fifo(*ports, depth=depth) if block == "fifo" else skid(*ports)


def prove(design: Design, verilog: str) -> bool:
    """Tell whether induction shows that all the block's properties always hold."""
    log = _solve(
        design, verilog, (*PROPERTIES[design.block], "consistent"), f"-tempinduct -maxsteps {INDUCTION_CLOCKS}"
    )
    return "Induction step proven: SUCCESS!" in log


def refute(design: Design, verilog: str, name: str) -> bool:
    """Tell whether some run from reset breaks the one property `name`."""
    log = _solve(design, verilog, [name], f"-tempinduct-baseonly -maxsteps {SEARCH_CLOCKS}")
    return "model found for base case: FAIL!" in log


def plant(verilog: str, signal: str, value: str) -> str:
    """Break a design, by making the first assignment to `signal` assign `value` instead."""
    broken, found = re.subn(rf"^(\s+{signal} <=|assign {signal} =) .*;", rf"\1 {value};", verilog, count=1, flags=re.M)
    if not found:
        raise ToolError(f"the design assigns nothing to {signal}")
    return broken


def _solve(design: Design, verilog: str, properties: Sequence[str], method: str) -> str:
    sizes = {"DEPTH": design.depth, "WIDTH": design.width, "BURST": design.burst}
    parts = [design.block]
    if design.block in LATENCIES:
        sizes["LATENCY"] = LATENCIES[design.block]
        parts.insert(0, "queue")
    checks = "".join(f"localparam {name} = {size};\n" for name, size in sizes.items())
    checks += "".join((TEMPLATES / f"proof_{part}.v").read_text() for part in parts)
    goals = " ".join(f"-prove {name} 1" for name in properties)
    kept = " ".join(f"w:{name}" for name in (*properties, "assumed"))
    script = (
        f"read_verilog -formal proved.v; setattr -set keep 1 {kept}; setattr -unset no_rw_check m:*; "
        f"proc; memory -nordff; opt -keepdc; sat {method} -set assumed 1 {goals}"
    )
    with tempfile.TemporaryDirectory() as folder:
        # With no implicit nets, a register that was renamed is an error instead of a free variable.
        text = "`default_nettype none\n" + verilog.replace("endmodule", checks + "endmodule")
        Path(folder, "proved.v").write_text(text)
        return yowasp.run("yosys", ["-p", script], Path(folder))
