"""The core's speed and area at each number of pixels per clock. Each step is cached, so a second run is quick."""

import statistics

import click
import numpy as np

from auricle.golden import Config
from auricle.golden.contract.build import PIXELS_PER_CLOCK
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_verilog
from auricle.hw.tools import synth
from auricle.hw.tools.parts import DEFAULT_PART
from auricle.sim.benches.patterns import PATTERNS
from auricle.sim.engine import RtlEngine

CONFIG = Config()
SIZES = ((48, 176), (176, 128))
FRAMES = 8


def simulate(build: CoreConfig) -> tuple[float, int]:
    """Return the lowest pixels per clock over the sizes and test patterns, and the first size's latency in clocks."""
    engine, rng = RtlEngine(CONFIG, build), np.random.default_rng(0)
    captures = {
        (width, height): [
            engine.capture(np.stack([pattern(rng, height, width) for _ in range(FRAMES)]))
            for pattern in PATTERNS.values()
        ]
        for width, height in SIZES
    }
    rate = min(width * height / run.cycles_per_frame for (width, height), runs in captures.items() for run in runs)
    return rate, max(run.latency for run in captures[SIZES[0]])


def column(lanes: int, seeds: int) -> dict[str, str]:
    build = CoreConfig(pixels_per_clock=lanes)
    verilog = core_verilog(CONFIG, build)
    routes = [synth.synthesize(verilog, seed=seed) for seed in range(1, seeds + 1)]
    clocks = [route.fmax_mhz or 0 for route in routes]
    fmax, ecp5, xilinx = statistics.median(clocks), routes[0], synth.xilinx_counts(verilog)
    rate, latency = simulate(build)
    return {
        "Fmax, MHz": f"{fmax:.1f}",
        "Fmax of each seed": ", ".join(map(str, clocks)),
        "sustained pixels per clock": f"{rate:.2f}",
        "Mpixel/s": f"{fmax * rate:,.0f}",
        "latency, clocks": f"{latency:,}",
        "latency, µs": f"{latency / fmax:.1f}",
        "LUT4": f"{ecp5.luts:,}",
        "flip-flops": f"{ecp5.flip_flops:,}",
        "block RAMs": f"{ecp5.block_rams}",
        "multipliers": f"{ecp5.multipliers}",
        "7 series: LUT6": f"{xilinx.luts:,}",
        "7 series: flip-flops": f"{xilinx.flip_flops:,}",
        "7 series: 18-kbit block RAMs": f"{xilinx.block_rams}",
    }


@click.command()
@click.argument("widths", metavar="[PIXELS_PER_CLOCK]...", nargs=-1, type=click.Choice(PIXELS_PER_CLOCK))
@click.option("--seeds", type=click.IntRange(1), help="Placement seeds.  [default: 3 at 8 pixels per clock, else 1]")
def main(widths: tuple[int, ...], seeds: int | None) -> None:
    columns = {}
    for lanes in widths or PIXELS_PER_CLOCK:
        click.echo(f"{lanes} pixels per clock on {DEFAULT_PART}: some minutes a seed, unless cached", err=True)
        columns[lanes] = column(lanes, seeds or (3 if lanes == max(PIXELS_PER_CLOCK) else 1))
    print(f"| pixels per clock | {' | '.join(map(str, columns))} |\n|{' --- |' * (len(columns) + 1)}")
    for figure in columns[lanes]:
        print(f"| {figure} | {' | '.join(figures[figure] for figures in columns.values())} |")


if __name__ == "__main__":
    main()
