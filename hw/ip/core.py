"""The core, described for packaging."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import BINS, CELL, Config, Output
from auricle.golden.contract import registers
from auricle.golden.contract.fingerprint import sample_frames
from auricle.golden.contract.streams import FIELDS, encode, frame_bytes
from auricle.hw.config import CoreConfig
from auricle.hw.core import core_verilog
from auricle.hw.ip.axi_lite import AxiLite
from auricle.hw.ip.bank import Controls, register_bank
from auricle.hw.ip.description import Exchange, Ip, framed
from auricle.hw.lib.signals import Logic, bit
from auricle.hw.ports import Events, Settings
from auricle.hw.timing import longest_silence

SAMPLE_SIZES = ((8, 8), (16, 24), (32, 32))


def describe(config: Config, build: CoreConfig, frames: Sequence[NDArray[np.uint8]] = ()) -> Ip:
    """`frames` become the vectors. Without any, a few small synthetic ones serve."""
    if not frames:
        widths = [(height, min(width, build.max_width)) for height, width in SAMPLE_SIZES]
        sizes = [(min(height, build.max_height(width)), width) for height, width in widths]
        frames = [sample_frames(*size)[kind] for kind, size in enumerate(sizes)]
    cell_bytes = {FIELDS[output]: frame_bytes(output, CELL, CELL) for output in Output.ALL}
    return Ip(
        core_verilog(config, build),
        summary="Ear feature extractor on AXI4-Stream, with AXI4-Lite registers",
        registers=registers.MAP,
        initial=registers.after_reset(config, build),
        vectors=[_exchange(pixels, config, build) for pixels in frames],
        silence=longest_silence(build),
        templates={"header.h.j2": "core.h.j2", "driver.c.j2": "core.c.j2"},
        values={"config": config, "build": build, "cell": CELL, "bins": BINS, "cell_bytes": cell_bytes}
        | {"unused": ("m_axis_chaincode", "m_axis_equalized")},
    )


def _exchange(pixels: NDArray[np.uint8], config: Config, build: CoreConfig) -> Exchange:
    features = golden.extract(pixels[None], config, build.outputs)
    packets = {f"m_axis_{FIELDS[output]}": [encode(output, features[output])] for output in build.outputs}
    packets["s_axis"] = framed(pixels, build.framing)
    packets["m_axis_equalized"] = framed(features[Output.EQUALIZED][0], build.framing)
    return Exchange(registers.settings(config, pixels.shape[1], len(pixels), build.outputs), packets)


def registers_top(config: Config, build: CoreConfig) -> Logic:
    """All of the wrapper's logic without the core, to be timed alone."""
    controls = Controls(settings=Settings(), events=Events())
    initial = registers.after_reset(config, build)
    return register_bank(bit(), bit(), AxiLite(), controls, layout=registers.MAP, initial=initial)
