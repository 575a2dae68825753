"""A short vector for the shortlist: the broad shapes, blurred so that they need no elastic match."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.host.recognition.chainlets import unit
from auricle.host.recognition.fused.layouts import KINDS, Layout

_VALUES = 672
LENGTH = _VALUES + len(KINDS)
_SHIFTS = np.array([(down, right) for down in (0, -2, 2) for right in (0, -2, 2)])  # in pitches


def embed(kind: int, blocks: NDArray[np.int8]) -> NDArray[np.float32]:
    """Embed one channel's `blocks[rows, columns, length]` where they lie, and then a cell to each side.

    The last values mark the kind of ear, which puts every template of that kind ahead of the others.
    """
    rows, columns = _samples(KINDS[kind])
    smooth = cv2.GaussianBlur(blocks[..., : _VALUES // len(rows)].astype(np.float32), (9, 9), 2)
    values = unit(smooth[rows + _SHIFTS[:, :1], columns + _SHIFTS[:, 1:]].reshape(len(_SHIFTS), -1))
    embeddings = np.zeros((len(_SHIFTS), LENGTH), np.float32)
    embeddings[:, : values.shape[1]] = values
    embeddings[:, _VALUES + kind] = 1
    return embeddings


@cache
def _samples(layout: Layout) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pick every other row and column of the template's blocks."""
    row, column = (np.unique(axis, return_inverse=True)[1] for axis in layout.kept)
    chosen = (row % 2 == 0) & (column % 2 == 1)
    return layout.kept[0][chosen], layout.kept[1][chosen]
