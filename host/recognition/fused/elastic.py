"""Elastic matching: each region of a template finds its best place on the probe, and each block within its region."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from auricle.golden.kernel import inline, kernel
from auricle.host.recognition.fused.blocks import UNIT
from auricle.host.recognition.fused.layouts import REACH, Layout

_SHIFTS = 2 * REACH + 1
_BLOCK_COST = 0.04  # of a block's moving one pitch from its region's place
_REGION_COST = 0.0003  # for each squared pitch that a region moves
_BEYOND_CORE = 0.05  # what a region may score above the ear's middle
_LEAST_SEEN = 0.35  # of a template; the evidence from less is not scaled up further
_BATCH = 64  # templates matched side by side


def similarities(
    layout: Layout,
    probe: NDArray[np.int8],
    weights: NDArray[np.float32],
    templates: NDArray[np.int8],
    chance: float = 0,
) -> NDArray[np.float32]:
    """Match `probe[rows, columns, length]` with `templates[n, kept, length]`, weighing each of the `length` values.

    A picture scores about 1 against itself, and a stranger about `chance`. A template's empty blocks are no evidence:
    what the others give beyond chance is scaled so that strangers' spread stays the same.
    """
    weighted = np.rint(probe * weights)
    rows, columns = layout.kept
    patches = sliding_window_view(weighted, (_SHIFTS, _SHIFTS, len(weights)))[:, :, 0]
    best = np.empty((len(templates), len(layout.regions)), np.float32)
    for first in range(0, len(templates), _BATCH):
        batch = np.ascontiguousarray(templates[first : first + _BATCH].transpose(1, 2, 0)).astype(np.float32)
        regions = np.zeros((len(layout.regions), (_SHIFTS - 2) ** 2 * batch.shape[2]), np.float32)
        for block, (row, column) in enumerate(zip(rows - REACH, columns - REACH, strict=True)):
            products = patches[row, column].reshape(_SHIFTS**2, -1) @ batch[block]
            _settle_block(products.reshape(_SHIFTS, -1), layout.regions, block, regions)
        best[first : first + _BATCH] = _settle_regions(regions, batch.shape[2]).T

    # Whatever surrounds or covers the rim may be the same for everybody, so the rim cannot outvote the middle.
    seen = (np.expand_dims(templates.any(axis=2), 1) * layout.regions).sum(axis=2)
    middle = (best * layout.core).sum(axis=1) / np.maximum((seen * layout.core).sum(axis=1), np.float32(0.2))
    total = (np.minimum(best, seen * (middle[:, None] + np.float32(_BEYOND_CORE))) * layout.areas).sum(axis=1)
    share = (seen * layout.areas).sum(axis=1)
    return np.float32(chance) + (total - share * np.float32(chance)) / np.sqrt(
        np.maximum(share, np.float32(_LEAST_SEEN))
    )


@inline
def _best_of_three(
    before: NDArray[np.float32], at: NDArray[np.float32], after: NDArray[np.float32], out: NDArray[np.float32]
) -> None:
    cost = np.float32(_BLOCK_COST * UNIT**2)
    for i in range(len(out)):
        out[i] = max(at[i], max(before[i], after[i]) - cost)


@kernel(fastmath={"nnan", "nsz"})
def _settle_block(
    products: NDArray[np.float32], shares: NDArray[np.float32], block: int, regions: NDArray[np.float32]
) -> None:
    """Let a block move one pitch from each shift of `products[down, right * templates]`, and add it to its regions."""
    count = products.shape[1] // _SHIFTS
    inner = _SHIFTS - 2
    line = np.empty(products.shape[1], np.float32)
    best = np.empty(inner * inner * count, np.float32)
    for down in range(inner):
        _best_of_three(products[down], products[down + 1], products[down + 2], line)
        _best_of_three(line, line[count:], line[2 * count :], best[down * inner * count : (down + 1) * inner * count])
    for region in range(len(regions)):
        if shares[region, block] > 0:
            share, total = shares[region, block] / np.float32(UNIT**2), regions[region]
            for i in range(len(best)):
                total[i] += share * best[i]


@kernel(fastmath={"nnan", "nsz"})
def _settle_regions(regions: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """Return `[regions, templates]`: each region's similarity at its best shift."""
    inner = _SHIFTS - 2
    best = np.full((len(regions), count), -1, np.float32)
    for region in range(len(regions)):
        for shift in range(inner * inner):
            cost = np.float32(_REGION_COST * ((shift // inner - inner // 2) ** 2 + (shift % inner - inner // 2) ** 2))
            found, kept = regions[region, shift * count :], best[region]
            for i in range(count):
                kept[i] = max(kept[i], found[i] - cost)
    return best
