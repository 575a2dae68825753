"""What an engine takes and returns, as arrays and as the bytes of its output streams.

A stream holds frames back to back. Cells, or pixels, are in raster order; a cell's bin 0 comes first; words are
little-endian.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.golden.contract.limits import CELL

BINS = 8
"""Directions in a cell's histogram."""


class Output(Flag):
    """The engine's outputs, to be combined with `|`."""

    CHAINCODE = 1
    ORIENTATION = 2
    EQUALIZED = 4
    ALL = 7


FIELDS = {Output.CHAINCODE: "chaincode", Output.ORIENTATION: "orientation", Output.EQUALIZED: "equalized"}
WORDS: dict[Output, np.dtype[Any]] = {
    Output.CHAINCODE: np.dtype("u1"),
    Output.ORIENTATION: np.dtype("<u2"),
    Output.EQUALIZED: np.dtype("u1"),
}


@dataclass(frozen=True, eq=False)
class Features:
    """The outputs for a batch of frames. One that was not asked for is None."""

    chaincode: NDArray[np.uint8] | None = None
    """`uint8[n, height / 8, width / 8, 8]`"""
    orientation: NDArray[np.uint16] | None = None
    """`uint16[n, height / 8, width / 8, 8]`"""
    equalized: NDArray[np.uint8] | None = None
    """`uint8[n, height, width]`"""

    def __getitem__(self, output: Output) -> NDArray[Any]:
        """Return one output, which must have been asked for."""
        array = getattr(self, FIELDS[output])
        if array is None:
            raise KeyError(f"the {FIELDS[output]} output was not asked for")
        return array


def check_frames(frames: NDArray[Any]) -> None:
    """Raise ValueError unless `frames` is `uint8[n, height, width]` of whole cells."""
    if not isinstance(frames, np.ndarray):
        raise ValueError(f"frames must be an array uint8[n, height, width], not {type(frames).__name__}")
    if frames.dtype != np.uint8 or frames.ndim != 3:
        raise ValueError(f"frames must be uint8[n, height, width], not {frames.dtype}{list(frames.shape)}")
    _check_size(*frames.shape[1:])


def _check_size(height: int, width: int) -> None:
    if height <= 0 or width <= 0 or height % CELL or width % CELL:
        raise ValueError(f"a frame's width and height must be positive multiples of {CELL}, not {width}x{height}")


def frame_shape(output: Output, height: int, width: int) -> tuple[int, ...]:
    """Return the shape of one frame's array on one output."""
    _check_size(height, width)
    return (height, width) if output is Output.EQUALIZED else (height // CELL, width // CELL, BINS)


def frame_bytes(output: Output, height: int, width: int) -> int:
    """Return the length of one frame's packet on one output."""
    return math.prod(frame_shape(output, height, width)) * WORDS[output].itemsize


def encode(output: Output, array: NDArray[Any]) -> bytes:
    """Return the bytes that the core streams for this output of one or more frames."""
    return array.astype(WORDS[output], casting="safe", copy=False).tobytes()


def decode(output: Output, data: bytes | bytearray | memoryview, height: int, width: int) -> NDArray[Any]:
    """Return the array `[n, ...]` of the whole frames in one output's bytes."""
    octets = np.frombuffer(data, np.uint8)
    size = frame_bytes(output, height, width)
    if octets.size % size:
        raise ValueError(
            f"the {FIELDS[output]} stream has {octets.size} bytes, but each {width}x{height} frame makes {size}"
        )
    return octets.copy().view(WORDS[output]).reshape(-1, *frame_shape(output, height, width))


def decode_features(streams: Mapping[Output, bytes], height: int, width: int) -> Features:
    """Decode each output's bytes. All must hold the same number of frames."""
    arrays = {FIELDS[output]: decode(output, data, height, width) for output, data in streams.items()}
    if len({len(array) for array in arrays.values()}) > 1:
        counts = ", ".join(f"{name} {len(array)}" for name, array in arrays.items())
        raise ValueError(f"the streams hold different numbers of frames: {counts}")
    return Features(**arrays)
