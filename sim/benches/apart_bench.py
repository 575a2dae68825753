"""One of the reader's stages in the harness. apart_cases.py gives each its stimulus and what it must answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from auricle.hw.stages.apart import apart_verilog
from auricle.hw.tools import declarations
from auricle.sim.benches import bench
from auricle.sim.benches.bench import Mismatch, Simulator
from auricle.sim.benches.harness import Design, Mode, Script, Stream

IDLE, STALL = 60, 100  # chances in 256, where a stage has a handshake
RESET_CLOCKS = 64
PATIENCE = 20_000  # clocks


@dataclass(frozen=True)
class Case:
    """Steps, and the values that each port must then give, in order. Masked values do not matter."""

    name: str
    steps: list[Script]
    due: Mapping[str, ArrayLike]


def apart_design(verilog: Path) -> Design:
    ports = {port.name: port for port in declarations.ports(verilog)}
    inputs = tuple(name for name, port in ports.items() if name.startswith("inlet") and not port.is_output)
    payload = tuple(name for name in ports if name.startswith("outlet") and name[7:] not in ("valid", "ready"))
    shakes = "inlet_ready" in ports
    source = Stream("inlet", *(("inlet_valid", "inlet_ready") if shakes else ("1'b0", "1'b1")), inputs[:1], False)
    sink = Stream("outlet", "outlet_valid", "outlet_ready" if "outlet_ready" in ports else None, payload, False)
    wide = tuple(name for name, port in ports.items() if port.bits > 64)
    return Design(verilog, verilog.stem, "clock", "reset", source, (sink,), wide, steady=inputs)


class ApartBench:
    """`design` replaces the generated stage by a mutant with the same ports."""

    def __init__(self, stage: str, design: Design | None = None) -> None:
        self.stage, self.design = stage, design or apart_design(apart_verilog(stage))

    def steps(self, count: int = 1, clocks: int = 1, **inputs: Any) -> Script:
        """Return steps that each hold the named inputs, and 0 on the others."""
        steps = self.design.steps(count, clocks=clocks, stall=STALL, deadline=PATIENCE)
        for name, value in inputs.items():
            port = f"inlet_{name}"
            steps[port] = value if port in self.design.data else self._bits(port, value)
        return steps

    def beats(self, count: int, **inputs: Any) -> Script:
        """Return steps that each wait to be taken."""
        steps = self.steps(count, PATIENCE, valid=1, **inputs)
        steps["mode"], steps["idle"] = Mode.BEAT, IDLE
        return steps

    def script(self, cases: Sequence[Case]) -> Script:
        return bench.join([self.design.reset_steps(RESET_CLOCKS), *(step for case in cases for step in case.steps)])

    def run(self, cases: Sequence[Case], script: Script, simulator: Simulator) -> None:
        results = bench.moved(self.design, bench.play(self.design, script, simulator), "outlet")
        for case in cases:
            for name, values in case.due.items():
                port = f"outlet_{name}"
                due: Any = np.ma.ravel(np.ma.asarray(values))
                actual = results[port][: len(due)]
                if len(actual) < len(due):
                    raise Mismatch(f"{self.stage}, {case.name}: {len(actual)} results of {len(due)}")
                wanted = np.where(np.ma.getmaskarray(due), actual, self._bits(port, due.data))
                bench.compare(self.stage, f"{case.name}, {name}", actual[None], wanted[None])
            results = results[len(due) :]
        if len(results):
            raise Mismatch(f"{self.stage}: {len(results)} results too many")

    def _bits(self, port: str, value: ArrayLike) -> Any:
        return np.asarray(value).astype(np.int64) & (1 << self.design.ports[port]) - 1
