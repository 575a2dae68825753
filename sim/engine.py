"""The `rtl` engine: the generated Verilog, compiled by Verilator."""

import functools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from auricle.golden import Config, Features, Output, check_frames
from auricle.golden.contract import readout
from auricle.golden.contract.detections import Detections
from auricle.golden.contract.streams import decode_features, frame_bytes
from auricle.golden.reader import check_picture
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.timing import CLEARING_CLOCKS
from auricle.sim.benches import bench
from auricle.sim.benches.core_bench import PORTS, CoreBench
from auricle.sim.benches.harness import FRAME_MARK
from auricle.sim.benches.reader_bench import ReaderBench
from auricle.sim.tools import toolchain

DEFAULT_CORE = CoreConfig(pixels_per_clock=4)
DEFAULT_READER = ReaderConfig()
BATCH_PIXELS = 1 << 22  # a script and its record take some tens of bytes a beat


@dataclass(frozen=True)
class Capture:
    """What left the core for frames sent back to back, with every output always ready."""

    streams: dict[Output, bytes]
    """Each output's bytes, as a DMA would store them."""
    received: NDArray[np.int64]
    """The clock, counted from reset, on which each frame's last beat entered."""
    sent: dict[Output, NDArray[np.int64]]
    """The clock on which each frame's last beat left each output."""

    @property
    def latency(self) -> int:
        """Clocks from the first frame's last beat in to its last beat out."""
        return max(int(ends[0]) for ends in self.sent.values()) - int(self.received[0])

    @property
    def cycles_per_frame(self) -> float:
        """The mean period of the later half of the frames, on the slowest output."""
        if len(self.received) < 4:
            raise ValueError(f"a steady rate takes at least 4 frames, not {len(self.received)}")
        return max(float(np.diff(ends[len(ends) // 2 - 1 :]).mean()) for ends in self.sent.values())


class RtlEngine:
    """Pictures go through the whole reader, and frames through the bare core. Each is compiled when it is first needed.

    Every call starts from reset on a model of its own, so threads can share one engine.
    """

    def __init__(
        self, config: Config, core: CoreConfig = DEFAULT_CORE, *, reader: ReaderConfig = DEFAULT_READER
    ) -> None:
        self.config, self.core, self.reader = config, core, reader
        self.reads_outputs = reader.outputs
        self._simulator = bench.Compiled()
        self._readers: dict[bool, ReaderBench] = {}
        toolchain.ensure("verilator")

    @functools.cached_property
    def _bench(self) -> CoreBench:
        return CoreBench(self.config, self.core)

    def read(self, picture: NDArray[np.uint8], outputs: Output = Output.ORIENTATION) -> Detections:
        """Return what `golden.read` would."""
        return readout.decode(self.packet(picture, outputs)[0])

    def packet(
        self,
        picture: NDArray[np.uint8],
        outputs: Output = Output.ORIENTATION,
        *,
        with_picture: bool = False,
        filters: NDArray[np.int8] | None = None,
    ) -> tuple[bytes, int]:
        """Return the reader's packet, and the clocks from the picture's first beat until the next could come."""
        check_picture(picture)
        self.reader.check_outputs(outputs)
        chainlets = Output.CHAINCODE in outputs  # the lanes slow the simulation
        if chainlets not in self._readers:
            config = self.config if chainlets else Config()
            self._readers[chainlets] = ReaderBench(config, replace(self.reader, chainlets=chainlets))
        reader = self._readers[chainlets]
        parts = [] if filters is None else [reader.load(filters)]
        script = reader.script([*parts, reader.exchange(reader.frame(picture, outputs, with_picture))])
        records = bench.play(reader.design, script, self._simulator)
        return reader.packets(records)[0], reader.clocks(records)[0]

    def __call__(self, frames: NDArray[np.uint8], outputs: Output = Output.ALL) -> Features:
        count, height, width = self._check(frames)
        batch = max(1, BATCH_PIXELS // (height * width))
        captures = [self.capture(frames[start : start + batch], outputs) for start in range(0, count, batch)]
        streams = {output: b"".join(capture.streams[output] for capture in captures) for output in outputs}
        return decode_features(streams, height, width)

    def capture(self, frames: NDArray[np.uint8], outputs: Output = Output.ALL) -> Capture:
        """Run one or more frames without a pause."""
        count, height, width = self._check(frames)
        self.core.check_outputs(outputs)
        design = self._bench.design
        beats_in = [self._bench.beats(self._bench.frame(pixels, outputs)) for pixels in frames]
        script = self._bench.script([design.steps(1, clocks=CLEARING_CLOCKS), *beats_in])
        records = bench.play(design, script, self._simulator)
        streams, sent = {}, {}
        for output in outputs:
            port = PORTS[output]
            beats = bench.moved(design, records, port)
            streams[output] = beats[f"{port}_tdata"].tobytes()
            if len(streams[output]) != (due := count * frame_bytes(output, height, width)):
                raise bench.Mismatch(f"{port} gave {len(streams[output])} bytes for {count} frames, not {due}")
            sent[output] = beats["cycle"].reshape(count, -1)[:, -1].astype(np.int64)
        return Capture(streams, records["cycle"][records["marked"] == FRAME_MARK].astype(np.int64), sent)

    def _check(self, frames: NDArray[np.uint8]) -> tuple[int, int, int]:
        check_frames(frames)
        count, height, width = frames.shape
        self.core.check_frame(width, height)
        return count, height, width
