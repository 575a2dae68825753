"""Synthesis with Yosys, and place and route for the Lattice ECP5 with nextpnr. A module has its file's name."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from auricle.hw.tools import yowasp
from auricle.hw.tools.parts import DEFAULT_PART, Ecp5

DEFAULT_DEVICE = Ecp5.named(DEFAULT_PART)
TARGET_MHZ = 200  # beyond the block RAM's limit, so that the tools never stop at good enough

# The LUT6s that each 7-series cell occupies.
XILINX_LUTS = {f"LUT{inputs}": 1 for inputs in range(1, 7)} | {"INV": 1, "RAM32M": 4, "RAM64M": 4}
XILINX_LUTS |= {"RAM32X1S": 1, "RAM64X1S": 1, "RAM128X1S": 2, "RAM256X1S": 4}
XILINX_LUTS |= {"RAM32X1D": 2, "RAM64X1D": 2, "RAM128X1D": 4}
# And the ECP5's LUT4s. The write port of a LUT RAM takes two that cannot be used for logic.
ECP5_LUTS = {"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6}


@dataclass(frozen=True)
class Report:
    """LUTs have 4 inputs on the ECP5 and 6 on the 7 series, and include carries and LUT RAM. Block RAMs are 18 kbit."""

    luts: int
    flip_flops: int
    block_rams: int
    multipliers: int
    fmax_mhz: float | None = None


def synthesize(verilog: Path, part: Ecp5 = DEFAULT_DEVICE, *, clock: str = "aclk", seed: int = 1) -> Report:
    """Route a module as it would sit inside a larger design, as fast as it will go."""
    counts, netlist = _ecp5_netlist(verilog, part)
    # The default placer leaves registers further from the block RAMs that feed them, and those paths set Fmax.
    options = ["--placer", "static", "--freq", str(TARGET_MHZ), "--timing-allow-fail", "--seed", str(seed)]
    return _nextpnr(counts, part, options, {"netlist.json": _embed(netlist, verilog.stem, clock)})[0]


def bitstream(verilog: Path, part: Ecp5, constraints: Path, *, clock_mhz: float, seed: int = 1) -> tuple[Report, bytes]:
    """Route a board's top on its pins. One that misses `clock_mhz` is an error."""
    counts, netlist = _ecp5_netlist(verilog, part)
    options = ["--freq", str(clock_mhz), "--seed", str(seed), "--lpf", "pins.lpf", "--textcfg", "routed.config"]
    if counts.multipliers:  # the default placer gives the reader wires twice as long, and too crowded to route soon
        options += ["--placer", "static"]
    report, folder = _nextpnr(counts, part, options, {"netlist.json": netlist, "pins.lpf": constraints.read_bytes()})
    routed = {"routed.config": (folder / "routed.config").read_bytes()}
    packed = yowasp.cached("ecppack", ["--compress", "routed.config", "top.bit"], routed)
    return report, (packed / "top.bit").read_bytes()


def xilinx_counts(verilog: Path) -> Report:
    cells, _ = _yosys(verilog, f"synth_xilinx -family xc7 -flatten -nosrl -noiopad -top {verilog.stem}")
    return Report(
        luts=_weighted(cells, XILINX_LUTS),
        flip_flops=_weighted(cells, dict.fromkeys(("FDRE", "FDSE", "FDCE", "FDPE"), 1)),
        block_rams=_weighted(cells, {"RAMB18E1": 1, "RAMB36E1": 2}),
        multipliers=cells.get("DSP48E1", 0),
    )


def ecp5_counts(verilog: Path) -> Report:
    cells, _ = _yosys(verilog, _ecp5_script(verilog))
    flip_flops, block_rams, multipliers = (cells.get(cell, 0) for cell in ("TRELLIS_FF", "DP16KD", "MULT18X18D"))
    return Report(_weighted(cells, ECP5_LUTS), flip_flops, block_rams, multipliers)


def _ecp5_netlist(verilog: Path, part: Ecp5) -> tuple[Report, bytes]:
    counts = ecp5_counts(verilog)
    part.check_counts(counts.luts, counts.block_rams)
    _, folder = _yosys(verilog, _ecp5_script(verilog))
    return counts, (folder / "netlist.json").read_bytes()


def _ecp5_script(verilog: Path) -> str:
    return f"synth_ecp5 -top {verilog.stem} -json netlist.json"


def _yosys(verilog: Path, synthesis: str) -> tuple[dict[str, int], Path]:
    script = f"read_verilog top.v; {synthesis}; tee -o cells.json stat -json"
    notice = f"synthesising {verilog.stem} with Yosys"
    folder = yowasp.cached("yosys", ["-q", "-p", script], {"top.v": verilog.read_bytes()}, notice=notice)
    return json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"], folder


def _weighted(cells: dict[str, int], weights: dict[str, int]) -> int:
    return sum(cells.get(cell, 0) * weight for cell, weight in weights.items())


def _embed(netlist: bytes, top: str, clock: str) -> bytes:
    """Put a flip-flop in place of each pin but the clock's. The core has more ports than any ECP5 has pins."""
    design = json.loads(netlist)
    module = design["modules"][top]
    clock_port = module["ports"].pop(clock)
    for name, port in module["ports"].items():
        for index, net in enumerate(port["bits"]):
            if isinstance(net, int):  # not a constant
                pins = {"CLK": clock_port["bits"], "DI": [net]} | ({"Q": [net]} if port["direction"] == "input" else {})
                module["cells"][f"{name}_{index}_neighbour"] = {
                    "type": "TRELLIS_FF",
                    "parameters": {"CEMUX": "1 ", "GSR": "DISABLED"},  # the space marks a string
                    "port_directions": {pin: "output" if pin == "Q" else "input" for pin in pins},
                    "connections": pins,
                }
    module["ports"] = {clock: clock_port}
    return json.dumps(design).encode()


def _nextpnr(counts: Report, part: Ecp5, options: list[str], inputs: dict[str, bytes]) -> tuple[Report, Path]:
    arguments = ["--json", "netlist.json", "--report", "report.json", *part.options, *options]
    folder = yowasp.cached(
        "nextpnr_ecp5", arguments, inputs, notice=f"placing and routing on {part.name}, for some minutes"
    )
    report: dict[str, Any] = json.loads((folder / "report.json").read_text())
    fmax = min(clock["achieved"] for clock in report["fmax"].values())
    return replace(counts, fmax_mhz=round(fmax, 1)), folder
