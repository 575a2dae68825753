"""Bridging of one-pixel gaps."""

from numpy import uint8

from auricle.golden.kernel import inline, stage
from auricle.golden.stages.window import Plane, positions, window


@inline
def _two_of(a: uint8, b: uint8, c: uint8, d: uint8) -> uint8:
    return uint8(a & b | c & d | (a | b) & (c | d))


@stage
def bridge(edges: Plane, printed: bool, out: Plane) -> None:
    """Set the pixels whose set neighbours form two or more 8-connected groups; if `printed`, number two or more."""
    if printed:
        for i in positions(edges):
            nw, n, ne, w, c, e, sw, s, se = window(edges, i)
            sides, corners = (n, e, s, w), (ne, se, sw, nw)
            one_of_each = (n | e | s | w) & (ne | se | sw | nw)
            out.flat[i] = c | _two_of(*sides) | _two_of(*corners) | one_of_each
    else:
        for i in positions(edges):
            nw, n, ne, w, c, e, sw, s, se = window(edges, i)
            # Clockwise, each group starts just after a clear side.
            out.flat[i] = c | _two_of(
                uint8(~n & (ne | e)),
                uint8(~e & (se | s)),
                uint8(~s & (sw | w)),
                uint8(~w & (nw | n)),
            )
