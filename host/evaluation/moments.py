"""The Haar descriptor: a central moment of order 3/4 in overlapping blocks of each wavelet sub-band.

Inside this module the frames are the last axis, so that each step is one vector operation over all of them.
"""

import numpy as np
from numpy.typing import NDArray

Planes = NDArray[np.float32]
"""`float32[height, width, frames]`."""


def haar_moments(
    frames: NDArray[np.uint8], levels: int = 3, blocks: int = 9, overlap: float = 0.2
) -> NDArray[np.float32]:
    """Describe `uint8[n, height, width]` as `float32[n, 3 * levels + 1, blocks, blocks]`, finest sub-bands first."""
    return np.stack([_block_moments(band, blocks, overlap, signed=False) for band in sub_bands(frames, levels)], axis=1)


def printed_moments(
    frames: NDArray[np.uint8], levels: int = 3, blocks: int = 9, overlap: float = 0.2
) -> NDArray[np.float32]:
    """Take the paper's signed moment in one grid over the whole transform: `float32[n, blocks, blocks]`."""
    return _block_moments(mosaic(sub_bands(frames, levels)), blocks, overlap, signed=True)


def mosaic(bands: list[Planes]) -> Planes:
    """Lay the sub-bands out as one picture, with LL at the top left."""
    *details, picture = bands
    while details:
        *details, across, down, diagonal = details
        picture = np.vstack([np.hstack([picture, across]), np.hstack([down, diagonal])])
    return picture


def sub_bands(frames: NDArray[np.uint8], levels: int) -> list[Planes]:
    """Return the orthonormal Haar transform: HL, LH and HH of each level, then the last LL."""
    height, width = frames.shape[1:]
    if height % 2**levels or width % 2**levels:
        raise ValueError(f"{levels} Haar levels need sides that are multiples of {2**levels}, not {width}×{height}")
    low = np.ascontiguousarray(frames.transpose(1, 2, 0)).astype(np.float32)
    bands = []
    for _ in range(levels):
        total, change = (low[::2] + low[1::2]) / 2, (low[::2] - low[1::2]) / 2
        low = total[:, ::2] + total[:, 1::2]
        bands += [total[:, ::2] - total[:, 1::2], change[:, ::2] + change[:, 1::2], change[:, ::2] - change[:, 1::2]]
    return [*bands, low]


def _block_moments(band: Planes, blocks: int, overlap: float, *, signed: bool) -> NDArray[np.float32]:
    rows, columns = (_spans(length, blocks, overlap) for length in band.shape[:2])
    values = band[rows.T[:, None, :, None], columns.T[None, :, None, :]].reshape(-1, blocks, blocks, band.shape[2])
    values -= values.mean(axis=0)
    root = np.sqrt(np.abs(values))
    root *= np.sqrt(root)  # |deviation| ** (3/4), several times faster than a power
    return (np.copysign(root, values) if signed else root).mean(axis=0).transpose(2, 0, 1)


def _spans(length: int, blocks: int, overlap: float) -> NDArray[np.intp]:
    """Return the indices `[blocks, side]` of equal blocks, each grown by `overlap` of its side at both ends."""
    side = min(length, max(2, round(length / blocks * (1 + 2 * overlap))))
    starts = np.rint(np.linspace(0, length - side, blocks)).astype(np.intp)
    return starts[:, None] + np.arange(side)
