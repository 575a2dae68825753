"""Run photos through the reader's Verilog at their own size: check every bit, and count the clocks."""

import statistics
import sys
from pathlib import Path

import click
import numpy as np

from auricle import golden
from auricle.golden import Config, Output
from auricle.golden.contract import readout
from auricle.golden.contract.limits import CAMERA_SIDE
from auricle.golden.reader import reduced
from auricle.host import images
from auricle.sim.benches.bench import Mismatch
from auricle.sim.benches.reader_bench import compare_packets
from auricle.sim.engine import RtlEngine

IN_FULL = 20  # one picture in so many is read again, for all three outputs and the reduced picture


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=100, show_default=True, help="Pictures of each folder, evenly spaced.")
@click.option("--each", is_flag=True, help="Print each picture's clocks to standard error.")
def main(folders: tuple[Path, ...], count: int, each: bool) -> None:
    """Clocks are for the orientation output, from a picture's first beat until the next could come."""
    engine, wrong = RtlEngine(Config()), 0

    def check(path: Path, outputs: Output, with_picture: bool) -> int:
        nonlocal wrong
        picture = images.load(path, longest=CAMERA_SIDE)
        packet, clocks = engine.packet(picture, outputs, with_picture=with_picture)
        due = readout.encode(golden.read(picture, outputs=outputs), outputs, reduced(picture) if with_picture else None)
        try:
            compare_packets(str(path), packet, due)
        except Mismatch as mismatch:
            print(mismatch)
            wrong += 1
        if each and not with_picture:
            print(path, *picture.shape[::-1], packet[-1], clocks, file=sys.stderr)
        return clocks

    print("| folder | pictures | also in full | median clocks | most clocks |\n| --- | --- | --- | --- | --- |")
    for folder in folders:
        paths = list(images.find([folder]))
        paths = [paths[at] for at in np.unique(np.linspace(0, len(paths) - 1, count).astype(int))]
        full = [check(path, Output.ALL, True) for path in paths[::IN_FULL]]
        clocks = [check(path, Output.ORIENTATION, False) for path in paths]
        figures = len(paths), len(full), statistics.median_high(clocks), max(clocks)
        print(f"| {folder.name} |", " | ".join(f"{figure:,}" for figure in figures), "|", flush=True)
    print(f"{wrong} packets differ from the golden model's")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
