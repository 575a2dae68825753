"""Plays a script through the harness, on a chosen simulator, and reads the record."""

import ctypes
import functools
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from auricle.hw import ToolError
from auricle.sim.benches.harness import HUNG, RULES, Design, Script
from auricle.sim.tools import cosimulation, verilate

Records = NDArray[np.void]
Keep = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)


class Mismatch(ToolError):
    """The design did something other than what the golden model or the protocol says."""


@dataclass(frozen=True)
class Cocotb:
    """cocotb, on `icarus` or `verilator`. Icarus has unknown values, so only there can the checkers find one."""

    simulator: str = "icarus"
    waves: Path | None = None  # a waveform file to write

    def __call__(self, design: Design, script: Script) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            script.tofile(Path(folder, "steps.bin"))
            cosimulation.run(
                design.sources,
                "harness",
                "auricle.sim.benches.cocotb_loop",
                self.simulator,
                Path(folder),
                waves=self.waves,
            )
            return Path(folder, "records.bin").read_bytes()


@dataclass(frozen=True)
class Compiled:
    """Verilator's model as a shared library, for long runs. Threads run side by side."""

    coverage: Path | None = None  # a folder, for one file of counts a script

    def __call__(self, design: Design, script: Script) -> bytes:
        batches: list[bytes] = []
        keep = Keep(lambda address, size: batches.append(ctypes.string_at(address, size)))
        counts = b""
        if self.coverage:
            with tempfile.NamedTemporaryFile(dir=self.coverage, suffix=".dat", delete=False) as file:
                counts = bytes(Path(file.name))
        sizes = map(ctypes.c_size_t, (len(script), design.step.itemsize, design.record.itemsize))
        self.library(design).play(ctypes.c_void_p(script.ctypes.data), *sizes, keep, counts)
        return b"".join(batches)

    def library(self, design: Design) -> ctypes.CDLL:
        flags = ("--coverage-line", "--coverage-toggle") if self.coverage else ()
        return _load(design, flags)


@functools.cache
def _load(design: Design, flags: tuple[str, ...]) -> ctypes.CDLL:
    sources = [*design.sources, Path(__file__).with_name("clock_loop.cpp")]
    return ctypes.CDLL(str(verilate.shared_library(sources, "harness", flags=flags)))


Simulator = Callable[[Design, Script], bytes]


def play(design: Design, script: Script, simulator: Simulator) -> Records:
    """Return the clocks on which something moved or a marked step ended. A broken rule or a hang is a `Mismatch`."""
    # The harness fetches a step as the one before it ends.
    records = np.frombuffer(simulator(design, join([script, design.steps(1)])), design.record)
    if len(records) and (fault := int(records[-1]["fault"])):
        what = "it hangs" if fault == HUNG else f"{design.streams[fault // 8].name} {RULES[fault % 8]}"
        raise Mismatch(f"{design.top}, clock {records[-1]['cycle']}: {what}")
    return records


def join(scripts: list[Script]) -> Script:
    """Concatenate as bytes, which is many times as fast as field by field."""
    return np.concatenate([script.view(np.uint8) for script in scripts]).view(scripts[0].dtype)


def moved(design: Design, records: Records, sink: str) -> Records:
    """Return the clocks on which the named sink took a beat."""
    index = [stream.name for stream in design.sinks].index(sink)
    return records[records["moved"] >> index & 1 != 0]


def compare(stage: str, frame: str, actual: NDArray[np.integer], expected: NDArray[np.integer]) -> None:
    """Raise a `Mismatch` at the first difference in a frame's pixels `[y, x]` or cells `[row, column, bin]`."""
    if np.array_equal(actual, expected):
        return
    wrong = np.argwhere(actual != expected)
    first = tuple(wrong[0])
    position = f"x {first[1]}, y {first[0]}"
    if expected.ndim == 3:
        position = f"cell {position}, bin {first[2]}"
    raise Mismatch(
        f"{stage}, frame {frame}, {position}: the Verilog gives {actual[first]}, the golden model {expected[first]} "
        f"({len(wrong)} of {expected.size} values differ)"
    )
