"""The ULX3S top under Verilator, behind a pseudo-terminal, so that the serial engine can run without a board.

`python -m auricle.sim.board` serves the default build until it is interrupted.
"""

import contextlib
import ctypes
import functools
import math
import os
import select
import sys
import threading
import time
import tty
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import click

from auricle.golden import Config
from auricle.golden.contract.packets import BITS_PER_BYTE, FLAG
from auricle.hw import ToolError
from auricle.hw.board import ulx3s
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.reader import LONGEST_PAUSE, LONGEST_SILENCE
from auricle.sim.tools import verilate

FASTEST = Fraction(1)  # clocks a bit
SLICE_BYTES = 64  # simulated between looks at the terminal
FILL_SECONDS = 0.2  # a simulated search is slow enough to pass for a dead board, so its silence is filled with flags


class Board:
    """The Verilated top, with bytes for pins."""

    def __init__(self, config: Config, core: CoreConfig | ReaderConfig, clocks_per_bit: Fraction = FASTEST) -> None:
        self._library = _load(config, core, clocks_per_bit)
        self._slice = math.ceil(SLICE_BYTES * BITS_PER_BYTE * clocks_per_bit)
        # The longest that the core works in silence: its histograms, its table, and the lines in its windows.
        self.reads = isinstance(core, ReaderConfig)
        self._pause = LONGEST_PAUSE if isinstance(core, ReaderConfig) else 2000 + 24 * core.line_beats
        self._silence = self._pause
        self._timing = (*clocks_per_bit.as_integer_ratio(), 2 * ulx3s.POWER_UP_CLOCKS)
        self._model = self._library.power_up(*self._timing)

    def __del__(self) -> None:
        if hasattr(self, "_model"):
            self._library.power_down(self._model)

    @property
    def clocks(self) -> int:
        """Clocks since power-up."""
        return int(self._library.clocks(self._model))

    @property
    def last_busy(self) -> int:
        """The last clock on which either wire carried a byte."""
        return int(self._library.last_busy(self._model))

    @property
    def idle(self) -> bool:
        """Whether nothing more will come out until something is sent."""
        return self.clocks - self.last_busy > self._silence

    @property
    def searching(self) -> bool:
        """Whether a reader has been silent for so long that none of the link's packets is open."""
        return self.reads and self.clocks - self.last_busy > 2 * self._slice

    def step(self, data: bytes = b"") -> bytes:
        """Send `data`, or with none let a little time pass, and return what came out meanwhile."""
        output = ctypes.create_string_buffer(2 * (len(data) + SLICE_BYTES))
        length = self._library.exchange(self._model, data, len(data), 0 if data else self._slice, output)
        if self.reads and (data or length):  # a reader's search comes before its answer
            self._silence = self._pause if length else LONGEST_SILENCE
        return output.raw[:length]

    def exchange(self, data: bytes) -> bytes:
        """Send `data`, and return all that comes out until the board falls idle."""
        answer = self.step(data)
        while not self.idle:
            answer += self.step()
        return answer


class Terminal:
    """Serves `board` at the path `port`, for as long as a `with` block lasts. Leaving it unplugs the port.

    The bytes pass through `to_board` and `to_host`, which can be replaced to make a bad cable.
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        self.to_board: Callable[[bytes], bytes] = bytes
        self.to_host: Callable[[bytes], bytes] = bytes
        self._near, self._far = os.openpty()  # holding the far end open lets programs come and go
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.port = os.ttyname(self._far)
        self._unplugged = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()
        self._thread.join()

    def unplug(self) -> None:
        self._unplugged.set()

    def _serve(self) -> None:
        unread, heard = bytearray(), time.monotonic()
        try:
            while not self._unplugged.is_set():
                ready, _, _ = select.select([self._near], [], [], 0.05 if self.board.idle else 0)
                data = self.to_board(os.read(self._near, 4 * SLICE_BYTES)) if ready else b""
                if (data or not self.board.idle) and (answer := self.board.step(data)):
                    unread += self.to_host(answer)
                    heard = time.monotonic()
                elif data or self.board.idle:
                    heard = time.monotonic()
                elif self.board.searching and time.monotonic() > heard + FILL_SECONDS:
                    unread.append(FLAG)
                    heard = time.monotonic()
                if unread:
                    with contextlib.suppress(BlockingIOError):
                        del unread[: os.write(self._near, unread)]
        finally:
            os.close(self._near)
            os.close(self._far)


@functools.cache
def _load(config: Config, core: CoreConfig | ReaderConfig, clocks_per_bit: Fraction) -> ctypes.CDLL:
    sources = [ulx3s.verilog(config, core, clocks_per_bit), Path(__file__).with_suffix(".cpp")]
    library = ctypes.CDLL(str(verilate.shared_library(sources, ulx3s.MODULE)))
    model, count, text = ctypes.c_void_p, ctypes.c_uint64, ctypes.c_char_p
    signatures: list[tuple[Any, ...]] = [
        (library.power_up, model, [count, count, ctypes.c_uint]),
        (library.power_down, None, [model]),
        (library.clocks, count, [model]),
        (library.last_busy, count, [model]),
        (library.exchange, ctypes.c_size_t, [model, text, ctypes.c_size_t, count, text]),
    ]
    for function, result, arguments in signatures:
        function.restype, function.argtypes = result, arguments
    return library


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--top", type=click.Choice(["core", "reader"]), default="core", show_default=True)
def main(top: str) -> None:
    """Run a default ULX3S build under Verilator until interrupted, and print the port that it answers on."""
    try:
        board = Board(Config(), (ReaderConfig if top == "reader" else CoreConfig)(pixels_per_clock=1))
    except ToolError as error:
        sys.exit(f"auricle: {error}")
    with Terminal(board) as terminal, contextlib.suppress(KeyboardInterrupt):
        print(f"a simulated board answers to --engine serial:{terminal.port}", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
