"""One stage alone in the harness, against the golden function of the same name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.golden import Config, stages
from auricle.hw.config import CoreConfig
from auricle.hw.lib.stream import LINE_PERIOD, RESET_CLOCKS
from auricle.hw.stages.alone import STAGES, Field, stage_verilog
from auricle.hw.timing import longest_silence
from auricle.sim.benches import bench
from auricle.sim.benches.bench import Mismatch, Records, Simulator
from auricle.sim.benches.harness import RESET_MARK, Design, Mode, Script, Stream
from auricle.sim.benches.patterns import Rng

Array = NDArray[Any]
MARKS = ("first", "last", "top", "bottom")

WINDOWED = ("smooth", "sobel", "nms", "hysteresis", "clean", "bridge", "chaincode", "gradient")  # start with a window

# The arguments that a golden function takes after the stage's inputs.
EXTRA_ARGUMENTS: dict[str, Callable[[int, Config], tuple[Any, ...]]] = {
    "band": lambda band, config: (band, config),
    **{name: lambda band, config: (config,) for name in ("nms", "bridge", "seams")},
}


@dataclass(frozen=True, eq=False)
class Case:
    """One frame for a stage: an array `[height, width]` for each input field, and the thresholds."""

    inputs: tuple[Array, ...]
    low: int
    high: int

    @property
    def settings(self) -> dict[str, int]:
        height, width = self.inputs[0].shape[-2:]
        return {
            "settings_width": width,
            "settings_height": height,
            "settings_low": self.low,
            "settings_high": self.high,
        }


def stage_design(verilog: Path, name: str) -> Design:
    def payload(side: str, fields: tuple[Field, ...]) -> tuple[str, ...]:
        return tuple(f"{side}_{port}" for port in (*MARKS, *(field.name for field in fields)))

    source = Stream("inlet", "inlet_valid", "inlet_ready", payload("inlet", STAGES[name].inputs), stops_in_reset=False)
    sink = Stream("outlet", "outlet_valid", None, payload("outlet", STAGES[name].outputs), stops_in_reset=False)
    return Design(
        verilog, f"auricle_{name}", "clock", "reset", source, (sink,), (*source.payload[4:], *sink.payload[4:])
    )


class StageBench:
    """`design` replaces the generated module by a mutant with the same ports."""

    def __init__(
        self, name: str, config: Config, core: CoreConfig, band: int = 0, design: Design | None = None
    ) -> None:
        self.name, self.config, self.core, self.band = name, config, core, band
        self.stage = STAGES[name]
        # Only `band` is built differently for each band.
        self.design = design or stage_design(stage_verilog(name, config, core, band if name == "band" else 0), name)

    def case(self, *inputs: Array) -> Case:
        return Case(inputs, self.config.low, self.config.high)

    def traced(self, trace: dict[str, Array]) -> list[Case]:
        """Return what this stage is given for one frame, band by band, from the frame and its golden trace."""
        inputs = [trace[field.name] for field in self.stage.inputs]
        if self.stage.per_band and inputs[0].ndim == 3:
            return [self.case(*band) for band in zip(*inputs, strict=True)]
        return [self.case(*inputs)]

    def script(self, cases: Sequence[Case], rng: Rng) -> Script:
        """Send frames back to back, or with pauses between lines, draining whenever the settings change.

        They follow a reset that cuts the first of them short, so the stage starts from no tidy state.
        """
        parts = self._false_start(cases[0], rng)
        for index, case in enumerate(cases):
            parts.append(self._raster(case, rng, pauses=index % 3 == 1))
            if index == len(cases) - 1 or cases[index + 1].settings != case.settings:
                parts.append(self.design.steps(1, mode=Mode.DRAIN, **case.settings))
        script = bench.join(parts)
        silence = longest_silence(self.core) if self.name == "equalize" else 40 + 2 * self.core.line_beats
        script["clocks"][script["mode"] != Mode.HOLD] = silence
        script["deadline"] = 4 * (self.core.ring_beats + silence) * LINE_PERIOD
        return script

    def _false_start(self, case: Case, rng: Rng) -> list[Script]:
        reset = self.design.reset_steps(RESET_CLOCKS)
        raster = self._raster(case, rng, pauses=False)[:2000]
        cut = raster[: rng.integers(len(raster) // 2, len(raster))]
        if self.name not in WINDOWED:
            return [reset, cut, reset]
        # A window in reset stops the beats that run out of the stages ahead of it.
        running_out = np.repeat(cut[cut["inlet_valid"] == 1][-1:], RESET_CLOCKS)
        for port, value in {"reset": 1, "inlet_first": 1, "inlet_last": 1, "inlet_top": 0, "inlet_bottom": 1}.items():
            running_out[port] = value
        return [reset, cut, running_out, self.design.steps(1, mark=RESET_MARK)]

    def _raster(self, case: Case, rng: Rng, *, pauses: bool) -> Script:
        height, width = case.inputs[0].shape[-2:]
        line = width // self.core.pixels_per_clock
        period = max(line, LINE_PERIOD)
        starts = np.append(0, np.cumsum(period + int(pauses) * rng.integers(0, 4, height)))
        clocks = (starts[:-1, None] + np.arange(line)).ravel()
        steps = self.design.steps(starts[-1] + period, **case.settings)
        values = [*self._marks(height, line), *map(self._pack, self.stage.inputs, case.inputs)]
        for port, value in zip(self.design.source.payload, values, strict=True):
            steps[port] = rng.integers(256, size=steps[port].shape)  # junk, wherever no beat is valid
            steps[port][clocks] = value
        steps["inlet_valid"][clocks], steps["mode"][clocks] = 1, Mode.BEAT
        if self.name == "equalize":  # its input is the core's, which may pause anywhere and need not pause at all
            steps["idle"] = 80 * pauses
            return steps[clocks]
        return steps

    @staticmethod
    def _marks(height: int, line: int) -> tuple[Array, ...]:
        y, x = np.indices((height, line)).reshape(2, -1)
        return x == 0, x == line - 1, y == 0, y == height - 1

    def _pack(self, field: Field, array: Array) -> Array:
        beats = array.reshape(*array.shape[:-2], -1, self.core.pixels_per_clock)
        samples = np.hstack(list(beats)) if array.ndim == 3 else beats
        bits = samples.astype("<u2")[..., None] >> np.arange(field.bits, dtype=np.uint16) & 1
        return np.packbits(bits.astype(np.uint8).reshape(len(samples), -1), axis=1, bitorder="little")

    def _unpack(self, field: Field, octets: Array) -> Array:
        count = field.samples(self.config, self.core) * field.bits
        bits = np.unpackbits(octets, axis=1, count=count, bitorder="little").reshape(-1, field.bits)
        weights = 1 << np.arange(field.bits, dtype=np.int32)
        weights[-1] *= -1 if field.signed else 1
        return bits @ weights

    def expected(self, case: Case) -> tuple[Array, ...]:
        config = replace(self.config, low=min(case.low, case.high), high=case.high)
        extra = EXTRA_ARGUMENTS[self.name](self.band, config) if self.name in EXTRA_ARGUMENTS else ()
        result = getattr(stages, self.name)(*case.inputs, *extra)
        return result if isinstance(result, tuple) else (result,)

    def run(self, cases: Sequence[Case], script: Script, simulator: Simulator, names: Sequence[str] = ()) -> None:
        """Play and check a script. `names` stand for the frames' numbers in a mismatch."""
        records = bench.play(self.design, script, simulator)
        beats = bench.moved(self.design, records[np.flatnonzero(records["marked"] == RESET_MARK)[-1] :], "outlet")
        for name, case in zip(names or map(str, range(len(cases))), cases, strict=True):
            arrays = self.expected(case)
            due = arrays[0].size // self.stage.outputs[0].samples(self.config, self.core)
            frame, beats = beats[:due], beats[due:]
            if len(frame) < due:
                raise Mismatch(f"{self.name}, frame {name}: the stream stops after {len(frame)} of {due} beats")
            for field, array in zip(self.stage.outputs, arrays, strict=True):
                title = self.name if field.name == self.name else f"{self.name} ({field.name})"
                bench.compare(
                    title, name, self._unpack(field, frame[f"outlet_{field.name}"]).reshape(array.shape), array
                )
            self._check_raster(frame.reshape(len(arrays[0]), -1), name, cells=arrays[0].ndim == 3)
        if len(beats):
            raise Mismatch(f"{self.name}: {len(beats)} beats from clock {beats[0]['cycle']} belong to no frame")

    def _check_raster(self, lines: Records, frame: str, *, cells: bool) -> None:
        """Hold the output to the rules that the next stage relies on."""
        for mark, due in zip(MARKS, self._marks(*lines.shape), strict=True):
            if not cells or mark in ("last", "bottom"):
                title = f"{self.name} ({mark}, by beat)"
                bench.compare(title, frame, lines[f"outlet_{mark}"], due.reshape(lines.shape).astype(np.uint8))
        if not cells and (np.diff(lines["cycle"]) != 1).any():
            raise Mismatch(f"{self.name}, frame {frame}: a line has a gap")
        if (np.diff(lines["cycle"][:, 0]) < LINE_PERIOD).any():
            raise Mismatch(f"{self.name}, frame {frame}: lines start less than {LINE_PERIOD} clocks apart")
