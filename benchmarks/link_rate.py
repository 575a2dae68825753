"""The serial link's speed: the serial engine against the Verilated ULX3S top at its real baud rate, timed in clocks.

The delay of the USB bridge and of the host is not in these figures.
"""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from auricle.golden import Config, Output
from auricle.host import Gallery, images
from auricle.host.serial import SerialEngine
from auricle.host.synthetic import ear
from auricle.hw.board import ulx3s
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.sim.board import Board, Terminal

SIZES = ((48, 176), (176, 128), (256, 96))
OUTPUTS = {"orientation": Output.ORIENTATION, "all three": Output.ALL}
BATCH = 4


def seconds(board: Board, job: Callable[[], object]) -> float:
    start = board.clocks
    job()
    return (board.last_busy - start) / (ulx3s.CLOCK_MHZ * 1e6)


def frames_through_the_core() -> None:
    board = Board(Config(), CoreConfig(pixels_per_clock=1), ulx3s.CLOCKS_PER_BIT)
    with Terminal(board) as terminal:
        engine = SerialEngine(terminal.port, timeout=60)
        print(f"Frames a second, in batches of {BATCH} synthetic ears\n")
        print("| frame |", " | ".join(OUTPUTS), "|\n" + "| --- " * (len(OUTPUTS) + 1) + "|")
        for width, height in SIZES:
            frames = np.stack([images.resize(ear(person, 0), width, height) for person in range(BATCH)])
            rates = [BATCH / seconds(board, functools.partial(engine, frames, which)) for which in OUTPUTS.values()]
            print(f"| {width} × {height} |", " | ".join(f"{rate:.1f}" for rate in rates), "|", flush=True)


def a_query_through_the_reader() -> None:
    board = Board(Config(), ReaderConfig(pixels_per_clock=1), ulx3s.CLOCKS_PER_BIT)
    with Terminal(board) as terminal, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ears.db")
        Gallery(path).enroll("001", ear(1, 0))
        gallery = Gallery(path, engine=SerialEngine(terminal.port, timeout=60))
        taken = seconds(board, functools.partial(gallery.identify, ear(1, 1, size=(384, 288))))
        print(f"identifying a picture of 384 × 288 through the reader, with the default method: {taken:.2f} s")


if __name__ == "__main__":
    a_query_through_the_reader()
    print()
    frames_through_the_core()
