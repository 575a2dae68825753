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
# ECP5 LUT4s, flip-flops, block RAMs and multipliers. A stage counts with the neighbours that it brings.
QUICK = {  # `make test` checks these too
    "capture": (274, 572, 0, 2),
    "capture_dma": (271, 522, 0, 2),
    "reduce": (216, 318, 1, 1),
    "levels": (1_270, 1_850, 98, 2),
    "bandpass": (442, 980, 4, 0),
    "normalize": (628, 652, 5, 1),
    "frame": (214, 332, 0, 3),
    "choose": (1_860, 790, 0, 0),
    "detect": (444, 314, 0, 0),
    "schedule": (247, 164, 0, 1),
    "cut": (64, 26, 0, 0),
    "overlap": (328, 374, 3, 0),
    "readout": (560, 500, 0, 1),
}
BUDGETS = QUICK | {
    "warp": (2_320, 4_560, 99, 19),
    "views": (4_120, 7_600, 114, 20),
    "correlate": (3_620, 7_880, 36, 64),
    "slide": (5_130, 9_310, 36, 72),
    "refine": (2_800, 6_500, 36, 45),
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
