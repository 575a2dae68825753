"""The `rtl` engine: the generated Verilog, compiled by Verilator."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.golden import Config, Features, Output, check_frames
from auricle.golden.contract.streams import decode_features, frame_bytes
from auricle.hw.config import CoreConfig
from auricle.hw.timing import CLEARING_CLOCKS
from auricle.sim.benches import bench
from auricle.sim.benches.core_bench import PORTS, CoreBench
from auricle.sim.benches.harness import FRAME_MARK

DEFAULT_CORE = CoreConfig(pixels_per_clock=4)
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
    """Every call starts from reset on a model of its own, so threads can share one engine."""

    def __init__(self, config: Config, core: CoreConfig = DEFAULT_CORE) -> None:
        self.config, self.core = config, core
        self._bench = CoreBench(config, core)
        self._simulator = bench.Compiled()
        self._simulator.library(self._bench.design)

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
