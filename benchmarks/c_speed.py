"""The generated C's time against numba's, on one thread: `python -m benchmarks.c_speed [CC...]`."""

import re
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

from auricle import golden
from auricle.host.synthetic import ear
from auricle.hw.tools.c import package
from auricle.sim.tools import toolchain
from benchmarks import golden_speed

FLAGS = ("-O3", "-O3 -march=native")


def main() -> None:
    frames = {"`extract`, 128 × 176": ear(0, size=(128, 176))}
    pictures = golden_speed.pictures()
    calls = [partial(golden.extract, frame[None]) for frame in frames.values()]
    calls += [partial(golden.read, picture) for picture in pictures.values()]
    with tempfile.TemporaryDirectory() as folder:
        package.write(Path(folder), frames, pictures, golden.Config())
        times = {
            "numba": [
                1e6 * min(timeit.repeat(call, timer=time.process_time, repeat=25, number=20)) / 20 for call in calls
            ]
        }
        for compiler in sys.argv[1:] or [toolchain.compiler()]:
            for flags in FLAGS:
                command = ["make", "-s", "speed", f"CC={compiler}", f"CFLAGS={flags}"]
                said = subprocess.check_output(command, cwd=folder, text=True)
                times[f"`{compiler} {flags}`"] = [float(each) for each in re.findall(r"([\d.]+) us", said)]
    print("| µs |", " | ".join(frames | pictures), "|\n|" + " --- |" * (len(calls) + 1))
    for name, row in times.items():
        cells = (f"{each:.0f} ({each / base:.1f}×)" for each, base in zip(row, times["numba"], strict=True))
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
