"""What the host's kernels need of the processor's vectors."""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

from auricle.golden.kernel import inline

_LINE = 64  # bytes


def _ones(_: Any, bits: Any) -> Any:
    """Count the set bits of an integer, in its own type."""
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


ones: Any = intrinsic(_ones)


@inline
def aligned(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Allocate from the start of a cache line. A vector that straddles two takes twice as long to load."""
    room = np.empty(count + _LINE, dtype)
    first = -np.int64(room.ctypes.data) % _LINE // room.itemsize
    return room[first : first + count]
