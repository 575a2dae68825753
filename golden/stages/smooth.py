"""Gaussian smoothing, σ = 0.5."""

from numpy import invert, uint8, uint16

from auricle.golden.kernel import inline, stage
from auricle.golden.stages.window import Plane, positions, replicate_border, window


@inline
def _mean(a: uint8, b: uint8) -> uint8:
    """`(a + b) >> 1`. Processors have a mean that rounds up; on the complements, it rounds down."""
    return invert(uint8(uint16(invert(a) + invert(b) + 1) >> 1))


@inline
def _blur(before: uint8, here: uint8, after: uint8) -> uint8:
    """`(before + 6 * here + after) >> 3` without leaving 8 bits: rounding down thrice loses no more than once."""
    return _mean(_mean(_mean(before, after), here), here)


@stage
def smooth(plane: Plane, out: Plane) -> None:
    """Filter with `[1 6 1] / 8` down the columns and then along the rows, rounding down each time."""
    for i in positions(plane):
        nw, n, ne, w, c, e, sw, s, se = window(plane, i)
        out.flat[i] = _blur(_blur(nw, w, sw), _blur(n, c, s), _blur(ne, e, se))
    replicate_border(out)
