"""The Sobel gradient, and its magnitude and sector."""

from numpy import absolute, add, bitwise_and, bitwise_or, bitwise_xor, int16, subtract

from auricle.golden.kernel import inline, stage
from auricle.golden.stages.window import Plane, clear_border, positions, window

SECTOR_BITS = 2
SECTOR_MASK = (1 << SECTOR_BITS) - 1
HORIZONTAL, FALLING, VERTICAL, RISING = range(4)


@inline
def _twice(value: int16) -> int16:
    return add(value, value)


@inline
def _gradient(smoothed: Plane, i: int) -> tuple[int16, int16]:
    """`gx` and `gy`, each within ±1020; y points down."""
    nw, n, ne, w, _, e, sw, s, se = window(smoothed, i)
    falling, rising = subtract(int16(se), int16(nw)), subtract(int16(ne), int16(sw))
    across, down = subtract(int16(e), int16(w)), subtract(int16(s), int16(n))
    return add(add(falling, rising), _twice(across)), add(subtract(falling, rising), _twice(down))


@inline
def polar(gx: int16, gy: int16) -> int16:
    """Return the 12-bit word `magnitude << 2 | sector`."""
    ax, ay = absolute(gx), absolute(gy)
    sector = int16(RISING) if bitwise_xor(gx, gy) < 0 else int16(FALLING)
    sector = int16(VERTICAL) if _twice(ax) <= ay else sector
    sector = int16(HORIZONTAL) if _twice(ay) <= ax else sector
    # gx and gy are both odd or both even, so halving their sum loses nothing.
    return bitwise_or(bitwise_and(_twice(add(ax, ay)), int16(~SECTOR_MASK)), sector)


@stage
def gradient(smoothed: Plane, gx: Plane, gy: Plane) -> None:
    """Write `gx` and `gy`."""
    for i in positions(smoothed):
        gx.flat[i], gy.flat[i] = _gradient(smoothed, i)


@stage
def sobel(smoothed: Plane, out: Plane) -> None:
    """Write each pixel's magnitude and sector as one word. Outside the frame they are 0."""
    for i in positions(smoothed):
        out.flat[i] = polar(*_gradient(smoothed, i))
    clear_border(out)
