"""The whole reader in the harness: pictures become beats, and each packet is held against `golden.read`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import Config, Output
from auricle.golden.contract import readout
from auricle.golden.contract.streams import FIELDS
from auricle.golden.filters import check_filters
from auricle.golden.reader import reduced
from auricle.hw.config import ReaderConfig
from auricle.hw.reader import LONGEST_SILENCE, RESET_CLOCKS, reader_verilog
from auricle.sim.benches import bench
from auricle.sim.benches.bench import Mismatch, Records, Simulator
from auricle.sim.benches.core_bench import FULL_RATE, SETTINGS, Outcome, Traffic, between_resets, check_events
from auricle.sim.benches.framing import Frame, line_ends
from auricle.sim.benches.harness import FRAME_MARK, Design, Mode, Script, Stream

PULSES = ("events_accepted", "events_dropped", "events_sent", "events_found")
FILLER = 0xA5  # in the bytes of a beat that the reader must ignore


def reader_design(verilog: Path, build: ReaderConfig) -> Design:
    marks = ("tlast", "tuser") if build.framing == "video" else ("tlast",)
    source = Stream("s_axis", "s_axis_tvalid", "s_axis_tready", tuple(f"s_axis_{n}" for n in ("tdata", *marks)))
    packets = Stream("m_axis", "m_axis_tvalid", "m_axis_tready", ("m_axis_tdata", "m_axis_tlast"))
    events = Stream("events", f"({' | '.join(PULSES)})", None, (*PULSES, "events_cause"), stops_in_reset=False)
    steady = ("written_filter_at", "written_filter_data")
    return Design(
        verilog, build.name, "aclk", "aresetn", source, (packets, events), ("s_axis_tdata",), PULSES[2], steady
    )


class ReaderBench:
    """`design` replaces the generated reader by a mutant with the same ports."""

    def __init__(self, config: Config, build: ReaderConfig, design: Design | None = None) -> None:
        self.config, self.build = config, build
        self.design = design or reader_design(reader_verilog(config, build), build)

    def frame(self, pixels: np.ndarray, outputs: Output = Output.ORIENTATION, with_picture: bool = False) -> Frame:
        return Frame(pixels, self.config.low, self.config.high, outputs, with_picture)

    def beats(self, frame: Frame, traffic: Traffic = FULL_RATE) -> Script:
        """Return a well-formed frame. Its settings are wrong on all but the first beat, where alone they count."""
        height, width = frame.pixels.shape
        data = self.build.lines(frame.pixels, FILLER).reshape(-1, self.design.ports["s_axis_tdata"] // 8)
        steps = self.design.steps(len(data), mode=Mode.BEAT, s_axis_tvalid=1, s_axis_tdata=data, **vars(traffic))
        steps["s_axis_tlast"] = line_ends(self.build, width, height)
        steps["mark"][0] = FRAME_MARK
        if self.build.framing == "video":
            steps["s_axis_tuser"][0] = 1
        contents = readout.contents(frame.outputs, frame.with_picture)
        for name, value in zip(SETTINGS, (width, height, frame.low, frame.high, contents), strict=True):
            port = f"settings_{name}"
            steps[port] = value ^ (1 << self.design.ports[port]) - 1
            steps[port][0] = value
        return steps

    def packet(self, traffic: Traffic = FULL_RATE) -> Script:
        """Return a wait until a packet has left."""
        return self.design.steps(1, mode=Mode.AWAIT, **vars(traffic))

    def exchange(self, frame: Frame, traffic: Traffic = FULL_RATE) -> Script:
        return bench.join([self.beats(frame, traffic), self.packet(traffic)])

    def reset(self) -> Script:
        """Return a reset of one clock, and the wait for its end."""
        return bench.join([self.design.reset_steps(1), self.design.steps(1, clocks=RESET_CLOCKS + 4)])

    def load(self, filters: NDArray[np.int8]) -> Script:
        """Return the writes of a whole table of filters."""
        check_filters(filters)
        words = np.ascontiguousarray(filters).view("<u4").ravel()
        writes = self.design.steps(len(words), written_filter_data=1, settings_filter_data=words)
        return bench.join([self.design.steps(1, written_filter_at=1), writes])

    def script(self, parts: Sequence[Script]) -> Script:
        """Return a reset, then `parts`, then time for anything more to show."""
        script = bench.join([self.reset(), *parts, self.design.steps(1, clocks=RESET_CLOCKS)])
        script["clocks"][script["mode"] == Mode.BEAT] = LONGEST_SILENCE
        script["deadline"] = 4 * LONGEST_SILENCE
        return script

    def packets(self, records: Records) -> list[bytes]:
        """Return the packets that were recorded, and last whatever followed them."""
        beats = bench.moved(self.design, records, "m_axis")
        return [part.tobytes() for part in np.split(beats["m_axis_tdata"], np.flatnonzero(beats["m_axis_tlast"]) + 1)]

    def clocks(self, records: Records) -> list[int]:
        """Count, for each of some `exchange`s, the clocks from its first beat until the next could come."""
        events = bench.moved(self.design, records, "events")
        ends = events["cycle"][events["events_sent"] != 0].astype(int)
        return (ends + 1 - records["cycle"][records["marked"] == FRAME_MARK]).tolist()

    def golden(self, frame: Frame, filters: NDArray[np.int8] | None = None) -> bytes:
        config = replace(self.config, low=min(frame.low, frame.high), high=frame.high)
        outputs = frame.outputs & self.build.outputs
        found = golden.read(np.ascontiguousarray(frame.pixels), config, outputs, filters)
        return readout.encode(found, outputs, reduced(frame.pixels) if frame.with_picture else None)

    def run(
        self, script: Script, simulator: Simulator, names: Sequence[str] = (), filters: NDArray[np.int8] | None = None
    ) -> Outcome:
        """Play and check a script. `filters` are those that it loads."""
        outcome = Outcome(bench.play(self.design, script, simulator))
        for named, segment, cut in between_resets(script, outcome.records, self.build, names):
            check_events(self.design, named, segment, cut=cut)
            frames = {name: frame for name, frame in named.items() if isinstance(frame, Frame)}
            *whole, rest = self.packets(segment)
            for name, packet in zip_longest(frames, whole):
                if name is None or (packet is None and not cut):
                    raise Mismatch(f"m_axis has {len(whole)} whole packets for {len(frames)} good frames")
                due = self.golden(frames[name], filters)
                if packet is None:
                    compare_packets(name, rest + due[len(rest) :], due)
                    rest = b""
                else:
                    compare_packets(name, packet, due)
                    outcome.pixels += frames[name].pixels.size
            if rest:
                raise Mismatch(f"m_axis: {len(rest)} bytes belong to no good frame")
            events = bench.moved(self.design, segment, "events")
            told = events["events_found"][(events["events_sent"] | events["events_found"]) != 0].tolist()
            if told != [int(packet[-1] != 0) for packet in whole][: len(told) if cut else None]:
                raise Mismatch(
                    f"events: `found` is {told} for packets of {[packet[-1] for packet in whole]} detections"
                )
            outcome.arrivals += named.values()
        return outcome


def compare_packets(name: str, actual: bytes, due: bytes) -> None:
    """Raise a `Mismatch` that names the first part of a packet to differ."""
    if actual == due:
        return
    try:
        got, wanted = readout.decode(actual), readout.decode(due)
    except ValueError as error:
        raise Mismatch(f"reader, frame {name}: {error}") from None
    for index, (ear, other) in enumerate(zip(got.ears, wanted.ears, strict=False)):
        where = f"{name}, detection {index}"
        found, right = ([[*each.pose, each.evidence]] for each in (ear, other))
        bench.compare("pose and evidence", where, np.array(found), np.array(right))
        for output in ear.outputs.keys() & other.outputs.keys():
            arrays = (each.outputs[output].reshape(-1, *each.outputs[output].shape[-2:]) for each in (ear, other))
            bench.compare(FIELDS[output], where, *arrays)
    first = next(at for at, pair in enumerate(zip_longest(actual, due)) if pair[0] != pair[1])
    raise Mismatch(
        f"reader, frame {name}: the packets differ from byte {first} on; the Verilog's has {len(got.ears)} detections, "
        f"the golden model's {len(wanted.ears)}"
    )
