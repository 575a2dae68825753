"""Slide templates over a probe's blocks, in steps of half a cell.

A template is `[rows, columns, depth]` blocks, a cell apart, each as long as its weight.
A field is `[poses, 2 * rows, 2 * columns, depth]` unit blocks, half a cell apart, and a margin all round.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Blocks = NDArray[np.float32]

REACH = 3  # half cells that a whole template may move, each way
_MARGIN = REACH + 1  # and each block may move one more
_STRAIN = 0.06  # the similarity that a block pays for that, per axis
_BATCH = 64  # templates compared at once, which bounds the memory


def interleave(blocks: Blocks) -> Blocks:
    """Make a field from four frames a pose: in place, then half a cell right, down, and both."""
    _, rows, columns, depth = blocks.shape
    field = blocks.reshape(-1, 2, 2, rows, columns, depth).transpose(0, 3, 1, 4, 2, 5)
    margins = (0, 0), (_MARGIN, _MARGIN - 1), (_MARGIN, _MARGIN - 1), (0, 0)
    return np.pad(field.reshape(-1, 2 * rows, 2 * columns, depth), margins, mode="edge")


def windows(field: Blocks) -> Blocks:
    """View what lies under a template at each place: `[poses, down, right, rows, columns, depth]`."""
    span = field.shape[1] - 2 * _MARGIN, field.shape[2] - 2 * _MARGIN
    return np.moveaxis(sliding_window_view(field, span, axis=(1, 2))[..., ::2, ::2], 3, -1)


def block_similarities(field: Blocks, templates: Blocks) -> Blocks:
    """Put each template at its best pose and place, and return `[templates, 2, blocks]` similarities there.

    The first row holds the template rigid. In the second, each block may move by half a cell.
    """
    under = windows(field)
    reachable = under[:, 1:-1, 1:-1]
    candidates = reachable.reshape(-1, templates[0].size)
    down, right = np.mgrid[-1:2, -1:2].reshape(2, 9, 1)
    strain = (_STRAIN * (down**2 + right**2))[..., None, None].astype(np.float32)
    similarities = []
    for start in range(0, len(templates), _BATCH):
        batch = templates[start : start + _BATCH]
        best = (batch.reshape(len(batch), -1) @ candidates.T).argmax(axis=1)
        pose, y, x = np.unravel_index(best, reachable.shape[:3])
        nearby = np.einsum("ntrcd,trcd->ntrc", under[pose, y + 1 + down, x + 1 + right], batch)
        weights = np.sqrt(np.einsum("trcd,trcd->trc", batch, batch))
        nearby = (nearby - strain * weights).reshape(9, len(batch), -1)
        similarities.append(np.stack([nearby[4], nearby.max(axis=0)], axis=1))
    return np.concatenate(similarities)
