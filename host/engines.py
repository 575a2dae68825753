"""Engines turn frames into features. All of them give the same bits."""

import functools
import logging
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import Config, Features, Output
from auricle.golden.contract.detections import Detections
from auricle.host.errors import AuricleError

logger = logging.getLogger(__name__)


class Engine(Protocol):
    """Maps `uint8[n, height, width]` frames to the features that `outputs` selects.

    One that holds a reader also has `read(picture, outputs)`, like `golden.read`. It may set `reads` to False for now,
    or `reads_outputs` to those that its reader can give. `core`, a `Build`, says which frames it takes.
    """

    @property
    def config(self) -> Config:
        """The settings that decide the bits."""

    def __call__(self, frames: NDArray[np.uint8], outputs: Output = Output.ALL) -> Features: ...


@dataclass(frozen=True)
class GoldenEngine:
    """The golden model, on the CPU."""

    config: Config = field(default_factory=Config)

    def __call__(self, frames: NDArray[np.uint8], outputs: Output = Output.ALL) -> Features:
        return golden.extract(frames, config=self.config, outputs=outputs)

    def read(self, picture: NDArray[np.uint8], outputs: Output) -> Detections:
        return golden.read(picture, self.config, outputs)


class ExclusiveEngine:
    """Lends one core, real or simulated, to one thread at a time."""

    def __init__(self, engine: Engine) -> None:
        self.config = engine.config
        self._engine = engine
        self._lock = threading.Lock()

    def __call__(self, frames: NDArray[np.uint8], outputs: Output = Output.ALL) -> Features:
        with self._lock:
            return self._engine(frames, outputs)

    def read(self, picture: NDArray[np.uint8], outputs: Output) -> Detections:
        with self._lock:
            return read(self._engine, picture, outputs)


def read(engine: Engine, picture: NDArray[np.uint8], outputs: Output) -> Detections:
    """Find and describe a picture's ears, asking the engine once: its reader, or else its core for the aligned ears."""
    if (
        hasattr(engine, "read")
        and getattr(engine, "reads", True)
        and outputs in getattr(engine, "reads_outputs", outputs)
    ):
        return engine.read(picture, outputs)
    from auricle.host.bare_core import read_with_core

    return read_with_core(engine, picture, outputs)


def open_engine(name: str, config: Config) -> Engine:
    """Open `golden`, `rtl` or `serial:PORT`. Threads may share the result."""
    return accept(name)(config)


def accept(engine: str | Engine) -> Callable[[Config], Engine]:
    """Check an engine's name now, and return what opens it later. An engine that is open passes through."""
    if isinstance(engine, str) and not re.fullmatch("golden|rtl|serial:.+", engine):
        raise AuricleError(f"there is no engine {engine!r}: choose golden, rtl or serial:PORT")
    return functools.partial(_open, engine)


def _open(engine: str | Engine, config: Config) -> Engine:
    announce_compilation()
    if engine == "golden":
        return GoldenEngine(config)
    if engine == "rtl":
        from auricle.sim.engine import RtlEngine

        engine = RtlEngine(config)
    elif isinstance(engine, str):
        from auricle.host.serial import SerialEngine

        engine = SerialEngine(engine.removeprefix("serial:"), config)
    return engine if isinstance(engine, GoldenEngine | ExclusiveEngine) else ExclusiveEngine(engine)


@functools.cache
def announce_compilation() -> None:
    """Log one notice if numba has to compile; loading from its cache stays silent."""
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, _: Any) -> None:
            if not self.given:
                self.given = True
                logger.info("compiling for this processor; later runs start at once")

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Notice())
