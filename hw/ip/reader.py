"""The reader, described for packaging."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import Config, Output
from auricle.golden.contract import readout, registers
from auricle.golden.contract.detections import MOST_DETECTIONS
from auricle.golden.contract.fingerprint import sample_frames
from auricle.golden.contract.formats import EVIDENCE, POSE
from auricle.golden.contract.limits import CAMERA_SIDE, PICTURE_SIDE
from auricle.golden.contract.streams import FIELDS
from auricle.golden.filters import FILTER_WORDS
from auricle.golden.reader import reduced
from auricle.hw.config import ReaderConfig
from auricle.hw.ip.description import Exchange, Ip, framed
from auricle.hw.reader import LONGEST_SILENCE, RESET_CLOCKS, reader_verilog

SAMPLE_SIZES = ((9, 13), (2, 385), (16, 16))  # too small for an ear, since Icarus takes minutes over one


def describe(config: Config, build: ReaderConfig, pictures: Sequence[NDArray[np.uint8]] = ()) -> Ip:
    """`pictures` become the vectors. Without any, a few small synthetic ones serve."""
    pictures = pictures or [sample_frames(*size)[kind] for kind, size in enumerate(SAMPLE_SIZES)]
    sizes = {"header": readout.HEADER.itemsize, "record": readout.RECORD.itemsize}
    sizes |= {FIELDS[output]: size for output, size in readout.OUTPUT_BYTES.items()}
    sizes["longest_packet"] = readout.packet_bytes(build.outputs, pixels=PICTURE_SIDE**2)
    constants = {f"{name}_bytes": size for name, size in sizes.items()}
    constants |= {"most_detections": MOST_DETECTIONS, "pose_one": POSE.one, "evidence_one": EVIDENCE.one}
    return Ip(
        reader_verilog(config, build),
        summary="Ear reader: pictures in and detections out on AXI4-Stream, with AXI4-Lite registers",
        registers=registers.READER_MAP,
        initial=registers.reader_after_reset(config, build),
        vectors=[_exchange(picture, config, build) for picture in pictures],
        silence=LONGEST_SILENCE,
        startup=RESET_CLOCKS + 4,
        templates={"header.h.j2": "reader.h.j2", "driver.c.j2": "reader.c.j2"},
        values={"config": config, "build": build, "side": CAMERA_SIDE, "records": _records()}
        | {"constants": constants | {"filter_words": FILTER_WORDS}},
    )


def _records() -> dict[str, list[str]]:
    """Return the members of the packet's structures, in C."""

    def member(name: str, kind: np.dtype[np.generic]) -> str:
        return f"{kind.base.name}_t {name}" + "".join(f"[{count}]" for count in kind.shape)

    layouts = {"header": readout.HEADER, "record": readout.RECORD}
    return {key: [member(name, layout[name]) for name in layout.names or ()] for key, layout in layouts.items()}


def _exchange(picture: NDArray[np.uint8], config: Config, build: ReaderConfig) -> Exchange:
    sent, outputs = framed(build.lines(picture), build.framing), Output.ORIENTATION
    due = readout.encode(golden.read(picture, config, outputs), outputs, reduced(picture))
    settings = registers.settings(config, picture.shape[1], len(picture), outputs) | {"picture": 1}
    return Exchange(settings, {"s_axis": sent, "m_axis": [due]})
