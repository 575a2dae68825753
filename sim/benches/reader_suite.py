"""Scripts for the whole reader, which the tests, the soak and the planted faults share."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from auricle.golden import Output
from auricle.golden.contract.limits import CAMERA_SIDE, PICTURE_SIDE
from auricle.golden.reader import SHORTEST_SIDE
from auricle.golden.stages.reduce import MOST_FACTOR
from auricle.sim.benches import bench
from auricle.sim.benches.core_bench import Traffic
from auricle.sim.benches.framing import Frame, receive
from auricle.sim.benches.harness import ALWAYS, Script
from auricle.sim.benches.patterns import PATTERNS, Pixels
from auricle.sim.benches.reader_bench import ReaderBench

UNEVEN = Traffic(idle=70, stall=(120, 0, 0), lazy=True)
BLOCKED = Traffic(idle=40, stall=(ALWAYS, 0, 0))
SLOW = Traffic(stall=(230, 0, 0), burst=255)  # backs up through the core and into the warp


def _earless(reader: ReaderBench, rng: Generator, height: int = 0, width: int = 0) -> Frame:
    """Return noise that is too small to be searched, and is to be sent back."""
    height, width = height or int(rng.integers(1, 5)), width or int(rng.integers(1, SHORTEST_SIDE))
    return reader.frame(PATTERNS["noise"](rng, height, width), Output(int(rng.integers(8))), with_picture=True)


def sizes(reader: ReaderBench, rng: Generator, most_factor: int = MOST_FACTOR) -> Script:
    """Thin pictures on both sides of each change of factor, some of which are reduced to nothing."""
    longs = [1, 2, *(PICTURE_SIDE * k + more for k in range(1, most_factor) for more in (0, 1))]
    shapes = [(long, int(rng.integers(1, 8))) for long in (*longs, PICTURE_SIDE * most_factor)]
    frames = [_earless(reader, rng, *shape[::way]) for shape in shapes for way in (1, -1)]
    return reader.script([reader.exchange(frame, UNEVEN if k % 3 else Traffic()) for k, frame in enumerate(frames)])


def damaged(beats: Script, rng: Generator, video: bool) -> Script:
    """Return a frame's beats; two times in three, with a wrong mark, size or length."""
    at, harm = int(rng.integers(len(beats))), rng.integers(9)
    if harm in (0, 1):
        mark = "s_axis_tuser" if video and harm else "s_axis_tlast"
        beats[mark][at * int(rng.integers(3) > 0)] ^= 1
    elif harm == 2:
        beats["s_axis_tlast"][-1] = 0
    elif harm == 3:
        beats[rng.choice(["settings_width", "settings_height"])][0] = rng.choice([0, CAMERA_SIDE + 1, 2049])
    elif harm == 4:
        beats = beats[: at + 1]
    elif harm == 5:
        beats = bench.join([beats, beats[at:]])
    return beats


def broken(reader: ReaderBench, rng: Generator, episodes: int) -> Script:
    """Runs of frames with wrong marks and sizes, while the output is blocked; then frames that must be exact."""
    video, parts, good = reader.build.framing == "video", [], 0
    for _ in range(episodes):
        for _ in range(3):
            parts.append(damaged(reader.beats(_earless(reader, rng), BLOCKED if video else UNEVEN), rng, video))
        if video:
            before, good = good, sum(isinstance(one, Frame) for one in receive(bench.join(parts), reader.build))
            parts += [reader.packet(UNEVEN)] * (good - before)
    closing = [] if video else [reader.beats(_earless(reader, rng))]  # it ends a frame that has had no `tlast`
    return reader.script([*parts, *closing, reader.exchange(_earless(reader, rng))])


def resets(reader: ReaderBench, ear: Pixels, waits: list[int]) -> Script:
    """Reset in mid-frame, and so many clocks after a frame with the output blocked; then read the ear again."""
    frame = reader.frame(ear, Output.ALL)
    beats = reader.beats(frame)
    parts = [beats[: len(beats) // 2], reader.reset()]
    for number, clocks in enumerate(waits):
        stall = (BLOCKED if number % 2 else UNEVEN).stall
        parts += [beats, reader.design.steps(1, clocks=clocks, stall=stall), reader.reset()]
    return reader.script([*parts, reader.exchange(replace(frame, outputs=Output.ORIENTATION))])


def hard_pictures(ear: Pixels, rng: Generator) -> Iterator[tuple[str, Pixels]]:
    """Given an upright ear that fills its picture, yield pictures that take the search down each of its paths."""
    height, width = ear.shape
    yield "flat", np.full((SHORTEST_SIDE, SHORTEST_SIDE + 9), 90, np.uint8)
    yield "saturated", PATTERNS["saturated"](rng, 33, 47)
    yield "noise", PATTERNS["noise"](rng, 61, 50)
    yield "lying strip", np.rot90(ear[:, width // 3 : 2 * width // 3]).copy()
    yield "cut off", ear[height // 4 :, : 3 * width // 4].copy()
    yield "two ears", np.hstack([ear, ear[:, ::-1]])
