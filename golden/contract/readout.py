"""The reader's packet, one for each picture. docs/reader.md explains it.

HEADER, [the reduced picture], then for each detection RECORD and its outputs, and last a byte that counts them.

A detection's outputs come in the order of their bits, each a tile at a time, as the core makes them.
"""

import math

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.detections import (
    BANDS,
    MOST_DETECTIONS,
    SHAPES,
    TILE_COLUMNS,
    TILE_ROWS,
    TILES,
    Detection,
    Detections,
)
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.contract.streams import BINS, Output

MAGIC = int.from_bytes(b"EAR", "little")
WITH_PICTURE = Output.ALL.value + 1
"""The bit of `contents`, above those of `Output`, that stands for the reduced picture."""

HEADER = np.dtype([("magic", "u1", 3), ("contents", "u1"), ("width", "<u2"), ("height", "<u2")])
RECORD = np.dtype([("pose", "<i4", 6), ("evidence", "<i4")])
OUTPUT_BYTES = {output: math.prod(shape) for output, shape in SHAPES.items()}

_MAGIC_BYTES = tuple(MAGIC.to_bytes(3, "little"))
_SIDE_BY_SIDE = (BANDS, TILES, TILE_ROWS, TILES, TILE_COLUMNS, BINS)
_TILE_BY_TILE = (BANDS, TILES, TILES, TILE_ROWS, TILE_COLUMNS, BINS)


def contents(outputs: Output, with_picture: bool) -> int:
    return outputs.value | WITH_PICTURE * with_picture


def detection_bytes(outputs: Output) -> int:
    return RECORD.itemsize + sum(OUTPUT_BYTES[output] for output in outputs)


def packet_bytes(outputs: Output, detections: int = MOST_DETECTIONS, pixels: int = 0) -> int:
    """Return the length of a packet with so many detections, and a picture of so many pixels."""
    return HEADER.itemsize + pixels + detections * detection_bytes(outputs) + 1


def encode(detections: Detections, outputs: Output, picture: NDArray[np.uint8] | None = None) -> bytes:
    """Return the packet that the reader sends for these detections, and for the reduced picture if it is asked for."""
    header = _MAGIC_BYTES, contents(outputs, picture is not None), detections.width, detections.height
    parts: list[NDArray[np.generic]] = [np.array(header, HEADER), *([] if picture is None else [picture])]
    for ear in detections.ears:
        parts.append(np.array((ear.pose, ear.evidence), RECORD))
        for output in outputs:
            array = ear.outputs[output]
            parts.append(array.reshape(_SIDE_BY_SIDE).swapaxes(2, 3) if output is Output.ORIENTATION else array)
    return b"".join(part.tobytes() for part in parts) + bytes([len(detections.ears)])


def decode(packet: bytes | bytearray | memoryview) -> Detections:
    """Return the detections in one whole packet, as `golden.read` gives them. Any other bytes raise ValueError."""
    header, outputs, _, rows = _split(packet)
    ears = []
    for row in rows:
        record, rest, arrays = row[: RECORD.itemsize].view(RECORD)[0], row[RECORD.itemsize :], {}
        for output in outputs:
            array, rest = np.split(rest, [OUTPUT_BYTES[output]])
            if output is Output.ORIENTATION:
                array = array.reshape(_TILE_BY_TILE).swapaxes(2, 3)
            arrays[output] = array.reshape(SHAPES[output])
        ears.append(Detection(record["pose"].astype(np.int32), int(record["evidence"]), arrays))
    return Detections(int(header["width"]), int(header["height"]), tuple(ears))


def decode_picture(packet: bytes | bytearray | memoryview) -> NDArray[np.uint8]:
    """Return the reduced picture in a packet, as `uint8[height, width]`."""
    header, _, pixels, _ = _split(packet)
    if not header["contents"] & WITH_PICTURE:
        raise ValueError("the packet holds no picture: set `picture` in the reader's OUTPUTS")
    return pixels.reshape(header["height"], header["width"])


def _split(packet: bytes | bytearray | memoryview) -> tuple[np.void, Output, NDArray[np.uint8], NDArray[np.uint8]]:
    """Check a packet, and return its header, its outputs, its picture's bytes and a row of bytes a detection."""
    octets = np.frombuffer(packet, np.uint8).copy()
    if len(octets) <= HEADER.itemsize:
        raise ValueError(f"a reader's packet has at least {HEADER.itemsize + 1} bytes, not {len(octets)}")
    header, count = octets[: HEADER.itemsize].view(HEADER)[0], int(octets[-1])
    width, height, held = int(header["width"]), int(header["height"]), int(header["contents"])
    if tuple(header["magic"]) != _MAGIC_BYTES or held >= 2 * WITH_PICTURE or max(width, height) > PICTURE_SIDE:
        raise ValueError(f"these bytes do not start as a reader's packet does: {header.tobytes().hex(' ')}")
    outputs, pixels = Output(held & Output.ALL.value), width * height if held & WITH_PICTURE else 0
    if count > MOST_DETECTIONS or len(octets) != packet_bytes(outputs, count, pixels):
        raise ValueError(f"the packet is cut short or runs on: {len(octets)} bytes do not make {count} detections")
    picture, ears = np.split(octets[HEADER.itemsize : -1], [pixels])
    return header, outputs, picture, ears.reshape(count, detection_bytes(outputs))
