"""One of the reader's stages in the harness. apart_cases.py gives each its stimulus and what it must answer."""

import re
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
from auricle.sim.benches.harness import ALWAYS, Design, Mode, Script, Stream

IDLE, STALL = 60, 100  # chances in 256, where a stage has a handshake
RESET_CLOCKS = 64
PATIENCE = 20_000  # clocks


@dataclass(frozen=True)
class Case:
    """Steps, and the values that each port must then give, in order. Masked values do not matter."""

    name: str
    steps: list[Script]
    due: Mapping[str, ArrayLike]


def by_port(stream: str, results: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return what is due on each port of a stream. A port that a result leaves out does not matter there."""

    def column(name: str) -> Any:
        return np.ma.array([result.get(name, 0) for result in results], mask=[name not in result for result in results])

    return {f"{stream}_{name}": column(name) for name in {name for result in results for name in result}}


def stalled(steps: Script, stall: int = ALWAYS) -> Script:
    """Return the steps with other chances of a stall; by default, with no sink ever ready."""
    steps["stall"] = stall
    return steps


def apart_design(verilog: Path) -> Design:
    ports = {port.name: port for port in declarations.ports(verilog)}

    def sink(name: str) -> Stream:
        valid, ready = f"{name}_valid", f"{name}_ready"
        payload = tuple(port for port in ports if port.startswith(f"{name}_") and port not in (valid, ready))
        return Stream(name, valid, ready if ready in ports else None, payload, False)

    inputs = tuple(name for name, port in ports.items() if name.startswith("inlet") and not port.is_output)
    shakes = "inlet_ready" in ports
    source = Stream("inlet", *(("inlet_valid", "inlet_ready") if shakes else ("1'b0", "1'b1")), inputs[:1], False)
    sinks = tuple(sink(name.removesuffix("_valid")) for name in ports if re.fullmatch(r"outlet\w*_valid", name))
    wide = tuple(name for name, port in ports.items() if port.bits > 64)
    return Design(verilog, verilog.stem, "clock", "reset", source, sinks, wide, steady=inputs)


class ApartBench:
    """`design` replaces the generated stage by a mutant with the same ports."""

    def __init__(self, stage: str, design: Design | None = None) -> None:
        self.stage, self.design = stage, design or apart_design(apart_verilog(stage))

    def steps(self, count: int = 1, clocks: ArrayLike = 1, **inputs: Any) -> Script:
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

    def reset(self) -> Script:
        return self.design.reset_steps(RESET_CLOCKS)

    def script(self, cases: Sequence[Case]) -> Script:
        return bench.join([self.reset(), *(step for case in cases for step in case.steps)])

    def due(self, case: Case, sink: Stream) -> dict[str, Any]:
        """Return the bits that a case wants of each of a sink's ports, as masked arrays of one length."""
        given: dict[str, Any] = {f"outlet_{name}": np.ma.ravel(np.ma.asarray(v)) for name, v in case.due.items()}
        assert given.keys() <= self.design.outputs.keys(), case.name
        (count,) = {len(given[port]) for port in sink.payload if port in given} or {0}
        due = {port: given.get(port, np.ma.masked_all(count, int)) for port in sink.payload}
        return {port: np.ma.array(self._bits(port, v.filled(0)), mask=np.ma.getmaskarray(v)) for port, v in due.items()}

    def run(self, cases: Sequence[Case], script: Script, simulator: Simulator) -> None:
        records = bench.play(self.design, script, simulator)
        for sink in self.design.sinks:
            results = bench.moved(self.design, records, sink.name)
            for case in cases:
                for port, due in self.due(case, sink).items():
                    actual, name = results[port][: len(due)], f"{case.name}, {port.removeprefix('outlet_')}"
                    if len(actual) < len(due):
                        raise Mismatch(f"{self.stage}, {name}: {len(actual)} results of {len(due)}")
                    bench.compare(self.stage, name, actual[None], np.where(due.mask, actual, due.data)[None])
                results = results[len(due) :]
            if len(results):
                raise Mismatch(f"{self.stage}: {len(results)} results too many on {sink.name}")

    def _bits(self, port: str, value: ArrayLike) -> Any:
        return np.asarray(value).astype(np.int64) & (1 << self.design.ports[port]) - 1
