"""The reader's area, against budgets about 5% above what Yosys needs. Raise one only on purpose."""

import sys
from dataclasses import astuple

import click

from auricle.golden import Config
from auricle.hw.config import ReaderConfig
from auricle.hw.reader import reader_verilog
from auricle.hw.stages.apart import apart_verilog
from auricle.hw.tools import synth

READERS = {"reader": ReaderConfig(), "no-chainlets": ReaderConfig(chainlets=False)}
# ECP5 LUT4s, flip-flops, block RAMs and multipliers. The stages that hold the store or the filters count in the wholes.
BUDGETS = {
    "reduce": (216, 318, 1, 1),
    "bandpass": (442, 980, 4, 0),
    "normalize": (628, 652, 5, 1),
    "frame": (214, 332, 0, 3),
    "choose": (1_860, 790, 0, 0),
    "detect": (444, 314, 0, 0),
    "overlap": (328, 374, 3, 0),
    "no-chainlets": (17_000, 25_600, 172, 113),
    "reader": (21_800, 29_800, 180, 113),
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BUDGETS)))
def main(names: tuple[str, ...]) -> None:
    print("| | LUT4s | flip-flops | block RAMs | multipliers |\n| --- | --- | --- | --- | --- |")
    over = []
    for name in names or BUDGETS:
        verilog = reader_verilog(Config(), READERS[name]) if name in READERS else apart_verilog(name)
        counts = astuple(synth.ecp5_counts(verilog))[:4]
        print(f"| {name} |", " | ".join(f"{count:,}" for count in counts), "|", flush=True)
        if any(count > most for count, most in zip(counts, BUDGETS[name], strict=True)):
            over.append(name)
    sys.exit(f"over budget: {', '.join(over)}" if over else 0)


if __name__ == "__main__":
    main()
