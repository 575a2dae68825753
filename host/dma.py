"""An engine for a core that sits behind the user's own DMA."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import Config, Features, Output, check_frames
from auricle.golden.contract import registers
from auricle.golden.contract.build import Build
from auricle.golden.contract.streams import FIELDS, decode_features, frame_bytes
from auricle.host.errors import AuricleError


@dataclass(frozen=True)
class Request:
    """What a transfer needs to know, besides the frames."""

    registers: dict[int, int]
    """The word to write at each byte offset of the AXI4-Lite wrapper, before the first frame."""
    lengths: dict[str, int]
    """For each output that is on (`chaincode`, `orientation`, `equalized`), the bytes that one frame makes."""


Transfer = Callable[[NDArray[np.uint8], Request], Mapping[str, Any]]
"""Sends `uint8[n, height, width]` through the core, and returns each requested output's bytes, frame after frame."""


class DmaEngine:
    """Runs frames through `transfer`. `config` and `core` say how the core was built; a `CoreConfig` is a `Build`.

    The first batch on each output is compared with the golden model, because a core built with other settings, or
    bytes swapped on the way, would otherwise fill a gallery with plausible nonsense.
    """

    def __init__(self, transfer: Transfer, config: Config | None = None, core: Build | None = None) -> None:
        self.config = config or Config()
        self.core = core or Build()
        self._transfer = transfer
        self._checked = Output(0)

    def __call__(self, frames: NDArray[np.uint8], outputs: Output = Output.ALL) -> Features:
        check_frames(frames)
        count, height, width = frames.shape
        self.core.check_frame(width, height)  # the core would drop the frame, and leave the DMA waiting
        self.core.check_outputs(outputs)
        fields = registers.settings(self.config, width, height, outputs)
        request = Request(
            {register.offset: register.pack(fields) for register in registers.SETTINGS},
            {FIELDS[output]: frame_bytes(output, height, width) for output in outputs},
        )
        streams = dict.fromkeys(outputs, b"")
        if count and outputs:
            captured = self._transfer(np.ascontiguousarray(frames), request)
            streams = {output: _stream(captured, FIELDS[output], request, count) for output in outputs}
        features = decode_features(streams, height, width)
        if count and (unchecked := outputs & ~self._checked):
            self._compare(frames, features, unchecked)
        return features

    def _compare(self, frames: NDArray[np.uint8], features: Features, outputs: Output) -> None:
        expected = golden.extract(frames, config=self.config, outputs=outputs)
        for output in outputs:
            if wrong := np.argwhere(features[output] != expected[output]).tolist():
                at = tuple(wrong[0])
                raise AuricleError(
                    f"the core's {FIELDS[output]}{wrong[0]} is {features[output][at]}, and the golden model's "
                    f"is {expected[output][at]}: check the byte order, and that the core was built for {self.config}"
                )
        self._checked |= outputs


def _stream(captured: Mapping[str, Any], name: str, request: Request, count: int) -> bytes:
    if not isinstance(captured, Mapping) or name not in captured:
        raise AuricleError(f"the transfer function must return a dictionary with the bytes of {name!r}")
    data, length = memoryview(captured[name]).tobytes(), request.lengths[name]
    if len(data) != count * length:
        raise AuricleError(
            f"the transfer captured {len(data)} bytes of {name}, not {count} x {length}; "
            "the core's STATUS register tells whether it dropped a frame"
        )
    return data
