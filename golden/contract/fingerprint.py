"""A number that follows the arithmetic, so that hardware built before a change cannot pass for hardware built after.

It is taken from what the golden model computes, not from its text: a comment or a faster kernel leaves it alone.
"""

import functools
import hashlib
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import Config, Output
from auricle.golden.config import MAX_BANDS
from auricle.golden.contract import readout
from auricle.golden.contract.streams import encode

BITS = 16


def checksum(outputs: Iterable[bytes]) -> int:
    return zlib.crc32(b"".join(outputs)) % (1 << BITS)


def sample_frames(height: int, width: int) -> NDArray[np.uint8]:
    """Return noise, a rough slope and a few flat levels: the same pixels under any version of NumPy."""
    noise = np.frombuffer(hashlib.shake_128(b"auricle").digest(height * width), np.uint8).reshape(height, width)
    slope = ((noise.astype(np.int64) - 120).cumsum(0).cumsum(1) // 64 % 256).astype(np.uint8)
    return np.stack([noise, slope, slope & 0xE0])


@functools.cache
def arithmetic() -> int:
    """Sum up the core's outputs under every band count and every reading."""
    configs = [Config(bands) for bands in range(1, MAX_BANDS + 1)]
    configs += [Config(bands, "zero", "printed", "remove", low=20, high=90) for bands in range(1, MAX_BANDS + 1)]
    frames = sample_frames(64, 64)
    results = [golden.extract(frames, config) for config in configs]
    return checksum(encode(output, features[output]) for features in results for output in Output.ALL)


@functools.cache
def reader_arithmetic() -> int:
    """Add the reader's filters, the constants that decide what it keeps, and its packets for a few pictures."""
    from auricle.golden import reader
    from auricle.golden.filters import synthetic_filters
    from auricle.golden.stages import choose

    limits = [choose.CONVINCING, choose.PLAUSIBLE, choose.FAINTEST, choose.CLOSE_SECOND, reader.LARGE_EAR]
    parts = [np.array([arithmetic(), *limits, *reader.ROUNDS.flat], "<i4").tobytes(), synthetic_filters().tobytes()]
    for picture in sample_frames(400, 160):
        parts.append(readout.encode(golden.read(picture), Output.ORIENTATION, reader.reduced(picture)))
    return checksum(parts)
