"""The chainlet descriptor: chain-code histograms of 2×2 cells, normalised."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def chainlets(cells: NDArray[Any]) -> NDArray[np.float32]:
    """Turn `[..., rows, columns, 8]` histograms into unit blocks `[..., rows - 1, columns - 1, 32]`, a cell apart."""
    return unit(np.concatenate(_corners(cells), axis=-1))


def pooled_chainlets(cells: NDArray[Any]) -> NDArray[np.float32]:
    """Like `chainlets`, but with one 8-bin histogram a block, as the paper prints it."""
    return unit(np.sum(_corners(cells), axis=0))


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Scale the last axis to length 1; zero stays zero."""
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)), np.float32(1e-6))[..., None]


def _corners(cells: NDArray[Any]) -> list[NDArray[Any]]:
    return [cells[..., :-1, :-1, :], cells[..., :-1, 1:, :], cells[..., 1:, :-1, :], cells[..., 1:, 1:, :]]
