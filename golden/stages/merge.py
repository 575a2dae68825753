"""The union of the bands' edge maps."""

import numpy as np
from numpy.typing import NDArray

from auricle.golden.kernel import stage
from auricle.golden.stages.window import Plane


@stage
def merge(edges: Plane, merged: NDArray[np.uint8]) -> None:
    """Set to 1 each pixel of the frame `merged` that is an edge in any lane."""
    for y in range(merged.shape[0]):
        source, target = edges[y + 1, 1:], merged[y]
        for x in range(len(target)):
            target[x] |= np.minimum(source[x], np.uint8(1))
