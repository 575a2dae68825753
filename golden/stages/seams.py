"""Removal of the edges that banding itself makes."""

from auricle.golden.kernel import stage
from auricle.golden.stages.window import Plane, positions, window


@stage
def seams(inside: Plane, edges: Plane) -> None:
    """Clear, in place, each edge pixel that is outside its band or has a neighbour that is."""
    for i in positions(inside):
        nw, n, ne, w, c, e, sw, s, se = window(inside, i)
        edges.flat[i] &= nw & n & ne & w & c & e & sw & s & se
