"""The whole core in the harness: frames become beats, and what comes out is held against the golden model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from auricle import golden
from auricle.golden import Config, Output
from auricle.golden.contract import streams
from auricle.golden.contract.build import BUSY, Build, Cause, ReaderBuild
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_verilog
from auricle.hw.timing import longest_silence
from auricle.sim.benches import bench
from auricle.sim.benches.bench import Mismatch, Records, Simulator
from auricle.sim.benches.framing import Frame, line_ends, receive
from auricle.sim.benches.harness import (
    FRAME_MARK,
    RESET_MARK,
    Design,
    Mode,
    Script,
    Stream,
    longest_backlog,
)

PORTS = {output: f"m_axis_{name}" for output, name in streams.FIELDS.items()}
SETTINGS = ("width", "height", "low", "high", "outputs")


@dataclass(frozen=True)
class Traffic:
    """How the core's neighbours behave. The fields are the harness's `CONTROLS` of the same names."""

    idle: int = 0
    stall: tuple[int, int, int] = (0, 0, 0)
    burst: int = 0
    lazy: bool = False


FULL_RATE = Traffic()
TRAFFIC = {
    "full rate": FULL_RATE,
    "idles": Traffic(idle=100),
    "stalls": Traffic(stall=(128, 128, 128), lazy=True),
    "bursts": Traffic(idle=80, stall=(150, 150, 80), burst=63),
    # One slow output fills its FIFO while the others wait.
    "slow chaincode": Traffic(stall=(250, 0, 0), burst=7),
    "slow orientation": Traffic(stall=(0, 250, 0), burst=7),
    "slow equalized": Traffic(stall=(0, 0, 180), burst=31),
}


@dataclass
class Outcome:
    """What a script held, and what the harness recorded."""

    records: Records
    arrivals: list[Frame | int] = field(default_factory=list)
    pixels: int = 0  # of the frames whose features were compared in full


def core_design(verilog: Path, core: CoreConfig) -> Design:
    def axis(name: str) -> Stream:
        payload = tuple(f"{name}_{signal}" for signal in ("tdata", "tlast", *["tuser"] * (name in video)))
        return Stream(name, f"{name}_tvalid", f"{name}_tready", payload)

    video = ("s_axis", PORTS[Output.EQUALIZED]) if core.framing == "video" else ()
    pulses = ("events_accepted", "events_dropped")
    events = Stream("events", f"({' | '.join(pulses)})", None, (*pulses, "events_cause"))
    data = tuple(f"{port}_tdata" for port in ("s_axis", *PORTS.values()))
    return Design(verilog, core.name, "aclk", "aresetn", axis("s_axis"), (*map(axis, PORTS.values()), events), data)


def check_events(design: Design, arrivals: dict[str, Frame | int], records: Records, *, cut: bool) -> None:
    """A reset may `cut` the streams short, but what left before it must still be right."""
    pulses = bench.moved(design, records, "events")
    causes = {BUSY: "BUSY"} | {cause.value: cause.name for cause in Cause}
    reported = []
    for accepted, dropped, cause in pulses[["events_accepted", "events_dropped", "events_cause"]].tolist():
        reported += ["accepted"] * accepted + [causes.get(cause, f"cause {cause}")] * dropped
    due = ["accepted" if isinstance(arrival, Frame) else causes[arrival] for arrival in arrivals.values()]
    for name, got, wanted in zip_longest(arrivals, reported, due, fillvalue="none"):
        if got != wanted and not (cut and got == "none"):
            raise Mismatch(f"events, frame {name}: the Verilog reports {got}, where {wanted} is due")


def between_resets(
    script: Script, records: Records, build: Build | ReaderBuild, names: Sequence[str] = ()
) -> Iterator[tuple[dict[str, Frame | int], Records, bool]]:
    """Yield what arrived after each reset, by name or number; what was recorded; and whether a reset cut it short."""
    sent = np.split(script, np.flatnonzero(script["mark"] == RESET_MARK))[1:]
    seen = np.split(records, np.flatnonzero(records["marked"] == RESET_MARK))[1:]
    count = 0
    for index, (steps, segment) in enumerate(zip(sent, seen, strict=True)):
        arrivals = receive(steps, build)
        numbers = range(count, count := count + len(arrivals))
        yield dict(zip(names or map(str, numbers), arrivals, strict=True)), segment, index < len(sent) - 1


class CoreBench:
    """`design` replaces the generated core by a netlist or a mutant with the same ports."""

    def __init__(self, config: Config, core: CoreConfig, design: Design | None = None) -> None:
        self.config, self.core = config, core
        self.design = design or core_design(core_verilog(config, core), core)

    def frame(self, pixels: np.ndarray, outputs: Output = Output.ALL) -> Frame:
        return Frame(pixels, self.config.low, self.config.high, outputs)

    def beats(self, frame: Frame, traffic: Traffic = FULL_RATE) -> Script:
        """Return a well-formed frame. Its settings are wrong on all but the first beat, where alone they count."""
        height, width = frame.pixels.shape
        data = frame.pixels.reshape(-1, self.core.pixels_per_clock)
        steps = self.design.steps(len(data), mode=Mode.BEAT, s_axis_tvalid=1, s_axis_tdata=data, **vars(traffic))
        steps["s_axis_tlast"] = line_ends(self.core, width, height)
        steps["mark"][-1] = FRAME_MARK
        if self.core.framing == "video":
            steps["s_axis_tuser"][0] = 1
        for name, value in zip(SETTINGS, (width, height, frame.low, frame.high, frame.outputs.value), strict=True):
            port = f"settings_{name}"
            steps[port] = value ^ (1 << self.design.ports[port]) - 1
            steps[port][0] = value
        return steps

    def script(self, parts: Sequence[Script]) -> Script:
        """Return a reset, then `parts`, then time for the outputs to drain under the last step's traffic."""
        drain = self.design.steps(1, mode=Mode.DRAIN, **{name: parts[-1][-1][name] for name in vars(FULL_RATE)})
        script = bench.join([self.design.reset_steps(1), *parts, drain])
        silence = longest_silence(self.core)
        if any(
            part["s_axis_tvalid"][0] and not part["settings_outputs"][0] & self.core.outputs.value for part in parts
        ):
            silence += longest_backlog(self.core)  # frames with no output on
        script["clocks"][(script["mode"] == Mode.BEAT) | (script["mode"] == Mode.DRAIN)] = silence
        script["deadline"] = 100 * (self.core.ring_beats + silence)
        return script

    def run(self, script: Script, simulator: Simulator, names: Sequence[str] = ()) -> Outcome:
        """Play and check a script. `names` stand for the frames' numbers in a mismatch."""
        records = bench.play(self.design, script, simulator)
        outcome = Outcome(records)
        for named, segment, cut in between_resets(script, records, self.core, names):
            check_events(self.design, named, segment, cut=cut)
            outcome.pixels += self._check_outputs(named, segment, cut=cut)
            outcome.arrivals += named.values()
        return outcome

    def _check_outputs(self, arrivals: dict[str, Frame | int], records: Records, *, cut: bool) -> int:
        """Return how many pixels were in frames that came out whole on each of their outputs."""
        frames = {name: arrival for name, arrival in arrivals.items() if isinstance(arrival, Frame) and arrival.outputs}
        features = {name: self.golden(frame) for name, frame in frames.items()}
        unfinished: set[str] = set()
        for output in PORTS:
            names = [name for name in frames if output in frames[name].outputs & self.core.outputs]
            expected = {name: features[name][output][0] for name in names}
            unfinished |= self._check_output(output, expected, records, cut=cut)
        return sum(frame.pixels.size for name, frame in frames.items() if name not in unfinished)

    def golden(self, frame: Frame) -> golden.Features:
        # With `low` above `high`, every weak pixel is strong as well.
        config = replace(self.config, low=min(frame.low, frame.high), high=frame.high)
        return golden.extract(frame.pixels[None], config, frame.outputs)

    def _check_output(
        self, output: Output, expected: dict[str, np.ndarray], records: Records, *, cut: bool
    ) -> set[str]:
        port, stream = PORTS[output], streams.FIELDS[output]
        beats = bench.moved(self.design, records, port)
        unfinished = set()
        for name, array in expected.items():
            words = array.reshape(-1, self.design.ports[f"{port}_tdata"] // 8 // array.itemsize)
            packet, beats = beats[: len(words)], beats[len(words) :]
            actual = words.copy()
            actual[: len(packet)] = packet[f"{port}_tdata"].copy().view(streams.WORDS[output])
            bench.compare(stream, name, actual.reshape(array.shape), array)
            if len(packet) < len(words):
                if not cut:
                    raise Mismatch(
                        f"{stream}, frame {name}: the stream stops after {len(packet)} of {len(words)} beats"
                    )
                unfinished.add(name)
            marks = {"tlast": np.arange(len(words)) == len(words) - 1}
            if f"{port}_tuser" in self.design.ports:
                marks = {"tlast": line_ends(self.core, *array.shape[::-1]), "tuser": np.arange(len(words)) == 0}
            for mark, due in marks.items():
                if len(wrong := np.flatnonzero(packet[f"{port}_{mark}"] != due[: len(packet)])):
                    raise Mismatch(f"{stream}, frame {name}: {mark} is wrong on beat {wrong[0] + 1} of {len(words)}")
        if len(beats):
            raise Mismatch(f"{stream}: {len(beats)} beats from clock {beats[0]['cycle']} belong to no good frame")
        return unfinished
