"""The input protocol, as a model: which beats make a frame, and why the others are dropped."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.golden import Output
from auricle.golden.contract.build import BUSY, Build, Cause, ReaderBuild
from auricle.golden.contract.readout import WITH_PICTURE
from auricle.sim.benches.harness import Mode, Script


@dataclass(frozen=True, eq=False)
class Frame:
    """Pixels, and the settings that go with them."""

    pixels: NDArray[np.uint8]
    low: int
    high: int
    outputs: Output = Output.ALL
    with_picture: bool = False  # only the reader can return it


def line_ends(core: Build | ReaderBuild, width: int, height: int) -> NDArray[np.bool_]:
    """Return where `tlast` is due."""
    line = -(-width // core.pixels_per_clock)
    last = np.zeros(height * line, bool)
    period = line if core.framing == "video" else len(last)
    last[period - 1 :: period] = True
    return last


def receive(steps: Script, core: Build | ReaderBuild) -> list[Frame | int]:
    """Return each frame that arrives in steps with no reset among them, or the cause for which it is dropped.

    A reader of video counts as busy from each good frame until the script next awaits it.
    """
    return [arrival for arrival, _ in admit(steps, core) if arrival is not None]


def admit(steps: Script, core: Build | ReaderBuild) -> Iterator[tuple[Frame | int | None, NDArray[np.intp]]]:
    """Yield each arrival, with the steps whose beats were let in. A frame that the steps leave unfinished is None."""
    rows = np.flatnonzero(steps["s_axis_tvalid"])
    video = core.framing == "video"
    last = steps["s_axis_tlast"][rows] != 0
    user = steps["s_axis_tuser"][rows] != 0 if video else np.zeros_like(last)
    starts = np.append(np.flatnonzero(user) if video else np.flatnonzero(last) + 1, len(rows))

    def start_after(beat: int) -> int:
        return int(starts[np.searchsorted(starts, beat, "right")])

    reader = isinstance(core, ReaderBuild)
    awaited = np.cumsum(steps["mode"] == Mode.AWAIT)[rows]
    at, busy_until = 0, 0
    while at < len(rows):
        first = steps[rows[at]]
        width, height = int(first["settings_width"]), int(first["settings_height"])
        busy = awaited[at] < busy_until
        if (video and not user[at]) or busy or not core.takes(width, height):
            yield Cause.NO_START if video and not user[at] else BUSY if busy else Cause.SIZE, rows[:0]
            at = start_after(at)
            continue
        due = line_ends(core, width, height)
        span = slice(at, at + len(due))
        wrong = last[span] != due[: len(last[span])]
        wrong[1:] |= user[span][1:]
        if wrong.any():
            beat = at + int(wrong.argmax())
            restarted = beat > at and user[beat]
            cause = Cause.EARLY_START if restarted else Cause.SHORT if last[beat] else Cause.LONG
            yield cause, rows[at : beat if restarted else beat + 1]
            at = beat if restarted else start_after(beat)
            continue
        if len(wrong) == len(due):
            pixels = steps["s_axis_tdata"][rows[span]].reshape(height, -1)
            pixels = pixels[:, :: getattr(core, "pixel_bytes", 1)][:, :width]
            low, high, outputs = (int(first[f"settings_{name}"]) for name in ("low", "high", "outputs"))
            yield Frame(pixels, low, high, Output(outputs & ~WITH_PICTURE), outputs >= WITH_PICTURE), rows[span]
            busy_until = (awaited[at] + 1) * (reader and video)
        else:
            yield None, rows[span]
        at = span.stop
