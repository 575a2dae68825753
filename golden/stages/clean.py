"""Removal of isolated edge pixels."""

from auricle.golden.kernel import stage
from auricle.golden.stages.window import Plane, clear_border, positions, window


@stage
def clean(edges: Plane, out: Plane) -> None:
    """Keep the edge pixels that have an edge among their neighbours."""
    for i in positions(edges):
        nw, n, ne, w, c, e, sw, s, se = window(edges, i)
        out.flat[i] = c & (nw | n | ne | w | e | sw | s | se)
    clear_border(out)
