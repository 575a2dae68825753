"""The one bench: Verilog around any design that plays a script into it, checks its streams and records what moves.

A script is an array of steps. A step holds `CONTROLS` and a value for each of the design's inputs. Idles and stalls
are drawn inside the harness, so a script takes the same clocks on every simulator.
"""

import enum
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray

from auricle.golden import CELL
from auricle.hw.config import CoreConfig, power_of_two
from auricle.hw.lib.stream import LINE_PERIOD
from auricle.hw.timing import longest_silence
from auricle.hw.tools import cache, declarations

TEMPLATES = Path(__file__).with_name("templates")
CHECKER = TEMPLATES / "stream_checker.v"
RULES = {
    1: "has an unknown bit",
    2: "is valid during reset",
    3: "withdrew a beat before it was taken",
    4: "changed a beat before it was taken",
}
HUNG = 255  # the fault of a step that never ended; any other is 8 * stream + rule
ALWAYS = 255  # the `stall` of a sink that is never ready
RESET_MARK, FRAME_MARK = 1, 2
MUTATION = "mutation"  # the input that selects a planted fault

Script = NDArray[np.void]


class Mode(enum.IntEnum):
    """When a step ends."""

    HOLD = 0  # after `clocks` clocks
    BEAT = 1  # when its beat is taken; `clocks` clocks with no output meanwhile are a hang
    TRY = 2  # likewise, but after `clocks` clocks its beat stays on offer while the TRY steps behind it are skipped
    DRAIN = 3  # after `clocks` clocks with no output
    AWAIT = 4  # when the design says that it has `finished`


CONTROLS = np.dtype(
    [
        ("mode", "u1"),
        ("mark", "u1"),  # unless 0, recorded as `marked` on the clock that ends this step
        ("idle", "u1"),  # chances in 256 that the source pauses, driving noise
        ("stall", "u1", 3),  # and that each sink is not ready
        ("burst", "<u2"),  # one less than the clocks that each draw lasts, a power of two
        ("lazy", "u1"),  # sinks wait for valid before they raise ready
        ("clocks", "<u4"),
        ("deadline", "<u4"),  # a step that lasts longer is a hang, whatever comes out
    ]
)


@dataclass(frozen=True)
class Stream:
    name: str
    valid: str  # a Verilog expression
    ready: str | None
    payload: tuple[str, ...]
    stops_in_reset: bool = True


@dataclass(frozen=True)
class Design:
    """A module, and the part that its ports play. An input that is not named here is a setting."""

    verilog: Path
    top: str
    clock: str
    reset: str  # active low if it ends in "n"
    source: Stream
    sinks: tuple[Stream, ...]
    data: tuple[str, ...]  # ports that scripts and records hold as bytes, lowest first; the others are numbers
    finished: str = "1'b0"  # a Verilog expression
    steady: tuple[str, ...] = ()  # inputs that act by themselves, and so carry no noise

    @cached_property
    def ports(self) -> dict[str, int]:
        return {port.name: port.bits for port in declarations.ports(self.verilog)}

    @cached_property
    def outputs(self) -> dict[str, int]:
        return {port.name: port.bits for port in declarations.ports(self.verilog) if port.is_output}

    @cached_property
    def scripted(self) -> dict[str, int]:
        """The inputs that take their values from the script."""
        others = {self.clock, *self.outputs, *(sink.ready for sink in self.sinks)}
        return {name: bits for name, bits in self.ports.items() if name not in others}

    @property
    def streams(self) -> tuple[Stream, ...]:
        return (*self.sinks, self.source)

    @property
    def active_low(self) -> bool:
        return self.reset.endswith("n")

    @cached_property
    def step(self) -> np.dtype[np.void]:
        return np.dtype([*CONTROLS.descr, *map(self._field, self.scripted)])

    @cached_property
    def record(self) -> np.dtype[np.void]:
        """One clock. Bit n of `moved` is set if sink n took a beat."""
        payloads = (self._field(port) for sink in self.sinks for port in sink.payload)
        return np.dtype([("cycle", "<u4"), ("moved", "u1"), ("marked", "u1"), ("fault", "u1"), *payloads])

    def _field(self, port: str) -> tuple[Any, ...]:
        octets = -(-self.ports[port] // 8)
        return (port, "u1", (octets,)) if port in self.data else (port, f"<u{power_of_two(octets)}")

    def steps(self, count: int, **fields: Any) -> Script:
        """Return steps of one clock, out of reset, with zeros in all but `fields`."""
        steps = np.zeros(count, self.step)
        for name, value in {self.reset: self.active_low, **fields}.items():
            steps[name] = value
        return steps

    def reset_steps(self, clocks: int) -> Script:
        """Return a reset, and the one idle clock that a source owes after it."""
        steps = self.steps(2, clocks=[clocks, 1], mark=[RESET_MARK, 0])
        steps[self.reset][0] = not self.active_low
        return steps

    @cached_property
    def sources(self) -> list[Path]:
        """The Verilog of module `harness`."""
        text = render(
            "harness.v.j2",
            design=self,
            offset=lambda row, name: 8 * row.fields[name][1],
            width=lambda ports: sum(self.ports[port] for port in ports),
            lanes=declarations.lanes(self.verilog),
            Mode=Mode,
            CONTROLS=CONTROLS,
            HUNG=HUNG,
            ALWAYS=ALWAYS,
            MUTATION=MUTATION,
        )
        folder = cache.built("harnesses", cache.digest(text), lambda empty: (empty / "harness.v").write_text(text))
        return [folder / "harness.v", CHECKER, self.verilog]


def longest_backlog(core: CoreConfig) -> int:
    """Bound the clocks that a full ring takes to leave. The narrowest lines are slowest, being padded."""
    return core.ring_beats * max(1, LINE_PERIOD * core.pixels_per_clock // CELL) + longest_silence(core)


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(values)
