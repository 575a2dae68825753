"""Hysteresis, in one pass."""

from numpy import uint16

from auricle.golden.kernel import stage
from auricle.golden.stages.nms import LANES
from auricle.golden.stages.window import Plane, clear_border, positions, window


@stage
def hysteresis(peaks: Plane, out: Plane) -> None:
    """Keep the strong peaks, and the weak ones that have a strong neighbour."""
    for i in positions(peaks):
        nw, n, ne, w, c, e, sw, s, se = window(peaks, i)
        near = uint16(nw | n | ne | w | c | e | sw | s | se)
        out.flat[i] = c & uint16(near >> LANES)
    clear_border(out)
