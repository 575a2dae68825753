"""Check that the `rtl` engine equals the golden model on every picture under a folder."""

import sys
import time
from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from auricle.golden import Config, Output, extract
from auricle.golden.contract.streams import FIELDS
from auricle.host import images
from auricle.host.cli.core_options import core_options
from auricle.host.cli.options import config_options
from auricle.hw.config import CoreConfig
from auricle.sim.benches.bench import Mismatch, compare
from auricle.sim.engine import RtlEngine


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@core_options
@config_options
def main(folder: Path, core: CoreConfig, config: Config) -> None:
    """Each picture is reduced to the largest frame that the core takes."""
    if not isinstance(core, CoreConfig):
        raise click.UsageError("benchmarks.reader_pictures checks the reader")
    by_size = defaultdict(dict)
    for path in images.find([folder]):
        frame = images.frame(images.load(path), core.max_width, core.max_pixels)
        by_size[frame.shape][path] = frame

    engine = RtlEngine(config, core)
    wrong = set()
    for (height, width), pictures in by_size.items():
        frames = np.stack(list(pictures.values()))
        start = time.process_time()
        actual = engine(frames)
        rate = frames.size / (time.process_time() - start) / 1e6
        expected = extract(frames, config)
        for index, path in enumerate(pictures):
            for output in Output.ALL:
                try:
                    compare(FIELDS[output], str(path), actual[output][index], expected[output][index])
                except Mismatch as mismatch:
                    print(mismatch)
                    wrong.add(path)
        print(f"{len(frames)} pictures at {width}x{height}, simulated at {rate:.1f} Mpixel/s")
    count = sum(map(len, by_size.values()))
    print(f"rtl equals golden on {count - len(wrong)} of {count} pictures, in every bit of all three outputs")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
