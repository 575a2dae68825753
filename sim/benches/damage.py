"""Ways to break a stream. Each takes a well-formed frame's beats and returns what a faulty source would send."""

from collections.abc import Callable

import numpy as np

from auricle.hw.config import CoreConfig
from auricle.sim.benches.bench import join
from auricle.sim.benches.core_bench import CoreBench
from auricle.sim.benches.harness import ALWAYS, Mode, Script, longest_backlog
from auricle.sim.benches.patterns import Rng

Damage = Callable[[Script, CoreBench, Rng], Script]


def _some_end(beats: Script, rng: Rng) -> int:
    return int(rng.choice(np.flatnonzero(beats["s_axis_tlast"])))


def short(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    """A line, or a packet, ends a beat or more early. A line of one beat cannot: it is sent whole."""
    end = _some_end(beats, rng)
    length = int(beats["s_axis_tlast"].argmax()) + 1
    if length == 1:
        return beats
    cut = end - int(rng.integers(1, length))
    beats["s_axis_tlast"][cut] = 1
    return join([beats[: cut + 1], beats[end + 1 :]])


def long(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    """A line, or a packet, runs on for some beats."""
    end = _some_end(beats, rng)
    extra = np.repeat(beats[-1:], rng.integers(1, 40))
    extra["s_axis_tlast"][:-1] = beats["s_axis_tlast"][end] = 0
    return join([beats[: end + 1], extra, beats[end + 1 :]])


def cut_off(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    """The frame stops part-way, so the next one starts early."""
    return beats[: rng.integers(1, len(beats))]


def missing_start(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    """The receiver joins after the frame has begun."""
    late = beats[rng.integers(1, len(beats)) :]
    for port in bench.design.scripted:
        if port.startswith("settings_"):
            late[port][0] = beats[port][0]
    return late


def surplus_line(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    return join([beats, beats[-(int(beats["settings_width"][0]) // bench.core.pixels_per_clock) :]])


def impossible_sizes(core: CoreConfig) -> list[tuple[int, int]]:
    """Return sizes just past each limit, and ones that are legal but for a single bit."""
    sizes = [(0, 8), (8, 0), (0, 0), (core.max_width + 8, 8), (65535, 65535), (65528, 65528)]
    sizes += [(width, core.max_height(width) + 8) for width in (8, 24, core.max_width)]
    sizes += [size for bit in range(16) for size in ((8 | 1 << bit, 8), (8, 8 | 1 << bit))]
    return [
        (width, height) for width, height in sizes if max(width, height) < 1 << 16 and not core.takes(width, height)
    ]


def resized(beats: Script, width: int, height: int) -> Script:
    beats["settings_width"][0], beats["settings_height"][0] = width, height
    return beats


def impossible_size(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    return resized(beats, *rng.choice(impossible_sizes(bench.core)))


def reset_in_frame(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    return join([cut_off(beats, bench, rng), bench.design.reset_steps(int(rng.choice([1, 1, 2, 50])))])


def reset_in_flight(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    """The frame is accepted, and is reset somewhere between its table and its last cell."""
    wait = bench.design.steps(1, clocks=rng.integers(1, 400 + len(beats)))
    return join([beats, wait, bench.design.reset_steps(1)])


def reset_in_stall(beats: Script, bench: CoreBench, rng: Rng) -> Script:
    """No output is read until every buffer is full and the source is held."""
    # The source must outwait the frames ahead: were it served after giving up, it would have lost beats.
    beats["mode"], beats["stall"], beats["clocks"] = Mode.TRY, ALWAYS, longest_backlog(bench.core)
    copies = 3 + (bench.core.ring_beats + bench.core.pixel_fifo_depth) // len(beats)
    reset = bench.design.reset_steps(1)
    reset["stall"] = ALWAYS
    return join([*[beats] * copies, reset])


DAMAGES: dict[str, Damage] = {
    damage.__name__: damage
    for damage in (
        *(short, long, cut_off, missing_start, surplus_line, impossible_size),
        *(reset_in_frame, reset_in_flight, reset_in_stall),
    )
}
