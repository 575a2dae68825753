"""Cases for the block that takes the reader's frames, judged by the model of the input protocol."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from auricle.golden.contract.formats import POSE
from auricle.golden.contract.limits import CAMERA_SIDE, PICTURE_SIDE
from auricle.golden.contract.readout import contents
from auricle.golden.stages.reduce import MOST_FACTOR, reduction
from auricle.hw.config import ReaderConfig
from auricle.hw.ports import SIZE_BITS
from auricle.hw.stages.apart import CAPTURES
from auricle.sim.benches.apart_bench import IDLE, ApartBench, Case
from auricle.sim.benches.bench import join
from auricle.sim.benches.core_bench import SETTINGS
from auricle.sim.benches.framing import Frame, admit, line_ends
from auricle.sim.benches.harness import Mode, Script
from auricle.sim.benches.reader_suite import damaged

SETTLING = 12  # clocks, from a frame's last beat until its pairs have left and its reduced size is known
READER_PORTS = {"inlet_valid": "s_axis_tvalid"}
READER_PORTS |= {f"inlet_{name}": f"s_axis_{name}" for name in ("tdata", "tlast", "tuser")}
READER_PORTS |= {f"inlet_{name}": f"settings_{name}" for name in SETTINGS}


class Source:
    """Makes steps under the names of the reader's own ports, as the model knows them."""

    def __init__(self, bench: ApartBench, rng: Generator) -> None:
        self.bench, self.rng, self.build = bench, rng, CAPTURES[bench.stage]
        self.video = self.build.framing == "video"
        self.step = np.dtype([(READER_PORTS.get(name, name), *rest) for name, *rest in bench.design.step.descr])

    def noise(self, count: int) -> Script:
        """Return steps without a beat."""
        steps = self.bench.steps(count)
        for port in steps.dtype.names or ():
            if port in READER_PORTS and port != "inlet_valid":
                steps[port] = self.rng.integers(0, 1 << self.bench.design.ports[port], count)
        return steps.view(self.step)

    def frame(self, width: int, height: int) -> Script:
        """Return a well-formed frame of noise. The settings, too, are noise after its first beat."""
        ends = line_ends(self.build, width, height)
        steps, beats = self.noise(len(ends)), self.bench.beats(1)
        steps["mode"], steps["clocks"], steps["idle"] = beats["mode"], beats["clocks"], self.rng.choice([0, IDLE])
        steps["s_axis_tvalid"], steps["s_axis_tlast"] = 1, ends
        steps["settings_width"][0], steps["settings_height"][0] = width, height
        if self.video:
            steps["s_axis_tuser"] = np.arange(len(ends)) == 0
        return steps

    def small(self) -> Script:
        return self.frame(int(self.rng.integers(1, 8)), int(self.rng.integers(1, 4)))

    def case(self, name: str, frames: list[Script], *, blocked: bool = False) -> Case:
        """Send frames, and then reset. If `blocked`, no packet leaves; else most do, soon after their frames."""
        steps = join(frames)
        steps = np.insert(steps, self.rng.integers(0, len(steps), len(steps) // 16), self.noise(len(steps) // 16))
        good = 0
        while not blocked and len(ends := self._good_ends(steps)) > good:
            # A camera goes on meanwhile, but a DMA's next beat must wait.
            at = min(ends[good] + 1 + self.video * self.rng.choice([0, 0, 9]), len(steps))
            pause = self.noise(SETTLING)
            if not self.video and at < len(steps):
                pause[:] = steps[at]
                pause["mode"], pause["clocks"] = Mode.HOLD, 1
            pause["inlet_sent"][-1] = 1
            steps, good = join([steps[:at], pause, steps[at:]]), good + 1
        played = [steps, self.noise(SETTLING)]
        if self.video or not blocked:
            played.append(self.frame(1, 1))  # it is still on its way in at the reset
        script = [*(part.view(self.bench.design.step) for part in played), self.bench.reset()]
        return Case(name, script, _due(self._seen(steps), self.build, sent=good))

    def _seen(self, steps: Script) -> Script:
        """Return steps as the model takes them: each beat once, and the leaving of a packet as a wait for it."""
        seen = steps.copy()
        seen["s_axis_tvalid"] = steps["mode"] == Mode.BEAT
        seen["mode"][steps["inlet_sent"] != 0] = Mode.AWAIT
        return seen

    def _good_ends(self, steps: Script) -> list[int]:
        return [rows[-1] for arrival, rows in admit(self._seen(steps), self.build) if isinstance(arrival, Frame)]


def _due(steps: Script, build: ReaderConfig, sent: int) -> dict[str, Any]:
    """Return each frame's event and pairs, as far as it was let in, and the job of the first `sent` good frames."""
    due = defaultdict[str, list[Any]](list)

    def add(stream: str, **values: Any) -> None:
        for name, value in values.items():
            due[f"{stream}_{name}"].append(np.ma.atleast_1d(value))

    for arrival, rows in admit(steps, build):
        good = isinstance(arrival, Frame)
        if arrival is not None:
            add("events", accepted=good, dropped=not good, cause=np.ma.array(0 if good else arrival, mask=good))
        if not len(rows):
            continue
        width, height = (int(steps[f"settings_{side}"][rows[0]]) for side in ("width", "height"))
        factor, line = reduction(width, height), width + width % build.pixels_per_clock
        beats = steps["s_axis_tdata"][rows]
        pixels = np.append(beats.view(np.uint8)[:: build.pixel_bytes], 0)
        at = np.arange(len(pixels) - 1)
        at = at[(at % line % 2 == 0) & ((at + 2 < len(pixels)) | (at % line + 1 == width))]  # of each whole pair
        alone = at % line + 1 == width
        add("pairs", left=pixels[at], right=np.ma.array(pixels[at + 1], mask=alone))
        # The next frame's job may replace that of a broken one, whose last pair is then still to come.
        add("pairs", has_right=np.ma.array(~alone, mask=not good))
        add("pairs", first=at == 0, last=at % line + 2 >= width, factor=np.ma.array(0 * at + factor, mask=not good))
        if isinstance(arrival, Frame) and len(due["job_width"]) < sent:
            add("job", width=width, height=height, low=arrival.low, high=arrival.high, factor=factor)
            add("job", contents=contents(arrival.outputs & build.outputs, arrival.with_picture))
            width, height = width // factor, height // factor
            add("job_reduced", width=width, height=height, longer=max(width, height))
            add("job_reduced", x=width * POSE.one // 2, y=height * POSE.one // 2)
    return {name: np.ma.concatenate(parts) for name, parts in due.items() if parts}


def capture_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    source = Source(bench, rng)
    longs = [PICTURE_SIDE * k + more for k in range(1, MOST_FACTOR + 1) for more in (0, 1)]
    sizes = [(long, 1)[:: 1 if number % 4 in (0, 3) else -1] for number, long in enumerate(longs)]
    for width, height in [*sizes, (1021, 2), (255, 3), (1, 255), (1, 1023)]:  # and a 1 in each bit of each count
        yield source.case(f"{width}x{height}", [source.frame(width, height)])

    sides = [0, CAMERA_SIDE, CAMERA_SIDE + 1, *(1 | 1 << bit for bit in range(1, SIZE_BITS))]
    for setting in ("settings_width", "settings_height"):
        frames = [source.frame(1, 1) for _ in sides]
        for frame, side in zip(frames, sides, strict=True):
            frame[setting] = side
        yield source.case(f"one beat for each of many {setting}", frames)

    for number in range(12):
        frames = [damaged(source.small(), rng, source.video) for _ in range(16)]
        yield source.case(f"broken frames, run {number}", frames)
        yield source.case(f"a reset in mid-frame, run {number}", [source.frame(5, 3)[: rng.integers(1, 9)]])
        yield source.case(f"a reset while busy, run {number}", [source.small()], blocked=True)
