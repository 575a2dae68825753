"""Banding: equal ranges of grey, each stretched over the whole scale."""

from numpy import int16, multiply, subtract, uint8

from auricle.golden.kernel import inline, stage
from auricle.golden.stages.window import Plane


@inline
def _stretched(level: uint8, bands: int, index: int) -> int16:
    """The level on the band's own scale: 0 to 255 exactly when it is inside the band."""
    return subtract(multiply(int16(level), int16(bands)), int16(256 * index))


@stage
def band(equalized: Plane, bands: int, index: int, top: int, zero_outside: bool, out: Plane) -> None:
    """Stretch one band to `0..top`. Darker pixels become 0; brighter ones `top`, or 0 with `zero_outside`."""
    brighter = int16(0 if zero_outside else top)
    for i in range(out.size):
        value = _stretched(equalized.flat[i], bands, index)
        out.flat[i] = brighter if value > int16(255) else max(value, int16(0))


@stage
def inside(equalized: Plane, bands: int, first: int, out: Plane) -> None:
    """Set bit `k` of the pixels that are inside band `first + k`."""
    for i in range(out.size):
        lane = int16(_stretched(equalized.flat[i], bands, first) >> 8)
        out.flat[i] = uint8(1 << lane) if 0 <= lane < 8 else uint8(0)
