"""The core's latency and rate, in clocks. Neither depends on the picture."""

from auricle.golden import Config, Output
from auricle.hw.config import CoreConfig
from auricle.hw.lib.stream import LINE_PERIOD
from auricle.hw.lib.totals import tree_latency

CLEARING_CLOCKS = 600  # at most, from a reset until the histograms are clear
TABLE_PERIOD = 273  # between one table and the next, besides the histogram's adder tree


def line_period(build: CoreConfig, width: int) -> int:
    return max(LINE_PERIOD, width // build.pixels_per_clock)


def longest_silence(build: CoreConfig) -> int:
    """Bound the clocks that a core at work shows nothing: for its histograms, a table, and a first row of cells."""
    return 1200 + 20 * build.line_beats


def latency(config: Config, build: CoreConfig, width: int, height: int, output: Output) -> int:
    """Clocks from a frame's last beat in to its last beat out, for a core that is idle and is never stalled."""
    line, tree = line_period(build, width), tree_latency(build.pixels_per_clock)
    equalized = (height - 1) * line + width // build.pixels_per_clock + tree + 297
    if output == Output.EQUALIZED:
        return equalized
    if output == Output.ORIENTATION:
        return equalized + 2 * line + tree + 19
    seams = line + 8 if config.seams == "remove" else 0
    return equalized + 7 * line + seams + tree + 45


def frame_period(build: CoreConfig, width: int, height: int) -> int:
    """Clocks from one frame to the next, when they come back to back with the same settings."""
    lines = height * line_period(build, width) + width // build.pixels_per_clock + 3  # with the blank one
    return max(lines, TABLE_PERIOD + tree_latency(build.pixels_per_clock))
